# A colmenaHive, as a change to the shape that hive.nix describes. Colmena takes
# only the names from `nodes`. It deploys `toplevel` as `deploymentConfig` says,
# and a hive that was not made by makeHive may have other values there.
value: ofNodes:
let
  defaults = import ../defaults.nix;

  schemas = [
    "v0"
    "v0.20241006"
    "v0.5"
  ];

  node =
    name:
    let
      attempt = builtins.tryEval value.nodes.${name};
    in
    if attempt.success then attempt.value else { };

  # The node's entry in the set `all`, or in what the function `selected` gives.
  exported =
    all: selected: name:
    value.${all}.${name} or (value.${selected} [ name ]).${name};
  exports = all: selected: value ? ${all} || value ? ${selected};

  # Waggle's own options may be missing from a set that was written for Colmena.
  deployment =
    name:
    let
      given = exported "deploymentConfig" "deploymentConfigSelected" name;
      lacking = removeAttrs defaults.added (builtins.attrNames given);
    in
    if lacking == { } then
      given
    else
      builtins.intersectAttrs lacking (node name).config.deployment or { } // given;
in
if builtins.elem value.__schema schemas then
  ofNodes value.nodes
  // {
    meta = defaults.meta // builtins.intersectAttrs defaults.meta value.metaConfig;
    inherit (value) introspect;
  }
  // (
    if exports "deploymentConfig" "deploymentConfigSelected" then { inherit node deployment; } else { }
  )
  // (
    if exports "toplevel" "evalSelected" then { toplevel = exported "toplevel" "evalSelected"; } else { }
  )
else
  throw ''
    this colmenaHive has the schema ${builtins.toJSON value.__schema}, and Waggle reads ${builtins.concatStringsSep ", " schemas}
    hint: give Waggle the hive that you pass to makeHive, as with -f '.#colmena' ''
