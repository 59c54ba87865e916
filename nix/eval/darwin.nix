# Evaluates the modules of a hive's Macs, with `meta.nix-darwin`.
{ nix-darwin, pkgs }:
let
  inherit (pkgs) lib;
in
{
  # Whether the modules set deployment.systemType to "darwin". Neither NixOS's modules nor
  # nix-darwin's are there yet, so that option cannot depend on theirs.
  isMac =
    { modules, specialArgs, ... }:
    (lib.evalModules {
      modules = modules ++ [
        ./unchecked.nix
        { options.deployment.systemType = lib.mkOption { default = null; }; }
      ];
      specialArgs = {
        inherit pkgs;
        modulesPath = toString (pkgs.path + "/nixos/modules");
      }
      // specialArgs;
    }).config.deployment.systemType == "darwin";

  evaluate =
    { modules, specialArgs, ... }:
    (nix-darwin.lib.darwinSystem or nix-darwin.darwinSystem or (import (nix-darwin + "/eval-config.nix"))) {
      inherit lib specialArgs;
      modules = [
        {
          _file = "meta.nixpkgs";
          nixpkgs = {
            source = pkgs.path;
            system = lib.mkDefault pkgs.stdenv.hostPlatform.system;
            overlays = lib.mkBefore pkgs.overlays;
            config = lib.mkBefore pkgs.config;
          };
        }
        ../modules/portable.nix
      ]
      ++ modules;
    };
}
