# Each part of a node is deployed as a node of its own. The main part, which is the system
# if there is one, has the node's name. The others are called NODE.PROFILE. Where that is
# another node's name, or could be read in two ways, they are called NODE/PROFILE.
isNode:
let
  inherit (builtins) elemAt match;

  fullName =
    node: profile:
    if isNode "${node}.${profile}" || match ".*\\..*" profile != null then
      "${node}/${profile}"
    else
      "${node}.${profile}";
in
{
  # The node on which the part with this name is written, or null.
  nodeOf =
    name:
    let
      cuts = builtins.filter (cut: cut != null && isNode (builtins.head cut)) [
        (match "(.*)/[^/]+" name)
        (match "(.*)\\.[^./]+" name)
      ];
    in
    if isNode name then
      name
    else if cuts == [ ] then
      null
    else
      builtins.head (builtins.head cuts);

  # Whether a name that is no node's can be a part's.
  mayNamePart = name: !isNode name && match ".*[./].*" name != null;

  # Each part in a node's record, with its own record and the exact names that select it.
  partsIn =
    node: record:
    let
      # A NixOS system with no profile beside it has no `part`.
      loneSystem = if isNode "${node}.system" then [ ] else [ "${node}.system" ];
    in
    builtins.mapAttrs (_: own: {
      record = own;
      keys = [ node ] ++ (if own ? part then [ own.part.fullName ] else loneSystem);
    }) (record.extras or { } // { ${node} = record; });

  # Gives each of a node's parts the name that it is shown under, and what hive.Part holds in Go.
  # What only one part can have, such as keys, stays with the main one.
  name =
    node: given: parts:
    let
      systems = builtins.filter (part: part.target.kind == "nixos" || part.target.kind == "darwin") parts;
      main = (builtins.head (systems ++ parts)).profile;
      nameOf = part: if part.profile == main then node else fullName node part.profile;

      cleared =
        part:
        let
          options = given // part.options;
        in
        {
          keys = part.keys or { };
          reboot = "never";
          specialisation = null;
          profiles = { };
        }
        // (if options.jumpHost or null == node then { jumpHost = null; } else { })
        // (if options.copyVia.node or null == node then { copyVia = { }; } else { });

      named =
        at:
        let
          part = elemAt parts at;
          isMain = part.profile == main;
        in
        part
        // {
          name = nameOf part;
          options = part.options // (if isMain then { } else cleared part);
          identity = {
            inherit node;
            inherit (part) profile;
            fullName = fullName node part.profile;
            hasSiblings = builtins.length parts > 1;
            follows = if at == 0 then null else nameOf (elemAt parts (at - 1));
          };
        };
    in
    builtins.genList named (builtins.length parts);
}
