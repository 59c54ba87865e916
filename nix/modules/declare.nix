# Declares options, each with the default of the same name.
lib: defaults:
builtins.mapAttrs (name: option: lib.mkOption ({ default = defaults.${name}; } // option))
