# All of `deployment.*`, for systems that Colmena does not evaluate.
#
# Each module here has a key, because a hive may import it from Waggle's flake
# while the binary adds its own copy.
{
  key = "waggle:default";
  imports = [
    ./shared.nix
    ./added.nix
    ./system-type.nix
    ./key-services.nix
  ];
}
