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
    set:
    isAttrs (set.nodes or null)
    && builtins.any (node: node ? hostname || node ? profiles && !set ? meta) (builtins.attrValues set.nodes);

  # A default.nix may give what a flake would: outputs, of which some hold hives. Nodes
  # can be called colmena or deploy, so those two are told by what they hold.
  holdsHive = {
    colmenaHive = true;
    colmena = value.colmena ? meta.nixpkgs;
    nixosConfigurations = true;
    deploy = isDeployRs value.deploy;
  };
  outputs =
    if value ? meta || value ? network || value ? defaults then
      [ ]
    else
      builtins.filter (name: (builtins.tryEval holdsHive.${name}).value) (
        builtins.attrNames (builtins.intersectAttrs value holdsHive)
      );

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
else if isDeployRs value then
  import ./deploy-rs.nix value
else if builtins.filter (name: name != "nixosConfigurations") outputs == [ "deploy" ] then
  import ./deploy-rs.nix value.deploy
else if outputs != [ ] then
  throw ''
    this is not a hive, but a set of outputs like a flake's
    hint: name one, as in ${builtins.concatStringsSep " or " (map (name: "-f 'FILE#${name}'") outputs)}''
else
  import ./raw.nix { inherit value withoutChecks darwinConfigurations; }
