# Before you deploy, give each node its own disks and boot loader, as in its
# hardware-configuration.nix, and put your key in. NixOS refuses to build a
# system that nobody can log in to, so this one does not build until you do.
{ name, ... }:
{
  networking.hostName = name;

  boot.loader.systemd-boot.enable = true;
  fileSystems."/" = {
    device = "/dev/disk/by-label/nixos";
    fsType = "ext4";
  };

  services.openssh.enable = true;
  users.mutableUsers = false;
  users.users.root.openssh.authorizedKeys.keys = [ ];

  system.stateVersion = "25.11";
}
