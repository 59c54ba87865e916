# `deployment.systemType` stands apart from added.nix, since a Colmena that is patched for Macs declares it too.
{ lib, ... }:
{
  key = "waggle:system-type";

  options.deployment.systemType = lib.mkOption (import ./added-options.nix lib).systemType;
}
