# The sources of flakes that a text names, each copied to the store. From 2.35 Nix
# copies one only when a derivation needs it, but the script may have to open a
# key or run a hook from there.
text:
let
  inherit (builtins) concatLists filter isList;
  names = concatLists (
    filter isList (builtins.split "/([0-9a-z]{32}-source)" (builtins.unsafeDiscardStringContext text))
  );
  unique = builtins.attrNames (builtins.groupBy (name: "${builtins.storeDir}/${name}") names);
  copy =
    path:
    builtins.seq (builtins.path {
      inherit path;
      name = "source";
    }) path;
in
if builtins.compareVersions builtins.nixVersion "2.35" < 0 then
  [ ]
else
  map copy (filter builtins.pathExists unique)
