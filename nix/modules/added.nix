# The options that Colmena lacks. They are only declared, so importing this
# module changes no system.
{ lib, ... }:
let
  inherit (lib) types;
in
{
  key = "waggle:added";

  options.deployment = import ./declare.nix lib (import ../defaults.nix).added {
    dependsOn = {
      type = types.listOf types.str;
      example = [
        "@routers"
        "db-*"
      ];
      description = "Selectors. This node starts once every selected node that they match is done.";
    };
    jumpHost = {
      type = types.nullOr types.str;
      example = "zone-a-router";
      description = "The hop before this node: a node of the hive, whose own route is reused, or else `[user@]host[:port]`.";
    };
    hostKey = {
      type = types.nullOr types.str;
      example = "ssh-ed25519 AAAAC3Nza...";
      description = "The node's public host key. When it is set, no other is accepted.";
    };
    reboot = {
      type = types.nullOr (
        types.enum [
          "never"
          "if-needed"
          "always"
        ]
      );
      example = "if-needed";
      description = "Whether a switch reboots the node. Null leaves it to the command line; `never` overrules the command line.";
    };
    rebootTimeout = {
      type = types.ints.positive;
      example = 1200;
      description = "Seconds that the node has to come back from a reboot.";
    };
    activationTimeout = {
      type = types.ints.positive;
      example = 300;
      description = "Seconds that an activation may take.";
    };
  };
}
