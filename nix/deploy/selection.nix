# Which nodes mkDeploy has to evaluate. A rule is { name } or { tag }, and is
# exact: globs, and judging a rule that matches nothing, are the compiler's work.
nodes: naming:
let
  inherit (builtins)
    any
    attrNames
    concatMap
    elem
    filter
    isString
    substring
    ;

  names = attrNames nodes;
  partsOf = name: naming.partsIn name nodes.${name};

  # An option of the wrong type is for the compiler to report.
  stringsIn =
    record: option:
    let
      value = record.deployment.${option} or null;
    in
    filter isString (if builtins.isList value then value else [ value ]);

  # Those of a node and of its profiles.
  strings = name: option: concatMap (part: stringsIn part.record option) (builtins.attrValues (partsOf name));

  # The inverse of the selector's grammar, like graph.Literal.
  literal =
    text:
    let
      last = builtins.stringLength text - 1;
      escape =
        index:
        let
          byte = substring index 1 text;
          isBlank = builtins.match "[[:space:]]" byte != null;
        in
        if index == 0 && byte == "!" then
          "[z-a!]"
        else if
          builtins.match "[*?,[]" byte != null
          || index == 0 && byte == "@"
          || (index == 0 || index == last) && isBlank
        then
          "[${byte}]"
        else
          byte;
    in
    builtins.concatStringsSep "" (builtins.genList escape (last + 1));

  matches =
    name: rule: if rule ? tag then elem rule.tag (strings name "tags") else naming.nodeOf rule.name == name;

  # The names of those of a node's parts that the rules select.
  selectedIn =
    rules: name:
    let
      parts = partsOf name;
      selects =
        part: rule: if rule ? tag then elem rule.tag (stringsIn part.record "tags") else elem rule.name part.keys;
    in
    filter (part: rules == null || any (selects parts.${part}) rules) (attrNames parts);

  hookPlaces =
    name:
    let
      listsIn = hooks: filter builtins.isList (builtins.attrValues (if builtins.isAttrs hooks then hooks else { }));
      hooksOf = part: builtins.concatLists (listsIn part.record.deployment.hooks or null);
    in
    map (hook: hook.on or null) (concatMap hooksOf (builtins.attrValues (partsOf name)));

  isReadable = name: (builtins.tryEval (builtins.deepSeq nodes.${name} null)).success;

  # The node and those that may lie on its route, hold its paths or run its hooks. Only the compiler
  # reads ssh's options, so any node that they mention is taken, unless it throws.
  aroundOne =
    name:
    let
      mentions = other: word: builtins.replaceStrings [ other ] [ "" ] word != word;
      hops =
        from:
        filter (
          other:
          elem other (strings from "jumpHost")
          || other == nodes.${from}.deployment.copyVia.node or null
          || elem other (hookPlaces from)
          ||
            any (mentions other) (strings from "jumpHost" ++ strings from "sshOptions")
            && isReadable other
        ) names;
    in
    map (item: item.key) (
      builtins.genericClosure {
        startSet = [ { key = name; } ];
        operator = item: map (key: { inherit key; }) (hops item.key);
      }
    );
in
{
  tags = concatMap (name: strings name "tags") names;

  parse =
    on:
    let
      trim = word: toString (builtins.match "[[:space:]]*(.*[^[:space:]])?[[:space:]]*" word);
      words = if isString on then map trim (filter isString (builtins.split "," on)) else on;
      rule =
        word:
        if !nodes ? ${word} && substring 0 1 word == "@" then
          { tag = substring 1 (builtins.stringLength word) word; }
        else
          { name = word; };
    in
    if builtins.isList words && builtins.all isString words then
      map rule words
    else
      throw ''mkDeploy: `on` must be a list of names and @tags, such as [ "@routers" "web-1" ]'';

  select =
    wholeHive: rules:
    let
      # As with --no-whole-hive, for one plain name only what that node needs may be read.
      one = if rules != null && builtins.length rules == 1 then (builtins.head rules).name or "" else "";
      needed = aroundOne one;
      # Whom a limit counts is known only from every node's tags.
      hasLimits = name: nodes.${name}.deployment.maxUnavailable or { } != { };
      # Which profiles there are is known only from the nodes that have them.
      needsAll = name: hasLimits name || any naming.mayNamePart (strings name "dependsOn");
      isNarrow = !wholeHive && nodes ? ${one} && literal one == one && !any needsAll needed;

      # The compiler refuses a node with stray options, in better words than its
      # system would, and leaves out one that has no targetHost.
      hasSystem =
        name: nodes.${name}.strays == [ ] && nodes.${name}.deployment.targetHost or null != null;
      selected = concatMap (selectedIn rules) (
        filter (name: (rules == null || any (matches name) rules) && hasSystem name) names
      );

      # When names alone select, the compiler does without a neighbour that throws.
      byNames = rules != null && !any (rule: rule ? tag) rules;
      isWanted = name: !byNames || any (matches name) rules || isReadable name;
    in
    {
      inherit selected;
      read = builtins.listToAttrs (
        map (name: {
          inherit name;
          value = nodes.${name};
        }) (if isNarrow then needed else filter isWanted names)
      );
      selector = builtins.concatStringsSep "," (
        map (rule: if rule ? tag then "@${literal rule.tag}" else literal rule.name) rules
      );
    };
}
