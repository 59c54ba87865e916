# A stand-in for an entry of darwinConfigurations. The lab's type Darwin documents the arguments.
{
  name,
  buildPlatform,
  platform,
  version ? "1",
  activateUser ? false,
  activate ? "",
  script ? "",
  config ? { },
}:
let
  build = import ./build.nix { inherit buildPlatform platform; };

  # Like the real one, it has Nix but none of GNU's utilities.
  sw = build "system-path" { } ''
    mkdir -p "$out/bin"
    ln -s /lab/sw/bin/nix /lab/sw/bin/nix-* "$out/bin"
  '';

  etc = build "etc" { node = name; } ''mkdir -p "$out/etc"; echo "$node" >"$out/etc/node"'';

  userScript =
    if activateUser then
      ''printf '#!/bin/sh\nexec /lab/activate-darwin-user %s\n' "$out"''
    else
      ''printf '#!/bin/sh\n# nix-darwin: deprecated\nexec /lab/sw/bin/lab-note deprecated activate-user\n' '';

  toplevel = build "darwin-system-${version}" { inherit platform version activate sw etc; } ''
    mkdir "$out"
    cd "$out"
    printf '#!/bin/sh\nsystemConfig=%s\nexec /lab/activate-darwin "$systemConfig"\n' "$out" >activate
    ${userScript} >activate-user
    chmod +x activate activate-user
    ln -s "$sw" sw
    ln -s "$etc/etc" etc
    printf %s "$out" >systemConfig
    printf %s "$platform" >system
    printf %s "$version" >darwin-version
    printf %s "$activate" >lab-script
    ${script}
  '';
in
{
  system = toplevel;
  options.launchd = { };
  config = config // {
    system = config.system or { } // {
      build = { inherit toplevel; };
    };
  };
}
