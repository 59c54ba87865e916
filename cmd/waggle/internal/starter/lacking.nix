# For each of the flake's nixosModules, the nodes that need it before they can set
# Waggle's options. A node that is a plain set has no `options`, and takes any.
{ nodes, ... }:
let
  declares = option: name: nodes.${name}.options.deployment or { } ? ${option};
  lacks = name: nodes.${name} ? options && !declares "dependsOn" name;
  split = builtins.partition (declares "targetHost") (builtins.filter lacks (builtins.attrNames nodes));
in
{
  colmena = split.right;
  default = split.wrong;
}
