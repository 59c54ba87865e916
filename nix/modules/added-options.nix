# The options that Colmena lacks, as arguments of `mkOption`. ../defaults.nix reads
# the defaults where there is no nixpkgs, so none of them may use `lib`.
lib:
let
  inherit (lib) types;
  defaults = import ../defaults.nix;
  declare = import ./declare.nix lib;

  limit = lib.mkOptionType {
    name = "limit";
    inherit (types.ints.positive) check description descriptionClass;
    merge = _: definitions: lib.head (lib.sort lib.lessThan (lib.getValues definitions));
  };
in
{
  dependsOn = {
    type = types.listOf types.str;
    default = [ ];
    example = [
      "@routers"
      "db-*"
    ];
    description = "The nodes to deploy before this one, as names, globs or `@tags`. This node starts when all of them that are selected are done.";
  };
  jumpHost = {
    type = types.nullOr types.str;
    default = null;
    example = "zone-a-router";
    description = "The machine through which ssh reaches this node: `[user@]host[:port]`, or the name of another node. That node may have a jump host of its own, and is deployed first.";
  };
  hostKey = {
    type = types.nullOr types.str;
    default = null;
    example = "ssh-ed25519 AAAAC3Nza...";
    description = "The node's public ssh host key, as in its `.pub` file. When it is set, no other key is accepted.";
  };
  optional = {
    type = types.bool;
    default = false;
    example = true;
    description = "Whether the node may be offline, as a laptop may. If the node cannot be reached, the run still succeeds. Only the nodes that depend on this node wait for it.";
  };
  sudoPasswordCommand = {
    type = types.nullOr (types.nonEmptyListOf types.str);
    default = null;
    example = [
      "pass"
      "show"
      "fleet/sudo"
    ];
    description = "A command on the deployer whose first line of output is the password that sudo or doas asks for on the node.";
  };
  systemType = {
    type = types.nullOr (
      types.enum [
        "nixos"
        "darwin"
        "none"
      ]
    );
    default = null;
    example = "darwin";
    description = "The kind of system that the node has. With `none`, it has only its profiles. With null, a module of a hive is NixOS, and an evaluated configuration is what it was evaluated as.";
  };
  profiles = {
    type = types.attrsOf (types.submodule ./profile.nix);
    default = { };
    example.app = {
      path = lib.literalExpression "pkgs.hello";
      user = "app";
      activate = "$PROFILE/bin/hello";
    };
    description = "Nix profiles to deploy after the node's system, in the order of their names.";
  };
  specialisation = {
    type = types.nullOr types.str;
    default = null;
    example = "gpu";
    description = "The specialisation that the node runs and boots, as with `nixos-rebuild --specialisation`.";
  };
  reboot = {
    type = types.nullOr (
      types.enum [
        "never"
        "if-needed"
        "always"
      ]
    );
    default = null;
    example = "if-needed";
    description = "Whether a switch reboots the node. With null, the flags `--reboot` and `--reboot-if-needed` decide. With `never`, the node is not rebooted even with those flags.";
  };
  rebootTimeout = {
    type = types.ints.positive;
    default = 600;
    example = 1200;
    description = "How many seconds the node has to come back from a reboot.";
  };
  activationTimeout = {
    type = types.ints.positive;
    default = 1800;
    example = 300;
    description = "How many seconds an activation may take. Each hook has the same time.";
  };
  healthTimeout = {
    type = types.ints.positive;
    default = 120;
    example = 300;
    description = "How many seconds all the health checks together have to pass. After a reboot, systemd gets the same time again to finish the boot.";
  };
  ignoreFailedUnits = {
    type = types.listOf types.str;
    default = [ ];
    example = [ "acme-*.service" ];
    description = "Globs for the systemd units whose failure is only a warning.";
  };
  # Each group is a submodule, which refuses a misspelt name even where the
  # evaluator has turned that check off for the system as a whole.
  healthChecks = {
    type = types.submodule ./health-checks.nix;
    default = { };
    example.http = [ { port = 8080; } ];
    description = "Commands and HTTP requests that have to succeed on the node before the node counts as done.";
  };
  hooks = {
    type = types.submodule ./hooks.nix;
    default = { };
    example.before = [ { command = [ "drain" ]; } ];
    description = "Commands that run around a node's change or reboot.";
  };
  maxUnavailable = {
    type = types.attrsOf limit;
    default = { };
    example."@etcd" = 1;
    description = "For each selector, how many of the nodes that it matches may be down or changing at a time. If several nodes or modules give a number for one selector, the lowest wins.";
  };
  copyVia = {
    type = types.submodule {
      options = declare defaults.copyVia {
        node = {
          type = types.nullOr types.str;
          example = "zone-a-router";
          description = "The node of the hive to which Waggle sends the store paths that this node lacks.";
        };
        store = {
          type = types.nullOr types.str;
          example = "ssh://nix-ssh@10.0.1.1";
          description = "The Nix store address at which this node fetches the paths from `copyVia.node`.";
        };
      };
    };
    default = { };
    example = {
      node = "zone-a-router";
      store = "ssh://nix-ssh@10.0.1.1";
    };
    description = "Sends store paths across a slow link only once, to one node from which the other nodes of the site fetch them.";
  };
  rollback = {
    type = types.submodule {
      options = declare defaults.rollback {
        enable = {
          type = types.bool;
          example = true;
          description = "Whether the node goes back to its old system by itself if Waggle cannot log in again after the activation, or if the health checks then fail. It also makes a reboot into another system a trial boot.";
        };
        timeout = {
          type = types.ints.positive;
          example = 120;
          description = "How many seconds the node waits for Waggle to log in again, from the end of the activation.";
        };
      };
    };
    default = { };
    example.enable = true;
    description = "Automatic recovery from a change that breaks the node or its ssh access.";
  };
}
