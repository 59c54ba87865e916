# The options that Colmena lacks. They are only declared, so importing this
# module changes no system.
{ lib, ... }:
{
  key = "waggle:added";

  options.deployment = builtins.mapAttrs (_: lib.mkOption) (
    removeAttrs (import ./added-options.nix lib) [ "systemType" ]
  );
}
