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
      description = "The host name, address or ssh alias to connect to. A node with null is not deployed over ssh.";
    };
    targetPort = {
      type = types.nullOr types.port;
      example = 2222;
      description = "The ssh port. Null leaves it to your ssh configuration.";
    };
    targetUser = {
      type = types.nullOr types.str;
      example = "deploy";
      description = "The user to log in as. Null leaves it to your ssh configuration.";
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
      description = "What runs a command as root when `targetUser` is not `root`. It must not ask for a password.";
    };
    tags = {
      type = types.listOf types.str;
      example = [ "routers" ];
      description = "Groups that the node belongs to. A selector names one as `@tag`.";
    };
    buildOnTarget = {
      type = types.bool;
      example = true;
      description = "Whether the node builds its own system from the derivation.";
    };
    replaceUnknownProfiles = {
      type = types.bool;
      example = false;
      description = "Whether to replace a system that the deployer's store does not hold, such as one that a colleague deployed.";
    };
    allowLocalDeployment = {
      type = types.bool;
      example = true;
      description = "Whether `apply-local` may deploy this node on the machine that it runs on.";
    };
    keys = {
      type = types.attrsOf (types.submodule ./key.nix);
      example = {
        wireguard.keyFile = "/var/secrets/wireguard";
      };
      description = "Secrets, which are sent to the node apart from its system.";
    };
  };
}
