{
  inputs = {
    nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";
    # A name in your flake registry (nix registry add waggle URL). Put the URL
    # that you took this template from in its place to do without.
    # Waggle keeps its own nixpkgs, since a stable release's Go may be too old to build it.
    waggle.url = "flake:waggle";
  };

  outputs =
    {
      self,
      nixpkgs,
      waggle,
    }:
    {
      colmena = {
        meta.nixpkgs = import nixpkgs { system = "x86_64-linux"; };

        defaults = ./common.nix;

        router.deployment = {
          targetHost = "192.0.2.1";
          tags = [ "routers" ];
        };

        server.deployment = {
          targetHost = "10.0.0.2";
          jumpHost = "router";
          dependsOn = [ "@routers" ];
        };
      };

      # nix run .#deploy -- --reboot
      packages.x86_64-linux.deploy = waggle.lib.mkDeploy {
        system = "x86_64-linux";
        hive = self.colmena;
      };
    };
}
