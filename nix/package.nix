{
  lib,
  stdenv,
  buildGoModule,
  installShellFiles,
  coreutils,
  findutils,
  gawk,
  gnugrep,
  gnused,
  openssh,
  zstd,
}:
let
  # Scripts name the same one: see codegen/header.go.
  version = "0.1.0";

  tools = import ./tools.nix {
    inherit
      coreutils
      findutils
      gawk
      gnugrep
      gnused
      openssh
      zstd
      ;
  };
in
buildGoModule {
  pname = "waggle";
  inherit version;

  # Go's test files stay in: their imports are part of what is vendored.
  src = lib.fileset.toSource {
    root = ../.;
    fileset = lib.fileset.difference ../. (
      lib.fileset.unions [
        (lib.fileset.fileFilter (file: file.hasExt "md") ../.)
        (lib.fileset.maybeMissing ../examples)
        ../flake.lock
        ../flake.nix
      ]
    );
  };

  # Rewritten by: go test ./nix -run TestVendorHash -update
  vendorHash = "sha256-sEPV+MUz7rjn9pfIzEWHwgfchItYOYykCWb06bJ1yqc=";

  subPackages = [ "cmd/waggle" ];
  env.CGO_ENABLED = 0;
  ldflags = [
    "-s"
    "-X main.version=${version}"
    "-X waggle/cmd/waggle/internal/session.toolPath=${lib.makeBinPath tools}"
  ];

  nativeBuildInputs = [ installShellFiles ];
  postInstall = ''
    installShellCompletion \
      --bash cmd/waggle/completions/waggle.bash \
      --zsh cmd/waggle/completions/_waggle \
      --fish cmd/waggle/completions/waggle.fish
  ''
  # The binary writes its own man page, which a cross-compiled one cannot do here.
  + lib.optionalString (stdenv.buildPlatform.canExecute stdenv.hostPlatform) ''
    "$out/bin/waggle" man >waggle.1
    installManPage waggle.1
  '';

  # The tests need stores and namespaces of their own, which a build is denied.
  doCheck = false;

  meta = {
    description = "Compiles a NixOS fleet into one script that deploys it in dependency order";
    license = lib.licenses.mit;
    mainProgram = "waggle";
    platforms = lib.platforms.linux ++ lib.platforms.darwin;
  };
}
