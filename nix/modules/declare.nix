# Declares options, each with the default of the same name if there is one.
lib: defaults:
builtins.mapAttrs (
  name: option:
  lib.mkOption (lib.optionalAttrs (defaults ? ${name}) { default = defaults.${name}; } // option)
)
