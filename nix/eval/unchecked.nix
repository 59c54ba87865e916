# Turns off the search for undeclared options, which takes most of the time of
# reading one option from NixOS. strays.nix makes up for it under `deployment`.
{ lib, ... }:
{
  _module.check = lib.mkOverride 0 false;
  # A system may have been given a `lib` of the user's own.
  _module.args.waggleLib = lib;
}
