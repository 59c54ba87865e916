{
  system ? builtins.currentSystem,
  baseModules ? [
    ../modules/misc/nixpkgs.nix
    ../modules/system.nix
  ],
  specialArgs ? { },
  modules,
  modulesLocation ? "the system's modules",
}:
let
  lib = import ../../lib;
  own = {
    _file = ./eval-config.nix;
    nixpkgs.system = lib.mkDefault system;
    _module.args = { inherit baseModules modules; };
  };
  evaluated = lib.evalModules {
    inherit specialArgs;
    modules = baseModules ++ [ own ] ++ map (lib.setDefaultModuleLocation modulesLocation) modules;
  };
in
evaluated
// {
  inherit lib;
  inherit (evaluated._module.args) pkgs;
}
