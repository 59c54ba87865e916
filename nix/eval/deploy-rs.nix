# The `deploy` output of a flake for deploy-rs, in the shape that hive.nix describes.
deploy:
let
  inherit (builtins)
    attrNames
    concatMap
    elem
    filter
    intersectAttrs
    isList
    ;

  defaults = import ../defaults.nix;

  settings = {
    sshUser = null;
    user = null;
    sshOpts = [ ];
    sudo = "sudo -u";
    interactiveSudo = false;
    fastConnection = false;
    remoteBuild = false;
    autoRollback = true;
    magicRollback = true;
    confirmTimeout = 30;
    activationTimeout = null;
    # Waggle keeps no file there.
    tempPath = null;
  };

  waggles = removeAttrs (defaults.shared null // defaults.added) [
    "profiles"
    "systemType"
    "activationTimeout"
  ];

  strays =
    place: own: level:
    let
      known = own ++ attrNames settings ++ attrNames waggles;
    in
    map (name: { inherit place name known; }) (attrNames (removeAttrs level known));

  nameOf = path: path.name or (builtins.substring 33 (-1) (baseNameOf (toString path)));

  partOf =
    name: profile:
    let
      node = deploy.nodes.${name};
      own =
        node.profiles.${profile}
          or (throw "profilesOrder names ${builtins.toJSON profile}, which is not among the node's profiles");
      path = own.path or (throw "profiles.${profile} has no path");

      # From the outside in. To deploy-rs, null is the same as no value.
      levels = map (level: removeAttrs level (filter (key: settings ? ${key} && level.${key} == null) (attrNames level))) [
        deploy
        node
        own
      ];
      innermost = known: builtins.foldl' (outer: level: outer // intersectAttrs known level) { } levels;
      joined =
        key:
        let
          lists = map (at: (builtins.elemAt levels at).${key} or [ ]) [
            2
            1
            0
          ];
        in
        # Go reports a value that is no list.
        builtins.head (filter (list: !isList list) lists ++ [ (builtins.concatLists lists) ]);
      s = settings // innermost settings;
      written = innermost waggles;

      user =
        if s.user != null then
          s.user
        else if written.targetUser or s.sshUser != null then
          written.targetUser or s.sshUser
        else
          throw "profiles.${profile} has neither user nor sshUser";
      profilePath = own.profilePath or null;
      isSystem = if profilePath == null then user == "root" && profile == "system" else profilePath == "/nix/var/nix/profiles/system";
      # A system that does not evaluate can still be looked at and rolled back. Most are NixOS.
      called = builtins.tryEval (nameOf path);
      isCalled = pattern: builtins.match "activatable-${pattern}" called.value != null;
      flag =
        key: if builtins.isBool s.${key} then s.${key} else throw "${key} has to be true or false";
    in
    {
      inherit profile path;
      keys = own.keys or { };
      target = {
        inherit user profilePath;
        kind =
          if !isSystem then
            "profile"
          else if !called.success || isCalled "nixos-system-.*" then
            "nixos"
          else if isCalled "darwin-system-.*" then
            "darwin"
          else
            "profile";
        isWrapped = true;
        namesUserLast = !written ? privilegeEscalationCommand;
        asksPassword = flag "interactiveSudo";
        noSubstitutes = flag "fastConnection";
        rollsBackOn =
          if written ? rollback.enable || flag "autoRollback" == flag "magicRollback" then
            null
          else if s.autoRollback then
            "failure"
          else
            "lock-out";
      };
      options = {
        targetHost = node.hostname or (throw "the node has no hostname");
        targetUser = s.sshUser;
        privilegeEscalationCommand = if builtins.isString s.sudo then import ./words.nix s.sudo else throw "sudo has to be a string";
        buildOnTarget = flag "remoteBuild";
        activationTimeout =
          if s.activationTimeout != null then
            s.activationTimeout
          else if flag "magicRollback" then
            240
          else
            defaults.added.activationTimeout;
      }
      // written
      // {
        sshOptions = if written ? sshOptions then written.sshOptions ++ joined "sshOpts" else joined "sshOpts";
        tags = joined "tags";
        dependsOn = joined "dependsOn";
        keys = deploy.keys or { } // node.keys or { } // own.keys or { };
        rollback = {
          enable = flag "autoRollback" || flag "magicRollback";
          timeout = s.confirmTimeout;
        }
        // written.rollback or { };
      };
    };

  profilesOf = name: attrNames deploy.nodes.${name}.profiles or { };

  inOrder =
    name:
    let
      first = builtins.foldl' (seen: profile: if elem profile seen then seen else seen ++ [ profile ]) [ ] (
        deploy.nodes.${name}.profilesOrder or [ ]
      );
      # deploy-rs takes the others in any order. A profile may need the users that the system makes.
      others = builtins.partition (profile: profile == "system") (filter (profile: !elem profile first) (profilesOf name));
    in
    first ++ others.right ++ others.wrong;
in
{
  inherit (defaults) meta;
  names = filter (name: (builtins.tryEval (profilesOf name == [ ])).value == false) (attrNames deploy.nodes);
  node = _: { config = { }; };
  parts = name: map (partOf name) (inOrder name);
  unknown =
    name:
    strays "deploy" [ "nodes" ] deploy
    ++ strays "deploy.nodes.${name}" [ "hostname" "profiles" "profilesOrder" ] deploy.nodes.${name}
    ++ concatMap (
      profile:
      strays "deploy.nodes.${name}.profiles.${profile}" [ "path" "profilePath" ] deploy.nodes.${name}.profiles.${profile}
    ) (profilesOf name);
  introspect =
    f:
    let
      absent = throw "the nodes of deploy-rs have no `pkgs` or `lib`";
    in
    f {
      inherit (deploy) nodes;
      pkgs = absent;
      lib = absent;
    };
}
