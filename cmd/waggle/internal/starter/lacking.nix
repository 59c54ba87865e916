# For each of the flake's modules, the nodes that need it before they can set
# Waggle's options. A node that is a plain set has no `options`, and takes any.
{ nodes, ... }:
let
  declares = option: name: nodes.${name}.options.deployment or { } ? ${option};
  lacks = name: nodes.${name} ? options && !declares "dependsOn" name;
  split = builtins.partition (declares "targetHost") (builtins.filter lacks (builtins.attrNames nodes));
  others = builtins.partition (name: nodes.${name} ? options.launchd) split.wrong;
  homes = builtins.partition (name: nodes.${name} ? activationPackage) others.right;
in
{
  "nixosModules.colmena" = split.right;
  "nixosModules.default" = others.wrong;
  "darwinModules.default" = homes.wrong;
  "homeModules.default" = homes.right;
}
