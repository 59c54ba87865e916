# A stand-in for a package that a profile holds. The lab's type Package documents the arguments.
{
  name,
  buildPlatform,
  platform ? buildPlatform,
  version ? "1",
  activate ? "",
  script ? "",
}:
import ./build.nix { inherit buildPlatform platform; } "${name}-${version}" { inherit version activate; } ''
  mkdir -p "$out/bin"
  cd "$out"
  printf '#!/bin/sh\nexec /lab/start-package %s\n' "$out" >bin/start
  chmod +x bin/start
  printf %s "$version" >version
  printf %s "$activate" >lab-script
  ${script}
''
