# Gives every form of hive one shape:
#
#   names       the nodes' names, sorted
#   meta        the hive-wide options
#   node        name -> the node, with the module system's checks
#   unchecked   name -> a node of the module system, without them
#   introspect  calls a function with { nodes, pkgs, lib }
#
# A colmenaHive may also have these, which then count in place of the node's own:
#
#   deployment  name -> its deployment options
#   toplevel    name -> its system
#
# The nodes of deploy-rs have no options of their own. In their place stand:
#
#   parts       name -> its profiles, as parts.nix describes them
#   unknown     name -> the attributes that neither deploy-rs nor Waggle reads
#
# No node is forced until it is asked for, so a broken one harms only itself.
{
  hive,
  # True when the value is known to be a set of evaluated configurations.
  configurations ? false,
  # Those of the flake. A module of the same name is a Mac's.
  darwinConfigurations ? { },
}:
let
  inherit (builtins) isAttrs isFunction;

  defaults = import ../defaults.nix;
  value = if isFunction hive || hive ? __functor then hive { } else hive;

  isDeployRs =
    isAttrs (value.nodes or null)
    && builtins.any (node: node ? hostname || node ? profiles && !value ? meta) (builtins.attrValues value.nodes);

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
in
if !isAttrs value then
  throw "a hive is a set of nodes, or a function that gives one, but this is of type ${builtins.typeOf value}"
else if configurations then
  ofNodes value
else if value ? __schema then
  import ./colmena.nix value ofNodes
else if isDeployRs then
  import ./deploy-rs.nix value
else
  import ./raw.nix { inherit value withoutChecks darwinConfigurations; }
