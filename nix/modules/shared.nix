# The options that Colmena has too, under the same names.
{ lib, config, ... }@args:
let
  inherit (lib) types;
  # Only a raw hive tells a module its node's name. Elsewhere the host name
  # stands in for other modules to read, and the evaluator puts the name right.
  name = args.name or config.networking.hostName;
in
{
  key = "waggle:shared";

  options.deployment = import ./declare.nix lib ((import ../defaults.nix).shared name) {
    targetHost = {
      type = types.nullOr types.str;
      defaultText = lib.literalMD "the node's name";
      example = "192.0.2.7";
      description = "The host name, address or ssh alias to connect to. With null, the node is not deployed over ssh.";
    };
    targetPort = {
      type = types.nullOr types.port;
      example = 2222;
      description = "The ssh port. With null, your ssh configuration decides.";
    };
    targetUser = {
      type = types.nullOr types.str;
      example = "deploy";
      description = "The user to log in as. With null, your ssh configuration decides.";
    };
    sshOptions = {
      type = types.listOf (import ./word.nix lib);
      example = [
        "-o"
        "Compression=yes"
      ];
      description = "More arguments for ssh.";
    };
    privilegeEscalationCommand = {
      type = types.listOf types.str;
      example = [ "doas" ];
      description = "How a `targetUser` other than `root` runs a command as root. It must be allowed to run `/bin/sh`, and must not ask for a password.";
    };
    tags = {
      type = types.listOf types.str;
      example = [ "routers" ];
      description = "The groups that the node belongs to. In `--on` or `dependsOn`, `@web` matches the nodes that have the tag `web`.";
    };
    buildOnTarget = {
      type = types.bool;
      example = true;
      description = "Whether Waggle sends the node its derivation, so that the node builds its own system.";
    };
    replaceUnknownProfiles = {
      type = types.bool;
      example = false;
      description = "Whether Waggle may replace a system that is not in the Nix store of the machine that runs Waggle, such as one that a colleague deployed.";
    };
    allowLocalDeployment = {
      type = types.bool;
      example = true;
      description = "Whether `waggle apply-local`, run on the node itself, may deploy it.";
    };
    keys = {
      type = types.attrsOf (types.submodule ./key.nix);
      example = {
        wireguard.keyFile = "/var/secrets/wireguard";
      };
      description = "Secret files, which Waggle sends to the node separately from its system.";
    };
  };
}
