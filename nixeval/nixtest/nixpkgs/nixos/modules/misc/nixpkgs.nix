{
  lib,
  config,
  options,
  ...
}:
let
  inherit (lib) mkOption types;
in
{
  options.nixpkgs = {
    system = mkOption { type = types.str; };
    hostPlatform = mkOption { type = types.str; };
    buildPlatform = mkOption {
      type = types.str;
      default = config.nixpkgs.hostPlatform;
    };
    overlays = mkOption {
      type = types.listOf types.raw;
      default = [ ];
    };
    config = mkOption {
      type = types.attrs;
      default = { };
    };
  };

  config._module.args.pkgs = lib.mkOverride 100 (
    import ../../.. {
      inherit (config.nixpkgs) overlays config;
      system =
        config.nixpkgs.${if options.nixpkgs.hostPlatform.isDefined then "hostPlatform" else "system"};
    }
  );
}
