# What Go is told about a hive, as values fit for JSON. Types are not judged
# here: a value that JSON cannot hold, or must not, becomes { __type = ...; },
# and a name that is no option keeps its place with null, for Go to report.
hive:
let
  inherit (builtins)
    concatMap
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
      rollback = set defaults.rollback { };
    };

  isModular = node: node ? extendModules && node ? options;
  declaresEach = node: isModular node && !node.options.deployment or { } ? _type;

  # The node from which `deployment` is cheapest to read, and its undeclared names.
  quick =
    name:
    let
      node = hive.node name;
      unchecked = hive.unchecked name;
      canProbe =
        isModular node
        && unchecked ? _module.specialArgs
        && unchecked._module.args ? baseModules
        && declaresEach unchecked;
    in
    if !node ? config then
      throw "this is not a node: it has no `config.system.build.toplevel`"
    else if canProbe then
      {
        node = unchecked;
        strays = import ./strays.nix unchecked;
      }
    else
      {
        inherit node;
        strays = [ ];
      };

  deploymentOf =
    name: node:
    let
      host = node.options.deployment.targetHost or { };
      # See `name` in modules/shared.nix. 1500 is the priority of a default.
      guessedHost = host.highestPrio or 0 == 1500 && !node ? _module.specialArgs.name;
      given = node.config.deployment or { };
    in
    readDeployment name (declaresEach node) (
      if guessedHost then removeAttrs given [ "targetHost" ] else given
    );

  nodeRecord =
    name:
    { node, strays }:
    {
      deployment = deploymentOf name node;
      modular = isModular node;
      declaresShared = node ? options.deployment.targetHost;
      inherit strays;
    };

  # The words of a node's options that name something to run or open. `keyFile`
  # is left out, since a key's source enters no closure.
  toolWords =
    deployment:
    let
      items = list: if isList list then list else [ ];
      values = set: if isAttrs set then builtins.attrValues set else [ ];
      wordsIn = field: concatMap (set: items set.${field} or null);
    in
    builtins.filter (word: isString word && builtins.hasContext word) (
      wordsIn "sshOptions" [ deployment ]
      ++ wordsIn "keyCommand" (values deployment.keys or null)
      ++ wordsIn "cmd" (items deployment.healthChecks.cmd or null)
      ++ wordsIn "command" (concatMap items (values deployment.hooks or null))
    );
in
rec {
  outline = {
    inherit (hive) names;
    meta = readSet false defaults.meta {
      # Reading it would load nixpkgs; nixpkgs.nix judges it when it is used.
      nixpkgs = _: null;
      nodeNixpkgs = opaque;
      specialArgs = opaque;
      nodeSpecialArgs = opaque;
    } hive.meta;
  };

  node = name: nodeRecord name (quick name);

  system =
    name:
    let
      node = hive.node name;
      toplevel =
        node.config.system.build.toplevel
          or (throw "this is not a node: it has no `config.system.build.toplevel`");
      # The module system refuses stray names itself, unless it was told not to.
      options = nodeRecord name (
        if node._module.check or true then
          {
            inherit node;
            strays = [ ];
          }
        else
          quick name
      );
    in
    {
      # The node's own record comes at no cost here, and saves evaluating it again.
      node = options;
      path = "${toplevel}";
      derivation = toplevel.drvPath or null;
      # A cross-compiled system's `system` is that of its builder.
      platform =
        toplevel.stdenv.hostPlatform.system or node.pkgs.stdenv.hostPlatform.system or toplevel.system
          or null;
      tools = map (text: {
        inherit text;
        context = builtins.getContext text;
      }) (toolWords options.deployment);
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
      keys = (quick name).node.config.deployment.keys or { };
      withoutText = builtins.filter (key: keys.${key}.text or null == null) (builtins.attrNames keys);
    in
    mapAttrs (_: key: key.text) (removeAttrs keys withoutText);
}
