{
  description = "Three servers that can be reached only through a router";

  inputs = {
    nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";
    # A name in your flake registry: nix registry add waggle URL
    waggle.url = "flake:waggle";
    waggle.inputs.nixpkgs.follows = "nixpkgs";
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

        defaults = {
          imports = [ ./machine.nix ];
          deployment.jumpHost = "zone-a-router";
        };

        zone-a-router.deployment = {
          targetHost = "192.0.2.1";
          tags = [ "routers" ];
          rollback.enable = true;
        };

        zone-a-server.deployment = {
          targetHost = "10.0.1.2";
          tags = [ "servers" ];
          dependsOn = [ "@routers" ];
        };

        zone-b-server.deployment = {
          targetHost = "10.0.2.2";
          tags = [ "servers" ];
          dependsOn = [ "@routers" ];
        };

        site-storage.deployment = {
          targetHost = "10.0.3.2";
          dependsOn = [
            "@routers"
            "zone-a-*"
          ];
        };
      };

      # nix run .#deploy -- --on @routers,@servers --reboot
      packages.x86_64-linux.deploy = waggle.lib.mkDeploy {
        system = "x86_64-linux";
        hive = self.colmena;
      };
    };
}
