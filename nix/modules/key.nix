# One entry of `deployment.keys`.
{
  lib,
  name,
  config,
  ...
}:
let
  inherit (lib) types;
in
{
  options = import ./declare.nix lib ((import ../defaults.nix).key name config) {
    name = {
      type = types.str;
      defaultText = lib.literalMD "the attribute's name";
      example = "wg0.key";
      description = "The file's name on the node.";
    };
    text = {
      type = types.nullOr types.str;
      example = "correct horse";
      description = "The content itself. A key has exactly one of `text`, `keyFile` and `keyCommand`.";
    };
    keyFile = {
      type = types.nullOr types.path;
      # As a string, a path is not copied to the store by whoever reads it.
      apply = lib.mapNullable toString;
      example = "/var/secrets/wireguard";
      description = "A file that holds the content, on the machine that runs Waggle.";
    };
    keyCommand = {
      type = types.nullOr (types.nonEmptyListOf (import ./word.nix lib));
      example = [
        "pass"
        "wireguard"
      ];
      description = "A command that prints the content. It runs on the machine that runs Waggle.";
    };
    destDir = {
      type = types.path;
      example = "/var/lib/keys";
      description = "The folder on the node. A reboot empties the default, `/run/keys`.";
    };
    path = {
      type = types.path;
      defaultText = lib.literalMD "`destDir`/`name`";
      example = "/var/lib/keys/wg0.key";
      description = "The file's whole path on the node, for other options to refer to.";
    };
    user = {
      type = types.str;
      example = "nginx";
      description = "The file's owner.";
    };
    group = {
      type = types.str;
      example = "keys";
      description = "The file's group.";
    };
    permissions = {
      type = types.str;
      example = "0640";
      description = "The file's mode, as for `chmod`.";
    };
    uploadAt = {
      type = types.enum [
        "pre-activation"
        "post-activation"
      ];
      example = "post-activation";
      description = "Whether the key is sent before or after the system is activated.";
    };
  };
}
