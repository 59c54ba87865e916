# A stand-in for a NixOS system: the same layout, built in an instant by /bin/sh.
# The lab's type System documents the arguments.
{
  name,
  buildPlatform,
  platform ? buildPlatform,
  version ? "1",
  kernel ? "6.6",
  initrd ? "1",
  kernelModules ? "1",
  kernelSize ? 0,
  secretsSize ? 0,
  systemd ? "260",
  deviceTree ? "",
  firmware ? "",
  configurationLimit ? 0,
  otherLoader ? false,
  kernelParams ? "loglevel=4",
  fstab ? "/dev/vda / ext4 defaults 0 1\n",
  initInterface ? "systemd 2",
  inhibitors ? { },
  packages ? [ ],
  container ? false,
  broken ? false,
  units ? { },
  preSwitchCheck ? "",
  activate ? "",
  script ? "",
}:
let
  build =
    name: attributes: commands:
    derivation (
      attributes
      // {
        inherit name;
        system = buildPlatform;
        builder = "/bin/sh";
        # Without the exit, bash becomes the last command, and Nix kills one that closes its output before it ends.
        args = [ "-ec" "${commands}\nexit" ];
        PATH = "/lab/sw/bin:/usr/bin:/bin";
      }
    );

  # A store path that holds one file.
  part = name: file: build name { inherit file; } ''mkdir "$out"; echo "$name" >"$out/$file"'';

  when = condition: text: if condition then text else "";

  linux =
    if kernelSize == 0 then
      part "linux-${kernel}" "bzImage"
    else
      build "linux-${kernel}" { } ''mkdir "$out"; head -c ${toString kernelSize}K /dev/zero >"$out/bzImage"'';

  extras =
    when (deviceTree != "") "ln -s ${part "device-tree-${deviceTree}" "board.dtb"} dtbs\n"
    + when (firmware != "") "ln -s ${part "firmware-${firmware}" "card.bin"} firmware\n"
    + when (secretsSize != 0) "echo ${toString secretsSize} >secrets-size\n"
    + when otherLoader ": >other-loader\n";

  boot = {
    kernel = "${linux}/bzImage";
    initrd = "${part "initrd-${initrd}" "initrd"}/initrd";
    modules = part "kernel-modules-${kernelModules}" "modules";
  };

  settings = {
    inherit platform version kernelParams fstab initInterface preSwitchCheck activate;
    inhibitors = builtins.toJSON inhibitors;
    packages = map (package: part package "contents") packages;
  };

  writeUnit = name: ''
    cp ${builtins.toFile "unit" units.${name}} '${name}'
    for folder in $(sed -n 's/^WantedBy=\(.*\)/\1.wants/p; s/^RequiredBy=\(.*\)/\1.requires/p' '${name}'); do
      mkdir -p "$folder"
      ln -s '../${name}' "$folder"
    done
  '';
in
build "nixos-system-${name}-${version}" (settings // (if container then { } else boot)) ''
  ${if broken then ''echo "$name is broken on purpose" >&2; exit 1'' else ""}
  mkdir -p "$out/bin" "$out/etc/systemd/system"
  cd "$out"
  # NixOS's wrapper names its helpers in this way.
  printf "#!/bin/sh\nexport INSTALL_BOOTLOADER='%s'\nexport PRE_SWITCH_CHECK='%s'\nexec /lab/activate %s \"\$@\"\n" \
    "$out/install-systemd-boot.sh" "$out/pre-switch-check" "$out" >bin/switch-to-configuration
  echo "$out/bin/systemd-boot" '"$@"' >install-systemd-boot.sh
  echo 'CONFIGURATION_LIMIT = int("${toString configurationLimit}")' >bin/systemd-boot
  mkdir systemd-${systemd}
  ln -s systemd-${systemd} systemd
  ln -s /lab/sw sw
  if [ -n "$kernel" ]; then
    ln -s "$kernel" kernel
    ln -s "$initrd" initrd
    ln -s "$modules" kernel-modules
    printf %s "$kernelParams" >kernel-params
  fi
  printf %s "$version" >nixos-version
  printf %s "$platform" >system
  printf %s "$fstab" >etc/fstab
  printf %s "$initInterface" >init-interface-version
  printf %s "$inhibitors" >switch-inhibitors
  echo "$packages" >packages
  printf '#!/bin/sh -e\n%s\n' "$preSwitchCheck" >pre-switch-check
  printf '#!/bin/sh\nsystemConfig=%s\n%s\n' "'$out'" "$activate" >activate
  chmod +x activate pre-switch-check bin/switch-to-configuration
  cd etc/systemd/system
  ${builtins.concatStringsSep "" (map writeUnit (builtins.attrNames units))}
  cd "$out"
  ${extras}${script}
''
// {
  system = platform;
}
