# Each option under `deployment`, with its default as the manual has to give it.
{ nixpkgs }:
let
  lib = import (nixpkgs + "/lib");
  inherit
    (lib.evalModules {
      specialArgs.name = "node";
      modules = [
        ../modules/shared.nix
        ../modules/added.nix
        ../modules/system-type.nix
      ];
    })
    options
    ;

  show =
    option:
    if !option ? default then
      "required"
    else if option.default._type == "literalMD" then
      option.default.text
    else
      "`${lib.concatStringsSep " " (map lib.trim (lib.splitString "\n" option.default.text))}`";

  # The manual describes the hooks of all four moments at once.
  shortName =
    name:
    let
      hookField = builtins.match "deployment\\.hooks\\.[^.]+(\\..*)" name;
    in
    if hookField != null then "hooks.<moment>${lib.head hookField}" else lib.removePrefix "deployment." name;

  # A profile's checks and hooks have the same parts as a node's.
  isListed = option: !option.internal && builtins.match ".*profiles\\.<name>\\..*\\..*" option.name == null;

  row =
    option:
    assert lib.assertMsg (
      option.description != null && option ? example
    ) "${option.name} needs a description and an example";
    lib.nameValuePair (shortName option.name) (show option);
in
lib.listToAttrs (
  map row (lib.filter isListed (lib.optionAttrSetToDocList options.deployment))
)
