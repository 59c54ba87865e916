# The sources of other flakes that a text names, each with its real path in the store.
# The script may have to open a key or run a hook from there. But Nix from 2.35 copies
# a source only when a derivation needs it, and Determinate Nix from 2.28 may even
# give it a made-up path. `own` is the hive's source, which the script does not need.
own: text:
let
  inherit (builtins) concatLists filter isList;
  names = concatLists (
    filter isList (builtins.split "/([0-9a-z]{32}-source)" (builtins.unsafeDiscardStringContext text))
  );
  named = builtins.attrNames (builtins.groupBy (name: "${builtins.storeDir}/${name}") names);
  copy = path: {
    name = path;
    value = builtins.path {
      inherit path;
      name = "source";
    };
  };
in
if builtins.compareVersions builtins.nixVersion "2.28" < 0 then
  { }
else
  builtins.listToAttrs (map copy (filter (path: path != own && builtins.pathExists path) named))
