# `deployment.hooks`.
{ lib, ... }:
let
  inherit (lib) types;
  defaults = import ../defaults.nix;
  declare = import ./declare.nix lib;

  hook.options = declare defaults.hook {
    command = {
      type = types.nonEmptyListOf (import ./word.nix lib);
      example = [
        "kubectl"
        "drain"
        "web-1"
      ];
      description = "The program and its arguments.";
    };
    on = {
      type = types.enum [
        "deployer"
        "target"
      ];
      example = "target";
      description = "Where the command runs.";
    };
  };

  moment = description: {
    type = types.listOf (types.submodule hook);
    example = [ { command = [ "true" ]; } ];
    inherit description;
  };
in
{
  options = declare defaults.hooks {
    before = moment "Run before the node is changed. A failure fails the node, untouched.";
    after = moment "Run once the node is changed and healthy. A failure holds back its dependents.";
    onFailure = moment "Run when the node's change has failed.";
    duringReboot = moment "Run while the node reboots, as to unlock a disk. Only on the deployer.";
  };
}
