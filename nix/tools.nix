# The packages that hold the programs which a deploy script runs. Nix is not among
# them: the deployer's own is the one that fits its store and daemon.
pkgs: [
  pkgs.coreutils
  pkgs.findutils
  pkgs.gawk
  pkgs.gnugrep
  pkgs.gnused
  pkgs.openssh
  pkgs.zstd
]
