# One of `deployment.profiles`.
{ lib, ... }:
let
  inherit (lib) types;
in
{
  options = import ./declare.nix lib (import ../defaults.nix).profile {
    path = {
      type = types.path;
      example = lib.literalExpression "pkgs.hello";
      description = "The package that the profile is set to.";
    };
    type = {
      type = types.enum [
        "plain"
        "home-manager"
      ];
      example = "home-manager";
      description = "With `home-manager`, `path` is a configuration's `activationPackage`, and is activated as `home-manager switch` would.";
    };
    user = {
      type = types.nullOr types.str;
      example = "alice";
      description = "The user who owns the profile, and who runs its activation, checks and hooks. With null, the user who logs in.";
    };
    activate = {
      type = types.nullOr types.lines;
      example = "$PROFILE/bin/restart";
      description = "Shell commands that run once the profile is set. They run in the profile's folder, which is also in `$PROFILE`, and stop at the first that fails.";
    };
    profilePath = {
      type = types.nullOr types.str;
      example = "/srv/app/current";
      description = "Where the profile's link is. With null, it has the profile's name and stands among the user's other Nix profiles.";
    };
    forwardOnly = {
      type = types.bool;
      example = true;
      description = "Whether the profile is a step that cannot be undone, such as a schema migration. No rollback touches it, and a boot does not make its `activate` run again.";
    };
    healthChecks = {
      type = types.nullOr (types.submodule ./health-checks.nix);
      example.http = [ { port = 8080; } ];
      description = "Checks that take the place of the node's, for this profile.";
    };
    hooks = {
      type = types.nullOr (types.submodule ./hooks.nix);
      example.before = [ { command = [ "drain" ]; } ];
      description = "Hooks that take the place of the node's, for this profile.";
    };
  };
}
