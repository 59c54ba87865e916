# The options of NixOS that Waggle's and Colmena's modules use. A test may set
# `system.build.toplevel`; by default it is a file that lists `notes`.
{
  lib,
  config,
  pkgs,
  ...
}:
let
  option = type: default: lib.mkOption { inherit type default; };
  inherit (lib) types;
  set = option (types.attrsOf types.anything) { };
in
{
  options = {
    assertions = option (types.listOf types.raw) [ ];
    warnings = option (types.listOf types.str) [ ];
    notes = option (types.listOf types.str) [ ];
    networking.hostName = option types.str "nixos";
    systemd.paths = set;
    systemd.services = set;
    system.activationScripts = set;
    system.build.toplevel = lib.mkOption { type = types.raw; };
  };

  config.system = {
    activationScripts.users.text = "";
    build.toplevel = lib.mkDefault (derivation {
      name = "nixos-system";
      inherit (pkgs.stdenv.hostPlatform) system;
      inherit (config) notes;
      units = builtins.toJSON [
        config.systemd
        config.system.activationScripts
      ];
      builder = "/bin/sh";
      args = [
        "-c"
        ''echo "$notes" >"$out"''
      ];
    });
  };
}
