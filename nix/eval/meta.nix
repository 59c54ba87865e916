# A raw hive's `meta`, with defaults. Go checks its names and types.
{ given, lib }:
let
  defaults = (import ../defaults.nix).meta;

  # Nearly every `meta` is a plain set, which is read without loading nixpkgs.
  isPlain =
    builtins.isAttrs given
    && !(given ? imports || given ? config || given ? _type)
    && builtins.all (name: !given.${name} or null ? _type) (
      builtins.attrNames (removeAttrs defaults [ "nixpkgs" ])
    );

  declarations.options = builtins.mapAttrs (
    _: default:
    lib.mkOption {
      inherit default;
      type = if default == { } then lib.types.attrsOf lib.types.unspecified else lib.types.unspecified;
    }
  ) defaults;
in
if isPlain then
  defaults // given
else
  (lib.evalModules {
    modules = [
      declarations
      given
    ];
  }).config
