# A hive as its author wrote it, in the shape that hive.nix describes.
{
  value,
  withoutChecks,
  darwinConfigurations,
}:
let
  inherit (builtins) attrNames filter isList;

  isEvaluated = node: node ? extendModules;
  isNode =
    node:
    isEvaluated node
    || node ? config.system.build.toplevel
    || node ? config.deployment.profiles
    || node ? activationPackage;

  # mkDeploy is not told that it was given nixosConfigurations, where these
  # names are free for systems to use.
  reserved =
    filter (name: value ? ${name} && !isNode value.${name}) [
      "meta"
      "network"
    ]
    ++ (if value ? defaults && !isEvaluated value.defaults then [ "defaults" ] else [ ]);
  isReserved = name: builtins.elem name reserved;
  hasMacs = givenMeta.nix-darwin or null != null;
  kindDefaults = if hasMacs then builtins.intersectAttrs { darwinDefaults = null; nixosDefaults = null; } value else { };
  members = removeAttrs value (reserved ++ attrNames kindDefaults);

  givenMeta =
    if isReserved "meta" && isReserved "network" then
      throw "the hive has both `meta` and `network`, which are two names for one thing\nhint: move everything into `meta`"
    else if isReserved "meta" then
      value.meta
    else if isReserved "network" then
      value.network
    else
      { };

  meta = import ./meta.nix {
    given = givenMeta;
    inherit (hivePkgs) lib;
  };

  toPkgs = import ./nixpkgs.nix;
  hivePkgs = toPkgs "meta.nixpkgs" (givenMeta.nixpkgs or null);
  hiveNixos = import ./nixos.nix hivePkgs;
  nodePkgs = builtins.mapAttrs (name: toPkgs "meta.nodeNixpkgs.${name}") meta.nodeNixpkgs;
  nodeNixos = builtins.mapAttrs (_: import ./nixos.nix) nodePkgs;

  evaluatorFor =
    name: arguments:
    let
      withDefaults = kind: arguments (if kindDefaults ? ${kind} then [ kindDefaults.${kind} ] else [ ]);
      darwin = import ./darwin.nix {
        inherit (givenMeta) nix-darwin;
        pkgs = nodePkgs.${name} or hivePkgs;
      };
    in
    if hasMacs && (darwin.isMac (arguments [ ]) || darwinConfigurations ? ${name}) then
      darwin.evaluate (withDefaults "darwinDefaults")
    else
      (nodeNixos.${name} or hiveNixos) (withDefaults "nixosDefaults");

  # A set with `config.system.build.toplevel` is also a valid module. It is
  # taken as one wherever the hive says anything about modules.
  hasModules = isReserved "defaults" || givenMeta ? nixpkgs || givenMeta ? nodeNixpkgs;
  isModule = name: !(if hasModules then isEvaluated else isNode) members.${name};

  evaluate = extra: name: import ./yielding.nix (evaluateWith name) extra;
  evaluateWith =
    name: extra:
    evaluatorFor name (ofKind: {
      # The order of modules is the order of merged lists, and so decides the
      # derivation: it has to be Colmena's.
      modules =
        (if isReserved "defaults" then [ value.defaults ] else [ ])
        ++ ofKind
        ++ extra
        ++ (if isList members.${name} then members.${name} else [ members.${name} ]);
      specialArgs = {
        inherit name nodes;
      }
      // meta.specialArgs
      // meta.nodeSpecialArgs.${name} or { };
      location = (builtins.unsafeGetAttrPos name value).file or "the hive's node ${name}";
    });

  nodes = builtins.mapAttrs (
    name: member: if isModule name then evaluate [ ./unchecked.nix ] name else member
  ) members;
in
{
  inherit meta;
  names = attrNames members;
  # Not kept in a set, so that Nix can free each system before the next.
  node = name: if isModule name then evaluate [ ] name else members.${name};
  unchecked = name: if isModule name then nodes.${name} else withoutChecks members.${name};
  introspect =
    f:
    f {
      inherit nodes;
      pkgs = hivePkgs;
      inherit (hivePkgs) lib;
    };
}
