{
  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";

  outputs =
    { nixpkgs, ... }:
    {
      # Every name here but `meta` and `defaults` is a node, and its value is a NixOS module.
      colmena = {
        meta.nixpkgs = import nixpkgs { system = "x86_64-linux"; };

        # Every node imports this.
        defaults = ./common.nix;

        router = {
          deployment.targetHost = "192.0.2.1";
          deployment.tags = [ "routers" ];
        };

        server = {
          deployment.targetHost = "10.0.0.2";
          # Log in through the router, and wait until every router is deployed.
          deployment.jumpHost = "router";
          deployment.dependsOn = [ "@routers" ];
        };
      };
    };
}
