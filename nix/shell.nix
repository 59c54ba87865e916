# The tools for building, linting and testing. Nix itself is the user's own.
pkgs:
pkgs.mkShellNoCC {
  packages = [
    pkgs.dash
    pkgs.git
    pkgs.gnumake
    pkgs.go
    pkgs.golangci-lint
    pkgs.mksh
    pkgs.nixfmt
    pkgs.openssh
    pkgs.shellcheck
  ];
  WAGGLE_TEST_NIXPKGS = toString pkgs.path;
}
