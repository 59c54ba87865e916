# Turns a value of `meta.nixpkgs` or `meta.nodeNixpkgs.NAME` into a package set.
option:
let
  isPure = !builtins ? currentSystem;
  refuse =
    problem:
    throw ''
      ${option}: ${problem}
      hint: write ${option} = import nixpkgs { system = "x86_64-linux"; };'';

  toPkgs =
    value:
    if value == null then
      if isPure then refuse "a hive of modules in a flake has to set it" else toPkgs <nixpkgs>
    else if builtins.isPath value || builtins.isString value || value ? outPath then
      toPkgs (import value)
    else if builtins.isFunction value then
      if isPure then
        refuse "pure evaluation cannot tell which system to call nixpkgs for"
      else
        toPkgs (value { overlays = [ ]; })
    else if value ? path && value ? lib then
      value
    else
      refuse "expected a path to nixpkgs, its function or its package set, but got a value of type ${builtins.typeOf value}";
in
toPkgs
