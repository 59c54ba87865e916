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

  path =
    if attribute != null then
      attribute
    else if !isFlake then
      [ ]
    else if usual != [ ] then
      [ (builtins.head usual) ]
    else
      throw ''
        no hive: the flake has none of the outputs colmenaHive, colmena and nixosConfigurations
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
    hive = builtins.foldl' descend top path;
    configurations = path == [ "nixosConfigurations" ];
  };

  records = import ./records.nix hive;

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

  outline = envelope records.outline;

  keyTexts = names: map records.keyTexts (builtins.fromJSON names);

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
          emit (envelope (records.${kind} name)) (
            if hive ? toplevel || hive.node name ? extendModules then spent + 1 else spent
          );
    in
    builtins.seq hive.names (emit "ready" (builtins.foldl' step 0 names));
}
