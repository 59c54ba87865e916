# Evaluates NixOS systems on a hive's package set. As in Colmena, a node gets the
# set's source, system, overlays and config, and may add to them.
pkgs:
let
  inherit (pkgs) lib;
  inherit (pkgs.stdenv.hostPlatform) system;

  evalConfig = import (pkgs.path + "/nixos/lib/eval-config.nix");

  inherited = {
    _file = "meta.nixpkgs";
    nixpkgs.overlays = lib.mkBefore pkgs.overlays;
    # Older releases cannot merge `config`, so there a node's own replaces it.
    nixpkgs.config =
      (if lib.versionAtLeast lib.version "22.11pre" then lib.mkBefore else lib.mkOptionDefault)
        pkgs.config;
  };

  # Making a package set is a large part of a node's cost. These are the sets
  # that NixOS makes for a node that adds nothing, and for one that only names
  # the platform, as a generated hardware-configuration.nix does.
  bare =
    modules:
    evalConfig {
      inherit system;
      baseModules = [ (pkgs.path + "/nixos/modules/misc/nixpkgs.nix") ];
      modules = [
        inherited
        ./unchecked.nix
      ]
      ++ modules;
    };
  untouched = bare [ ];
  withPlatform = bare [ { nixpkgs.hostPlatform = system; } ];

  sharing =
    { options, ... }:
    let
      own = options.nixpkgs;
      namesPlatform = own.hostPlatform.isDefined or false;
      model = if namesPlatform then withPlatform else untouched;
      sameOrigin =
        name:
        own.${name}.declarations or null == model.options.nixpkgs.${name}.declarations
        && own.${name}.files == model.options.nixpkgs.${name}.files;
      # Without a host platform, NixOS ignores the build platform, and its
      # default cannot be read.
      judgedApart = [ "hostPlatform" ] ++ lib.optional (!namesPlatform) "buildPlatform";
      isSame =
        (namesPlatform -> own.hostPlatform.definitions == [ system ])
        && lib.all sameOrigin (lib.subtractLists judgedApart (lib.attrNames model.options.nixpkgs));
    in
    {
      # Just above NixOS's own definition, and below a user's mkForce.
      _module.args.pkgs = lib.mkIf isSame (lib.mkOverride 99 model._module.args.pkgs);
    };
in
{
  modules,
  specialArgs,
  location,
}:
evalConfig (
  {
    inherit system specialArgs;
    modules = [
      inherited
      sharing
      ../modules/default.nix
    ]
    ++ modules;
  }
  // builtins.intersectAttrs (builtins.functionArgs evalConfig) { modulesLocation = location; }
)
