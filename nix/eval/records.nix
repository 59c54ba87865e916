# What Go is told about a hive, as values fit for JSON. Types are not judged
# here: a value that JSON cannot hold, or must not, becomes { __type = ...; },
# and a name that is no option keeps its place with null, for Go to report.
hive:
let
  inherit (builtins)
    concatMap
    filter
    intersectAttrs
    isAttrs
    isList
    isString
    mapAttrs
    typeOf
    ;

  defaults = import ../defaults.nix;

  opaque = value: if value == null then null else { __type = typeOf value; };

  # toJSON would copy a path to the store, and a path may be a key's.
  plain =
    value:
    if builtins.isPath value || value ? outPath then
      toString value
    else if isList value then
      map plain value
    else if isString value || builtins.isInt value || builtins.isBool value then
      value
    else
      opaque value;

  # Only the values of known options are read: a misspelt one may hold a secret.
  # `declared` says that a module system has checked the names, among which may
  # be options of the user's own.
  readSet =
    declared: known: readers: given:
    if isAttrs given then
      mapAttrs (name: value: if known ? ${name} then (readers.${name} or plain) value else null) (
        known // (if declared then intersectAttrs known given else given)
      )
    else
      opaque given;

  readValues = read: given: if isAttrs given then mapAttrs read given else opaque given;
  readItems = read: given: if isList given then map read given else opaque given;

  readKey =
    declared: name: key:
    let
      # Wrong types here are Go's to report, so they must not break `path`.
      usable = field: if isString (plain key.${field} or null) then key.${field} else known.${field};
      known = defaults.key name {
        name = usable "name";
        destDir = usable "destDir";
      };
    in
    readSet declared known { text = opaque; } key;

  readDeployment =
    name: declared:
    let
      set = readSet declared;
      plainValues = readValues (_: plain);
      hooks = readItems (set (defaults.hook // { command = null; }) { });
    in
    set (defaults.shared name // defaults.added) {
      keys = readValues (readKey declared);
      healthChecks = set defaults.healthChecks {
        cmd = readItems (set (defaults.check // { cmd = null; }) { });
        http = readItems (set (defaults.check // defaults.httpCheck) { headers = plainValues; });
      };
      hooks = set defaults.hooks (mapAttrs (_: _: hooks) defaults.hooks);
      maxUnavailable = plainValues;
      copyVia = set defaults.copyVia { };
      rollback = set defaults.rollback { };
      # Checks and hooks are read with the profile's own record, and `path` with its system.
      profiles = readValues (
        _:
        set (defaults.profile // { path = null; }) {
          path = _: null;
          healthChecks = _: null;
          hooks = _: null;
        }
      );
    };

  isModular = node: node ? extendModules && node ? options;
  declaresEach = node: isModular node && !node.options.deployment or { } ? _type;

  # A reading is a node, the deployment options given for it, and their undeclared names.
  readingOf = node: strays: {
    inherit node strays;
    given = node.config.deployment or { };
  };

  # The cheapest reading of a node's own options.
  unchecked =
    name:
    let
      node = hive.node name;
      unchecked = hive.unchecked name;
      canProbe =
        isModular node
        && !unchecked ? options.launchd
        && unchecked ? _module.specialArgs
        && unchecked._module.args ? baseModules
        && declaresEach unchecked;
    in
    if canProbe then
      readingOf unchecked (import ./strays.nix unchecked)
    else if node ? config || hive ? deployment then
      readingOf node [ ]
    else
      throw "this is not a node: it has no `config.system.build.toplevel`";

  # The module system refuses stray names itself, unless it was told not to.
  checked =
    name: node:
    (if node._module.check or true then readingOf node [ ] else unchecked name)
    // (if hive ? deployment then { given = hive.deployment name; } else { });

  # What a colmenaHive exports has to be read with the checks on. If that fails, the
  # other reading may have better words for why.
  quick =
    name:
    let
      reading = checked name (hive.node name);
    in
    if hive ? deployment && ((builtins.tryEval reading.given).success || (unchecked name).strays == [ ]) then
      reading
    else
      unchecked name;

  # Those of Waggle's options that the node declares in a module of its own.
  ownOptions =
    node:
    let
      isWaggles = file: builtins.match ".*/modules/(added|system-type)\\.nix" (toString file) != null;
      declared = intersectAttrs defaults.added node.options.deployment or { };
    in
    if declaresEach node then
      filter (name: !builtins.any isWaggles declared.${name}.declarations or [ ]) (
        builtins.attrNames declared
      )
    else
      [ ];

  nameSet = builtins.groupBy (name: name) hive.names;
  naming = import ./naming.nix (name: nameSet ? ${name});

  # A node's record, and its parts, each with the options and the record that it has.
  describe =
    name:
    {
      node,
      given,
      strays,
    }:
    let
      options = node.options.deployment or { };
      own = ownOptions node;
      # 1500 is the priority of a default.
      isUnset = option: !given ? ${option} || options.${option}.highestPrio or 0 == 1500;
      # See `name` in modules/shared.nix.
      guessedHost = !hive ? deployment && isUnset "targetHost" && !node ? _module.specialArgs.name;
      unset =
        # An option of the hive's own that is called `profiles` may mean anything.
        filter (option: option == "profiles" || !options.${option}.isDefined or true) own
        ++ (if guessedHost && options ? targetHost then [ "targetHost" ] else [ ]);
      usable = if unset == [ ] then given else removeAttrs given unset;
      blank = readDeployment name true { };
      # Each with the default that takes its place, should Go have no use for its value.
      ownWithDefaults = map (option: {
        inherit option;
        default = blank.${option};
      }) own;

      recordOf = given: rec {
        inherit strays;
        deployment = readDeployment name (declaresEach node || hive ? deployment) given;
        modular = isModular node || hive ? toplevel || hive ? parts;
        declaresShared = options ? targetHost;
        own = ownWithDefaults;
        sshTools = toolsIn (loginWords deployment);
      };

      found =
        if hive ? parts then
          hive.parts name
        else if isAttrs usable then
          import ./parts.nix {
            inherit name node isUnset;
            given = usable;
          }
        else
          [ ];
      withRecord =
        part:
        part
        // rec {
          given = usable // part.options;
          record = recordOf given // {
            part = part.identity;
            target = mapAttrs (_: plain) part.target;
          };
        };
      parts = builtins.listToAttrs (
        map (part: {
          inherit (part) name;
          value = withRecord part;
        }) (naming.name name usable found)
      );
    in
    {
      inherit parts;
      record =
        if found == [ ] then
          recordOf usable
        else
          parts.${name}.record
          // {
            extras = mapAttrs (_: part: part.record) (removeAttrs parts [ name ]);
            unknown = if hive ? unknown then hive.unknown name else [ ];
          };
    };

  items = list: if isList list then list else [ ];
  wordsIn = field: concatMap (set: items set.${field} or null);

  # The words that are needed to get onto a node at all.
  loginWords = deployment: wordsIn "sshOptions" [ deployment ] ++ wordsIn "sudoPasswordCommand" [ deployment ];

  # The words that name store paths, each with what it needs built.
  toolsIn =
    words:
    map (text: {
      inherit text;
      context = builtins.getContext text;
    }) (filter (word: isString word && builtins.hasContext word) words);

  # The words of a node's options that name something to run or open. `keyFile`
  # is left out, since a key's source enters no closure.
  toolWords =
    deployment:
    let
      values = set: if isAttrs set then builtins.attrValues set else [ ];
    in
    loginWords deployment
    ++ wordsIn "keyCommand" (values deployment.keys or null)
    ++ wordsIn "cmd" (items deployment.healthChecks.cmd or null)
    ++ wordsIn "command" (concatMap items (values deployment.hooks or null));
in
rec {
  outline = {
    inherit (hive) names;
    meta = readSet false defaults.meta {
      # Reading it would load nixpkgs; nixpkgs.nix judges it when it is used.
      nixpkgs = _: null;
      nodeNixpkgs = opaque;
      nix-darwin = _: null;
      specialArgs = opaque;
      nodeSpecialArgs = opaque;
    } hive.meta;
  };

  inherit naming;

  node = name: (describe name (quick name)).record;

  system =
    name:
    let
      owner = naming.nodeOf name;
      node = hive.node owner;
      # A node's checks would force its system, which a profile beside it does not need.
      described = describe owner (if owner == name then checked name node else quick owner);
      part = described.parts.${name} or { path = null; };
      options = if owner == name then described.record else part.record;
      toplevel =
        if part.path != null then
          part.path
        else if hive ? toplevel then
          hive.toplevel name
        else if part.target.kind or null == "darwin" && isModular node && !node ? options.launchd then
          throw "deployment.systemType is \"darwin\", but the node was evaluated as NixOS\nhint: set meta.nix-darwin to the nix-darwin flake"
        else
          node.config.system.build.toplevel
            or (throw "this is not a node: it has no `config.system.build.toplevel`");
    in
    {
      # The node's own record comes at no cost here, and saves evaluating it again.
      node = options;
      path = "${toplevel}";
      derivation = toplevel.drvPath or null;
      # A cross-compiled system's `system` is that of its builder.
      platform =
        toplevel.stdenv.hostPlatform.system
          or (if part.path == null then node else { }).pkgs.stdenv.hostPlatform.system or toplevel.system
            or null;
      tools = toolsIn (toolWords options.deployment ++ [ options.target.activate or null ]);
    };

  # A node without a host is left out of a deploy, so its system is not wanted.
  hostedSystem =
    name:
    let
      record = system name;
    in
    if record.node.deployment.targetHost or null == null then { } else record;

  keyTexts =
    name:
    let
      owner = naming.nodeOf name;
      reading = quick owner;
      keys = ((describe owner reading).parts.${name} or reading).given.keys or { };
      withoutText = filter (key: keys.${key}.text or null == null) (builtins.attrNames keys);
    in
    mapAttrs (_: key: key.text) (removeAttrs keys withoutText);
}
