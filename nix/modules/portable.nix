# All of `deployment.*` for nix-darwin and home-manager, which have no units for keys.
{
  key = "waggle:portable";
  imports = [
    ./shared.nix
    ./added.nix
    ./system-type.nix
  ];
}
