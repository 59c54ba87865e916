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

  # Gives each of a node's parts its name, its second name and the part that it follows.
  # What only one part can have, such as keys, stays with the main one.
  name =
    node: given: parts:
    let
      systems = builtins.filter (part: part.target.kind == "nixos" || part.target.kind == "darwin") parts;
      main = (builtins.head (systems ++ parts)).target.profile;
      nameOf = part: if part.target.profile == main then node else fullName node part.target.profile;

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
          isMain = part.target.profile == main;
        in
        part
        // {
          name = nameOf part;
          options = part.options // (if isMain then { } else cleared part);
          target = part.target // {
            isExtra = !isMain;
            hasExtras = isMain && builtins.length parts > 1;
            secondName = if isMain then fullName node main else node;
            follows = if at == 0 then null else nameOf (elemAt parts (at - 1));
          };
        };
    in
    builtins.genList named (builtins.length parts);
}
