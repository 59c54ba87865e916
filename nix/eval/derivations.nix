# The derivations in a value, found and named as nix-instantiate does.
let
  inherit (builtins) attrValues concatMap isAttrs;
  isDerivation = value: value.type or null == "derivation";

  nameOf =
    derivation:
    derivation.drvPath
    + (if derivation.outputName or "out" == "out" then "" else "!${derivation.outputName}");

  inMember =
    value: if isDerivation value || value.recurseForDerivations or false then find value else [ ];

  find =
    value:
    if builtins.isFunction value then
      find (value { })
    else if isDerivation value then
      [ (nameOf value) ]
    else if isAttrs value then
      concatMap inMember (attrValues value)
    else if builtins.isList value then
      concatMap find value
    else
      throw "--instantiate needs a derivation, or a set or list of them, but got a value of type ${builtins.typeOf value}";
in
find
