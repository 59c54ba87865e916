# The names that an unchecked node defines under `deployment` but does not declare.
#
# The user's modules are collected once more, without NixOS's own and with
# `deployment` as one option, whose definitions can then be listed. They get the
# real node's arguments, so their conditions come out the same.
node:
let
  inherit (node._module) args specialArgs;
  lib = args.waggleLib;

  probe = lib.evalModules {
    modules = lib.drop (lib.length args.baseModules) node.type.getSubModules ++ [
      {
        options.deployment = lib.mkOption {
          type = lib.types.submodule { };
          default = { };
        };
      }
    ];
    specialArgs =
      args
      // {
        inherit lib;
        inherit (node) options;
        config = node.config // {
          inherit (node) _module;
        };
      }
      // specialArgs;
  };

  sets = lib.filter (set: lib.isAttrs set && !set ? _type) probe.options.deployment.definitions;
in
lib.subtractLists (lib.attrNames (node.options.deployment or { })) (
  lib.unique (lib.concatMap lib.attrNames sets)
)
