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
    description = "Selectors. This node starts once every selected node that they match is done.";
  };
  jumpHost = {
    type = types.nullOr types.str;
    default = null;
    example = "zone-a-router";
    description = "The hop before this node: a node of the hive, whose own route is reused, or else `[user@]host[:port]`.";
  };
  hostKey = {
    type = types.nullOr types.str;
    default = null;
    example = "ssh-ed25519 AAAAC3Nza...";
    description = "The node's public host key. When it is set, no other is accepted.";
  };
  optional = {
    type = types.bool;
    default = false;
    example = true;
    description = "Whether the node may be offline, as a laptop may. Its absence then fails no command, and only its dependents wait for it.";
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
    description = "Whether a switch reboots the node. Null leaves it to the command line; `never` overrules the command line.";
  };
  rebootTimeout = {
    type = types.ints.positive;
    default = 600;
    example = 1200;
    description = "Seconds that the node has to come back from a reboot.";
  };
  activationTimeout = {
    type = types.ints.positive;
    default = 1800;
    example = 300;
    description = "Seconds that an activation may take.";
  };
  healthTimeout = {
    type = types.ints.positive;
    default = 120;
    example = 300;
    description = "Seconds within which all health checks have to pass.";
  };
  # Each group is a submodule, which refuses a misspelt name even where the
  # evaluator has turned that check off for the system as a whole.
  healthChecks = {
    type = types.submodule ./health-checks.nix;
    default = { };
    example.http = [ { port = 8080; } ];
    description = "What has to succeed on the node before it counts as done.";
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
    description = "For each selector, the most matching nodes that may be down or changing at once. The lowest limit wins.";
  };
  copyVia = {
    type = types.submodule {
      options = declare defaults.copyVia {
        node = {
          type = types.nullOr types.str;
          example = "zone-a-router";
          description = "The node of the hive that is sent the store paths which this node lacks.";
        };
        store = {
          type = types.nullOr types.str;
          example = "ssh://nix-ssh@10.0.1.1";
          description = "The address at which this node reads that node's Nix store.";
        };
      };
    };
    default = { };
    example = {
      node = "zone-a-router";
      store = "ssh://nix-ssh@10.0.1.1";
    };
    description = "Has store paths cross the link to a site once, for all of the site's nodes.";
  };
  rollback = {
    type = types.submodule {
      options = declare defaults.rollback {
        enable = {
          type = types.bool;
          example = true;
          description = "Whether the node reverts a change by itself, unless a new login comes in time and the health checks then pass.";
        };
        timeout = {
          type = types.ints.positive;
          example = 120;
          description = "Seconds from the end of the activation to that login.";
        };
      };
    };
    default = { };
    example.enable = true;
    description = "Recovery from a change that breaks the node or locks the deployer out.";
  };
}
