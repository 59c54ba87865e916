# Lets a node's own declaration of an option, such as `deployment.reboot`, win
# over Waggle's. `evaluate` gives the node with more modules.
#
# No module can ask what the others declare, so a clash is found by the error that
# it causes. A node without one pays nothing for that.
evaluate: extra:
let
  inherit (builtins) all attrNames attrValues;

  names = attrNames (import ../defaults.nix).added;

  isSound =
    node: name:
    let
      option = node.options.deployment.${name};
      parts = attrValues (option.type.getSubOptions [ ]);
    in
    (builtins.tryEval (all builtins.isAttrs parts)).success;

  whole = evaluate extra;
  clashes = builtins.filter (name: !isSound (evaluate [ ./unchecked.nix ]) name) names;

  # Of two modules with one key, only the first to be found is used.
  trimmed =
    file:
    { lib, ... }:
    let
      added = import file { inherit lib; };
    in
    {
      inherit (added) key;
      _file = toString file;
      options.deployment = removeAttrs added.options.deployment clashes;
    };
in
if (builtins.tryEval whole).success && all (isSound whole) names then
  whole
else
  evaluate (
    extra
    ++ map trimmed [
      ../modules/added.nix
      ../modules/system-type.nix
    ]
  )
