{
  # A name in your flake registry (nix registry add waggle URL). Put the URL
  # that you took this template from in its place to do without.
  # Waggle keeps its own nixpkgs, since a stable release's Go may be too old to build it.
  inputs.waggle.url = "flake:waggle";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";

  outputs = inputs: {
    # nix run .#deploy -- --reboot
    packages.x86_64-linux.deploy = inputs.waggle.lib.mkDeploy {
      system = "x86_64-linux";
      hive = inputs.self.colmena;
    };

    # Every name here but `meta` and `defaults` is a node, and its value is a NixOS module.
    colmena = {
      meta.nixpkgs = import inputs.nixpkgs { system = "x86_64-linux"; };

      # Every node imports this.
      defaults = ./common.nix;

      router = {
        deployment.targetHost = "192.0.2.1";
        deployment.tags = [ "routers" ];
        # Return to the old system unaided if the new one does not boot, or locks you out.
        deployment.rollback.enable = true;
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
