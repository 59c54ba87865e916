# Every option's name and default. The modules declare their options from these,
# and nodes without a module system are filled in from them, so this file needs
# no `lib`.
{
  # The deployment options that Colmena has too.
  shared = name: {
    targetHost = name;
    targetPort = null;
    targetUser = "root";
    sshOptions = [ ];
    privilegeEscalationCommand = [
      "sudo"
      "-H"
      "--"
    ];
    tags = [ ];
    buildOnTarget = false;
    replaceUnknownProfiles = true;
    allowLocalDeployment = false;
    keys = { };
  };

  # The deployment options that only Waggle has. Each default stands with its option.
  added = builtins.mapAttrs (_: option: option.default) (import ./modules/added-options.nix null);

  healthChecks = {
    cmd = [ ];
    http = [ ];
  };

  # What both kinds of health check have. A command check adds `cmd`, which has
  # no default.
  check = {
    description = "";
    period = 2;
    timeout = 5;
  };

  httpCheck = {
    scheme = "http";
    host = null;
    port = null;
    path = "/";
    headers = { };
    insecureSSL = false;
  };

  hooks = {
    before = [ ];
    after = [ ];
    onFailure = [ ];
    duringReboot = [ ];
  };

  # `command` has no default.
  hook.on = "deployer";

  copyVia = {
    node = null;
    store = null;
  };

  # `path` has no default.
  profile = {
    type = "plain";
    user = null;
    activate = null;
    profilePath = null;
    forwardOnly = false;
    healthChecks = null;
    hooks = null;
  };

  rollback = {
    enable = false;
    timeout = 60;
  };

  # `final` is the key with its defaults filled in.
  key = name: final: {
    inherit name;
    text = null;
    keyFile = null;
    keyCommand = null;
    destDir = "/run/keys";
    path = "${toString final.destDir}/${final.name}";
    user = "root";
    group = "root";
    permissions = "0600";
    uploadAt = "pre-activation";
  };

  meta = {
    name = "hive";
    description = "";
    nixpkgs = null;
    nodeNixpkgs = { };
    nix-darwin = null;
    specialArgs = { };
    nodeSpecialArgs = { };
    machinesFile = null;
    allowApplyAll = true;
  };
}
