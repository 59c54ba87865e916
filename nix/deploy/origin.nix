# Where the hive's own files lie, as the command line would see it: the source's
# root, and the way from there to the hive's folder. Unless that folder is
# given, it is the flake around the file that calls mkDeploy.
{ hiveDir, caller }:
let
  inStore =
    path:
    let
      length = builtins.stringLength builtins.storeDir;
      parts = builtins.match "(/[^/]+)(.*)" (builtins.substring length (builtins.stringLength path) path);
    in
    if builtins.substring 0 (length + 1) path == "${builtins.storeDir}/" then
      {
        root = builtins.storeDir + builtins.head parts;
        subfolder = builtins.elemAt parts 1;
      }
    else
      null;

  top = (inStore caller).root or "/";
  marks = if top == "/" then [ "flake.nix" "hive.nix" ] else [ "flake.nix" ];
  search =
    folder:
    if builtins.any (mark: builtins.pathExists "${folder}/${mark}") marks then
      folder
    else if folder == top then
      dirOf caller
    else
      search (dirOf folder);

  folder = builtins.unsafeDiscardStringContext (
    if hiveDir != null then
      toString hiveDir
    else if caller != null && builtins.substring 0 1 caller == "/" then
      search (dirOf caller)
    else
      ""
  );
in
if inStore folder != null then
  inStore folder
else
  {
    root = folder;
    subfolder = "";
  }
