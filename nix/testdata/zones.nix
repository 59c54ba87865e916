# A hive in each form that mkDeploy takes. `changes` holds, for any node, more
# deployment options, and another `system`.
{
  system,
  waggle,
  changes,
}:
let
  file =
    name:
    derivation {
      inherit name system;
      builder = "/bin/sh";
      args = [
        "-c"
        "echo ${name} >$out"
      ];
    };

  deployments = {
    router.tags = [ "routers" ];
    server = {
      tags = [ "servers" ];
      dependsOn = [ "@routers" ];
      jumpHost = "router";
      sshOptions = [
        "-i"
        (toString ./id)
      ];
      keys.file.keyFile = ./key;
      keys.text.text = "hunt" + "er2";
      hooks.before = [ { command = [ "${file "drain"}" ]; } ];
    };
    storage = {
      dependsOn = [ "server" ];
      healthChecks.cmd = [ { cmd = [ "${file "probe"}" ]; } ];
    };
  };

  plain = builtins.mapAttrs (name: deployment: {
    config = {
      deployment = deployment // removeAttrs changes.${name} or { } [ "system" ];
      system.build.toplevel = (changes.${name} or { }).system or (file "system-${name}");
    };
  }) deployments;

  configurations = builtins.mapAttrs (
    _: node:
    import ./nixpkgs/nixos/lib/eval-config.nix {
      inherit system;
      modules = [
        waggle.nixosModules.default
        node
      ];
    }
  ) plain;
in
{
  inherit plain;
  colmena = plain // {
    meta.nixpkgs = import ./nixpkgs { inherit system; };
  };
  nixosConfigurations = configurations;
  colmenaHive = {
    __schema = "v0.5";
    metaConfig.allowApplyAll = true;
    nodes = configurations;
  };
}
