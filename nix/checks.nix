# What `nix flake check` can show inside a build. `make test` shows the rest.
self: pkgs:
let
  inherit (pkgs.stdenv.hostPlatform) system;

  node = name: deployment: {
    config = {
      inherit deployment;
      system.build.toplevel = pkgs.writeText "system-${name}" name;
    };
  };
  hive = builtins.mapAttrs node {
    router.tags = [ "routers" ];
    server.dependsOn = [ "@routers" ];
  };
  deploy = self.lib.mkDeploy { inherit system hive; };
in
{
  package = self.packages.${system}.default;

  deploy = pkgs.runCommand "waggle-check-deploy" { } ''
    ${deploy}/bin/deploy --help
    grep -F ${hive.server.config.system.build.toplevel} ${deploy}/bin/deploy
    touch "$out"
  '';
}
