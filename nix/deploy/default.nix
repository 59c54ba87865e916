# mkDeploy: a hive's deploy script as a derivation. Nix writes the same records
# that the command line reads, and the compiler is the builder, so there is no
# import from derivation and no need for a shell or nixpkgs.
packages:
{
  system,
  hive,
  # Exact names and @tags, as a list or with commas. Null is every node.
  on ? null,
  goal ? null,
  # true, false or "if-needed"
  reboot ? false,
  parallel ? null,
  # False is --no-whole-hive: for one name, the other nodes are not read.
  wholeHive ? true,
  # A store path that holds bin/waggle.
  compiler ? packages.${system}.default,
  # The folder that the script's --hive-dir stands for.
  hiveDir ? null,
  # A nixpkgs for the deployer. With it, the script takes ssh and its utilities from there.
  pkgs ? null,
}@arguments:
let
  inherit (builtins)
    attrNames
    attrValues
    concatMap
    concatStringsSep
    ;

  genAttrs =
    names: f:
    builtins.listToAttrs (
      map (name: {
        inherit name;
        value = f name;
      }) names
    );

  records = import ../eval/records.nix (import ../eval/hive.nix { inherit hive; });
  inherit (records.outline) names;
  nodes = genAttrs names records.node;

  selection = import ./selection.nix nodes records.naming;
  origin = import ./origin.nix {
    inherit hiveDir;
    caller = (builtins.unsafeGetAttrPos "hive" arguments).file or null;
  };

  # A store path in quotes has no context, and would not reach the build.
  compilerPath =
    if builtins.isString compiler && !builtins.hasContext compiler then
      builtins.appendContext compiler { ${compiler}.path = true; }
    else
      "${compiler}";

  rebootFlags =
    if reboot == false then
      [ ]
    else if reboot == true then
      [ "--reboot" ]
    else if reboot == "if-needed" then
      [ "--reboot-if-needed" ]
    else
      throw ''mkDeploy: reboot must be true, false or "if-needed"'';

  toolPath = pkgs.lib.makeBinPath (import ../tools.nix pkgs);

  # A flake's source has another path with each commit, and under lazy trees with each
  # evaluation. The compiler only cuts it out of the options, so it gets a fixed one.
  root =
    if dirOf origin.root == builtins.storeDir then
      "${builtins.storeDir}/00000000000000000000000000000000-hive"
    else
      origin.root;

  # Text whose context is what the deployer needs for this node. The script
  # names all of it, which is how Nix comes to keep it in the closure.
  inputsOf =
    sources: system:
    let
      inherit (system) path derivation tools;
      onTarget = system.node.deployment.buildOnTarget or false == true && derivation != null;
    in
    [ (if onTarget then builtins.unsafeDiscardOutputDependency derivation else path) ]
    ++ concatMap (needsOf sources) tools;

  needsOf =
    sources: tool:
    attrValues (builtins.intersectAttrs tool.context sources)
    ++ [ (builtins.appendContext "" (removeAttrs tool.context ([ origin.root ] ++ attrNames sources))) ];

  deployOf =
    rules:
    let
      inherit (selection.select wholeHive rules) selected read selector;
      systems = genAttrs selected records.system;
      text = builtins.toJSON {
        version = 2;
        inherit (origin) root subfolder;
        inherit (records) outline;
        nodes = read;
        systems = genAttrs selected (name: removeAttrs systems.${name} [ "node" ]);
      };
      sources = import ../eval/sources.nix origin.root text;
      renamed = sources // (if root == origin.root then { } else { ${origin.root} = root; });
      # Without its context the file keeps neither keys nor the hive's source.
      evaluated = builtins.toFile "hive.json" (
        builtins.unsafeDiscardStringContext (builtins.replaceStrings (attrNames renamed) (attrValues renamed) text)
      );
    in
    derivation {
      name = "deploy";
      inherit system;
      builder = "${compilerPath}/bin/waggle";
      args = [
        "compile"
      ]
      ++ (if goal == null then [ ] else [ goal ])
      ++ [
        "--evaluated"
        evaluated
      ]
      ++ (if rules == null then [ ] else [ "--on=${selector}" ])
      ++ rebootFlags
      ++ (if wholeHive then [ ] else [ "--no-whole-hive" ])
      ++ (if parallel == null then [ ] else [ "--parallel=${toString parallel}" ])
      ++ (if pkgs == null then [ ] else [ "--tool-path=${toolPath}" ])
      ++ [ "--derivation" ];

      inputs = concatStringsSep "\n" (
        concatMap (inputsOf sources) (attrValues systems)
        ++ concatMap (node: concatMap (needsOf sources) node.sshTools) (attrValues read)
      );
      # A large hive's would not fit in the environment.
      passAsFile = [ "inputs" ];
      preferLocalBuild = true;
      allowSubstitutes = false;
    };

  # Lazy in the derivation, so that `deploy.nodes.NAME` evaluates no other system.
  packageOf =
    rules:
    let
      deploy = deployOf rules;
    in
    {
      type = "derivation";
      name = "deploy";
      inherit system;
      inherit (deploy) drvPath outPath out;
      outputName = "out";
      outputs = [ "out" ];
      meta.mainProgram = "deploy";
    };
in
packageOf (if on == null then null else selection.parse on)
// {
  nodes = genAttrs names (name: packageOf [ { inherit name; } ]);
  tags = genAttrs selection.tags (tag: packageOf [ { inherit tag; } ]);
}
