# The parts of a node, in the order in which they are deployed: its system, and its
# profiles. A NixOS system that has no profiles beside it gives the empty list. A part has:
#
#   profile    its name within the node
#   target     what hive.Target holds in Go
#   path       its package, or null for the node's own system
#   options    the deployment options in which it differs from the node
{
  name,
  node,
  # The node's deployment options.
  given,
  # Whether an option has only its default.
  isUnset,
}:
let
  inherit (builtins) attrNames filter isAttrs;

  written = if isAttrs (given.profiles or null) then given.profiles else { };
  # Go reports the others.
  profileNames = filter (profile: isAttrs written.${profile}) (attrNames written);

  systemType =
    if node ? activationPackage then
      "home"
    else if given.systemType or null != "none" && node ? options.launchd then
      "darwin"
    else if given.systemType or null != null then
      given.systemType
    else if profileNames != [ ] && !node ? extendModules && !node ? config.system then
      "none"
    else
      "nixos";

  ofProfile =
    profile:
    let
      value = (import ../defaults.nix).profile // written.${profile};
      ifSet = option: if value.${option} == null then { } else { ${option} = value.${option}; };
    in
    {
      inherit profile;
      target = {
        inherit (value) user activate profilePath forwardOnly;
        kind = if value.type == "home-manager" then "home" else "profile";
      };
      path = value.path or (throw "deployment.profiles.${profile} has no path");
      options = ifSet "healthChecks" // ifSet "hooks";
    };

  system = {
    profile = "system";
    target.kind = if systemType == "darwin" then "darwin" else "nixos";
    path = null;
    options = { };
  };

  # Such a configuration is called USER@HOST, HOST or USER.
  home =
    let
      user = node.config.home.username;
    in
    {
      profile = "home";
      target = {
        inherit user;
        kind = "home";
      };
      path = node.activationPackage;
      options =
        (if isUnset "targetUser" then { targetUser = user; } else { })
        // (if isUnset "targetHost" && name == user then { targetHost = null; } else { });
    };

  profiles = map ofProfile profileNames;
  own = if systemType == "home" then home else system;
in
if systemType == "none" then
  if profiles == [ ] then
    throw "deployment.systemType is \"none\", and there are no deployment.profiles, so there is nothing to deploy"
  else
    profiles
else if written ? ${own.profile} then
  throw "deployment.profiles.${own.profile}: the node's own configuration has that name\nhint: give the profile another name"
else if profiles == [ ] && own.target.kind == "nixos" then
  [ ]
else
  [ own ] ++ profiles
