# A stand-in for an entry of homeConfigurations. The lab's type Home documents the arguments.
{
  username,
  homeDirectory,
  buildPlatform,
  platform ? buildPlatform,
  version ? "1",
  old ? false,
  files ? { },
  activate ? "",
  script ? "",
  config ? { },
}:
let
  build = import ./build.nix { inherit buildPlatform platform; };

  quote = text: "'${builtins.replaceStrings [ "'" ] [ "'\\''" ] text}'";

  allFiles = files // {
    ".home-version" = version;
  };

  writeFile = name: ''
    mkdir -p "$out"/${quote (dirOf name)}
    printf %s ${quote allFiles.${name}} >"$out"/${quote name}
  '';

  homeFiles = build "home-manager-files" { } (builtins.concatStringsSep "" (map writeFile (builtins.attrNames allFiles)));

  owner = "${quote username} ${quote homeDirectory}";

  activationPackage = build "home-manager-generation" { inherit version activate homeFiles owner; } ''
    mkdir -p "$out/bin"
    cd "$out"
    printf '#!/bin/sh\nexec /lab/activate-home %s %s "$@"\n' "$out" "$owner" >activate
    chmod +x activate
    ln -s "$out/activate" bin/home-manager-generation
    ln -s "$homeFiles" home-files
    echo "$version" >hm-version
    ${if old then "" else "echo 1 >gen-version"}
    printf %s "$activate" >lab-script
    ${script}
  '';
in
{
  inherit activationPackage;
  config = config // {
    home = config.home or { } // {
      inherit username homeDirectory activationPackage;
    };
  };
}
