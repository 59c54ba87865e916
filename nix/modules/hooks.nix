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
      description = "The program and its arguments. They do not pass through a shell.";
    };
    on = {
      type = types.str;
      example = "target";
      description = "Where the command runs: on the machine that runs Waggle (`deployer`), as root on the node (`target`), or as root on the node of the hive that has this name.";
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
    before = moment "Commands that run before the node is changed. If one fails, the node fails and is not changed.";
    after = moment "Commands that run when the node is changed and healthy. If one fails, the nodes that depend on this node are not deployed.";
    onFailure = moment "Commands that run when the node's change has failed.";
    duringReboot = moment "Commands that run while the node reboots, for example to unlock its disk. They cannot run on the node itself.";
  };
}
