{
  description = "Compiles a NixOS fleet into one script that deploys it in dependency order";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";

  outputs =
    { self, nixpkgs }:
    let
      # No nixpkgs.lib here: whoever brings a compiler never fetches our nixpkgs.
      eachSystem =
        f:
        builtins.mapAttrs (system: _: f nixpkgs.legacyPackages.${system}) {
          x86_64-linux = null;
          aarch64-linux = null;
          x86_64-darwin = null;
          aarch64-darwin = null;
        };
    in
    {
      lib.mkDeploy = import ./nix/deploy self.packages;

      lib.homeManager = configuration: {
        type = "home-manager";
        path = configuration.activationPackage;
        user = configuration.config.home.username;
      };

      nixosModules.default = ./nix/modules/default.nix;
      nixosModules.colmena = ./nix/modules/added.nix;
      darwinModules.default = ./nix/modules/portable.nix;
      homeModules.default = ./nix/modules/portable.nix;

      overlays.default = final: _prev: { waggle = final.callPackage ./nix/package.nix { }; };
      packages = eachSystem (pkgs: {
        default = pkgs.callPackage ./nix/package.nix { };
      });
      devShells = eachSystem (pkgs: {
        default = import ./nix/shell.nix pkgs;
      });
      checks = eachSystem (import ./nix/checks.nix self);

      templates.default = {
        path = ./nix/template;
        description = "A router and a server behind it, deployed in that order";
      };
    };
}
