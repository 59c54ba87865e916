# What the tests' hives are written with. nixeval's tests put it in every hive's
# folder, beside Waggle's modules and, for some, the stand-in for nixpkgs.
system: rec {
  inherit system;

  run =
    name: script:
    derivation {
      inherit name system;
      builder = "/bin/sh";
      args = [
        "-c"
        script
      ];
    };
  file = name: run name "echo ${name} >$out";

  withSystem = toplevel: { config.system.build = { inherit toplevel; }; };
  plain = deployment: {
    config = {
      inherit deployment;
      system.build.toplevel = file "system";
    };
  };

  pkgs = import ./nixpkgs { inherit system; };
  nixos = modules: import ./nixpkgs/nixos/lib/eval-config.nix { inherit system modules; };

  waggle.nixosModules = {
    default = ./waggle/modules/default.nix;
    colmena = ./waggle/modules/added.nix;
  };

  # The shape of what Colmena's makeHive gives. Each node has the options that
  # Colmena declares, and no others.
  colmenaHive = __schema: metaConfig: modules: rec {
    inherit __schema metaConfig;
    nodes = builtins.mapAttrs (
      name: module:
      import ./nixpkgs/nixos/lib/eval-config.nix {
        inherit system;
        specialArgs = { inherit name nodes; };
        modules = [
          ./waggle/modules/shared.nix
          module
        ];
      }
    ) modules;
    toplevel = builtins.mapAttrs (_: node: node.config.system.build.toplevel) nodes;
    deploymentConfig = builtins.mapAttrs (_: node: node.config.deployment) nodes;
    introspect =
      f:
      f {
        inherit nodes pkgs;
        inherit (pkgs) lib;
      };
  };
}
