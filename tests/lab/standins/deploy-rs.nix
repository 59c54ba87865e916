# A stand-in for deploy-rs.lib.PLATFORM.activate.
let
  wrap =
    settings: base: command:
    let
      build = import ./build.nix {
        buildPlatform = base.drvAttrs.system;
        platform = base.system;
      };

      program =
        suffix: file: text:
        build "${base.name}-${suffix}" { inherit file text; } ''
          mkdir "$out"
          printf '#!/lab/sw/bin/bash\n%s\n' "$text" >"$out/$file"
          chmod +x "$out/$file"
        '';

      # Without a command for a mode, deploy-rs only names the script that it would have run.
      nothing = "echo ${program "script" "activate" command}/activate";

      parts = [
        base
        (program "activate-path" "deploy-rs-activate" ''
          set -euo pipefail
          case ''${DRY_ACTIVATE-}:''${BOOT-} in
          1:*)
          ${settings.dryActivate or nothing}
          ;;
          *:1)
          ${settings.boot or nothing}
          ;;
          *)
          ${command}
          ;;
          esac
        '')
        (program "activate-rs" "activate-rs" "echo 'the lab has no activate-rs' >&2; exit 1")
      ];
    in
    build "activatable-${base.name}" { inherit parts; } ''
      mkdir "$out"
      for part in $parts; do
        ln -s "$part"/* "$out"
      done
    '';

  # As in deploy-rs, "custom // { boot = ...; dryActivate = ...; }" sets the other modes.
  custom.__functor = wrap;

  switch = action: ''"$PROFILE/bin/switch-to-configuration" ${action}'';

  modes = {
    boot = switch "boot";
    dryActivate = switch "dry-activate";
  };
in
{
  inherit custom;
  nixos = node: wrap modes node.config.system.build.toplevel "cd /tmp; ${switch "switch"}";
  darwin = node: custom node.config.system.build.toplevel ''HOME=/var/root "$PROFILE/activate"'';
  home-manager = home: custom home.activationPackage ''"$PROFILE/activate"'';
  noop = base: custom base ":";
}
