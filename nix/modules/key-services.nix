# What a system needs for its keys. All of it lands in the store, so nothing
# here may read `text`, `keyFile` or `keyCommand`. Without keys it adds nothing.
{
  lib,
  config,
  pkgs,
  ...
}:
let
  inherit (config.deployment) keys;
  quote = lib.escapeShellArg;

  unitsFor = unit: lib.mapAttrs' (name: key: lib.nameValuePair "${name}-key" (unit key)) keys;
  early = lib.filter (key: key.uploadAt == "pre-activation") (lib.attrValues keys);

  # This runs as root in folders that a user may own, where any name can turn into a link
  # between two commands. So a link on the way is followed only while root alone could
  # have made it; the shell enters the folder and then asks the kernel where it is; and
  # chown gets a bare name, which it does not follow. A file with a second name is left
  # alone too, and fs.protected_hardlinks keeps a user from making one in between.
  chownFunction = ''
    # waggle_chown_key OWNER NAME PART...: the parts are those of the key's folder.
    waggle_chown_key() (
      owner=$1 name=$2 folder=/ only_root=yes
      shift 2
      for part; do
        [ -n "$(find "$folder" -maxdepth 0 -user 0 ! -perm /022)" ] || only_root=
        folder=''${folder%/}/$part
        [ -z "$only_root" ] || folder=$(readlink -m -- "$folder")
      done
      if cd -P "$folder" && [ "$(env pwd -P)" = "$folder" ] && [ -n "$(find "./$name" -maxdepth 0 -type f -links 1)" ]; then
        chown -h -- "$owner" "./$name"
      else
        printf 'warning: the key %s keeps its owner, as it is not a plain file or lies behind a link\n' "$folder/$name" >&2
      fi
    )
  '';

  partsOf = folder: lib.filter (part: part != "" && part != ".") (lib.splitString "/" folder);

  # Activation notes a command that fails, and goes on to the next.
  chownEarly = chownFunction + lib.concatMapStrings (key: ''
    if [ -e ${quote key.path} ]; then
      waggle_chown_key ${quote "${key.user}:${key.group}"} ${quote (baseNameOf key.path)} ${lib.escapeShellArgs (partsOf (dirOf key.path))}
    fi
  '') early;

  # These two make users in a service, after the activation script has run.
  usersComeLate = config.systemd.sysusers.enable or false || config.services.userborn.enable or false;

  # userborn goes by the name of sysusers too. Each switch restarts sysinit-reactivation.target,
  # and so this service, before it starts any ordinary one.
  chownService.waggle-chown-keys = lib.mkIf (early != [ ] && usersComeLate) {
    description = "Owners of the keys that came before their users";
    wantedBy = [ "sysinit.target" ];
    requiredBy = [ "sysinit-reactivation.target" ];
    after = [
      "systemd-sysusers.service"
      "userborn.service"
      "local-fs.target"
    ];
    before = [
      "sysinit.target"
      "sysinit-reactivation.target"
    ];
    unitConfig.DefaultDependencies = false;
    serviceConfig.Type = "oneshot";
    script = chownEarly;
  };
in
{
  key = "waggle:key-services";

  config = {
    systemd.paths = unitsFor (key: {
      wantedBy = [ "paths.target" ];
      pathConfig.PathExists = key.path;
    });

    # The service is starting until the key is there, and restarts when the key
    # is removed or replaced, which other units can order and bind against.
    systemd.services = chownService // unitsFor (key: {
      description = "Presence of the key ${key.name}";
      path = [ pkgs.inotify-tools ];
      # The timeout covers a key that arrives between the test and the watch;
      # the sleep covers a folder that is not there to watch yet.
      preStart = ''
        until [ -e ${quote key.path} ]; do
          inotifywait -qq -t 2 -e create -e moved_to ${quote (dirOf key.path)} || sleep 1
        done
      '';
      script = ''
        exec inotifywait -qq -e delete_self ${quote key.path}
      '';
      serviceConfig = {
        Restart = "always";
        RestartSec = "100ms";
        TimeoutStartSec = "infinity";
      };
    });

    # An early key arrives before the activation that may create its owner. The
    # step keeps Colmena's name, since users' own steps list it in their `deps`.
    system.activationScripts.colmena-chown-keys = lib.mkIf (early != [ ]) {
      deps = lib.filter (step: config.system.activationScripts ? ${step}) [
        "users"
        "groups"
      ];
      text = lib.optionalString (!usersComeLate) chownEarly;
    };
  };
}
