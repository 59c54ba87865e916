# Gives every form of hive one shape:
#
#   names       the nodes' names, sorted
#   meta        the hive-wide options
#   node        name -> the node, with the module system's checks
#   unchecked   name -> a node of the module system, without them
#   introspect  calls a function with { nodes, pkgs, lib }
#
# No node is forced until it is asked for, so a broken one harms only itself.
{
  hive,
  # True when the value is known to be `nixosConfigurations`.
  configurations ? false,
}:
let
  inherit (builtins) isAttrs isFunction;

  defaults = import ../defaults.nix;
  value = if isFunction hive || hive ? __functor then hive { } else hive;

  withoutChecks = node: node.extendModules { modules = [ ./unchecked.nix ]; };

  ofNodes = nodes: rec {
    names = builtins.attrNames nodes;
    inherit (defaults) meta;
    node = name: nodes.${name};
    unchecked = name: withoutChecks (node name);
    introspect =
      f:
      let
        first = node (builtins.head names);
        pkgs = first.pkgs or (throw "`pkgs` and `lib` are those of the first node, and it has none");
      in
      f {
        inherit nodes pkgs;
        lib = first.lib or pkgs.lib;
      };
  };

  schemas = [
    "v0"
    "v0.5"
  ];

  ofColmena =
    if builtins.elem value.__schema schemas then
      ofNodes value.nodes
      // {
        meta = defaults.meta // builtins.intersectAttrs defaults.meta value.metaConfig;
        inherit (value) introspect;
      }
    else
      throw ''
        this colmenaHive has the schema ${builtins.toJSON value.__schema}, and Waggle reads ${builtins.concatStringsSep " and " schemas}
        hint: give Waggle the hive that you pass to makeHive, as with -f '.#colmena' '';
in
if !isAttrs value then
  throw "a hive is a set of nodes, or a function that gives one, but this is of type ${builtins.typeOf value}"
else if configurations then
  ofNodes value
else if value ? __schema then
  ofColmena
else
  import ./raw.nix { inherit value withoutChecks; }
