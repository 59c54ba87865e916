# A stand-in for nixpkgs: its `lib`, which nixtest puts beside this file, and
# just enough of a package set and of NixOS to evaluate and build a hive.
{
  system ? builtins.currentSystem,
  overlays ? [ ],
  config ? { },
}:
let
  lib = import ./lib;
  base = _: {
    _type = "pkgs";
    inherit lib overlays config;
    path = ./.;
    stdenv.hostPlatform = { inherit system; };
    inotify-tools = "/stand-in/inotify-tools";
    flavour = "plain";
  };
in
lib.fix (lib.extends (lib.composeManyExtensions overlays) base)
