# The command line's way in. Its argument is JSON that says where the hive is.
location:
let
  inherit (builtins) concatStringsSep toJSON;
  inherit (builtins.fromJSON location) flake file attribute;

  top = if flake != null then import ./snapshot.nix flake else import (/. + file);

  usual = builtins.filter (name: top ? ${name}) [
    "colmenaHive"
    "colmena"
    "nixosConfigurations"
  ];

  path =
    if attribute != null then
      attribute
    else if flake == null then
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
  envelope = record: {
    inherit record;
    store = builtins.attrNames (builtins.getContext (toJSON record));
  };
in
{
  inherit (hive) introspect;

  source = (builtins.fetchTree flake.source).outPath;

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
          emit (envelope (records.${kind} name)) (if hive.node name ? extendModules then spent + 1 else spent);
    in
    builtins.seq hive.names (emit "ready" (builtins.foldl' step 0 names));
}
