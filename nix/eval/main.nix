# The command line's way in. `top` is the flake's outputs or the file's value, and
# `location` is JSON that says where in it the hive is.
location: top:
let
  inherit (builtins) concatStringsSep toJSON;
  inherit (builtins.fromJSON location) isFlake root attribute;

  usual = builtins.filter (name: top ? ${name}) [
    "colmenaHive"
    "colmena"
    "nixosConfigurations"
  ];

  hasDeployRs = top ? deploy.nodes;

  # The outputs whose configurations join a hive only when they are named.
  besides = [
    "darwinConfigurations"
    "homeConfigurations"
  ];
  isUsual = isFlake && (attribute == null || attribute == [ "nixosConfigurations" ]) && path != [ "deploy" ];
  beside = if isUsual then top.homeConfigurations or { } // top.darwinConfigurations or { } else { };

  path =
    if attribute != null then
      attribute
    else if !isFlake then
      [ ]
    else if usual != [ ] then
      [ (builtins.head usual) ]
    else if hasDeployRs then
      [ "deploy" ]
    else if builtins.any (name: top ? ${name}) besides then
      null
    else
      throw ''
        no hive: the flake has none of the outputs colmenaHive, colmena, nixosConfigurations and deploy
        hint: add one, or name another output, as in -f '.#fleet' '';

  descend =
    parent: name:
    let
      set = if builtins.isFunction parent then parent { } else parent;
    in
    set.${name} or (throw ''
      no hive: there is no attribute ${toJSON (concatStringsSep "." path)}
      hint: in place of ${toJSON name} there is: ${concatStringsSep ", " (builtins.attrNames set)}'');

  hive = import ./hive.nix {
    hive = if path == null then { } else builtins.foldl' descend top path;
    configurations = builtins.any (name: path == [ name ]) ([ "nixosConfigurations" ] ++ besides);
    darwinConfigurations = if isFlake then top.darwinConfigurations or { } else { };
  };
  records = import ./records.nix hive;

  besideHive = import ./hive.nix {
    hive = removeAttrs beside hive.names;
    configurations = true;
  };
  besideRecords = import ./records.nix besideHive;

  # The hive's own nodes never force those beside it.
  recordOf =
    kind: name:
    (if records.naming.nodeOf name == name || besideRecords.naming.nodeOf name == null then records else besideRecords).${kind} name;

  # `store` lists what must still exist for a cached record to hold.
  envelope =
    record:
    let
      text = toJSON record;
    in
    {
      inherit record;
      store =
        builtins.attrNames (builtins.getContext text)
        ++ builtins.attrValues (import ./sources.nix root text);
    };
in
{
  inherit (hive) introspect;

  derivationsIn = import ./derivations.nix;

  outline = envelope (
    records.outline
    // {
      # Its value is not looked at, since a hive has to work whatever that is.
      passesOverDeploy = isUsual && top ? deploy;
    }
  );

  beside = besideHive.names;

  keyTexts = names: map (recordOf "keyTexts") (builtins.fromJSON names);

  # Prints each node's record as soon as it is known. Nix cannot catch most
  # errors, nor give their text, so the one that ends the process belongs to the
  # first node without a record. The stream stops once `limit` nodes of the
  # module system have taken their memory.
  stream =
    request:
    let
      inherit (builtins.fromJSON request)
        kind
        names
        limit
        marker
        ;
      emit = value: builtins.trace "${marker}${toJSON value}";
      step =
        spent: name:
        if spent >= limit then
          spent
        else
          emit (envelope (recordOf kind name)) (if isLight name then spent else spent + 1);
      isLight =
        name: records.naming.nodeOf name == name && !(hive ? toplevel || hive ? parts || hive.node name ? extendModules);
    in
    builtins.seq hive.names (emit "ready" (builtins.foldl' step 0 names));
}
