# The outputs of a flake, from the copy of its source that Nix has put in the
# store. Every process of a run then reads the same files, whatever happens to
# the working tree, and a dirty tree is as pure as a clean one.
{
  # The copy, for fetchTree.
  source,
  # The flake's folder within the copy: empty, or with a leading slash.
  subfolder,
  # A locked reference to a flake that has the same inputs.
  reference,
  # What `nix flake metadata` says about the original.
  locked,
}:
let
  inherit (builtins.getFlake reference) inputs;

  # A copy does not know its revision, and systems often embed `self.rev`.
  sourceInfo =
    builtins.fetchTree source
    // removeAttrs locked [ "type" ]
    // (if locked ? rev then { shortRev = builtins.substring 0 7 locked.rev; } else { })
    // (if locked.type == "git" then { submodules = locked.submodules or false; } else { });

  folder = sourceInfo.outPath + subfolder;

  self =
    outputs
    // sourceInfo
    // {
      inherit inputs outputs sourceInfo;
      # As this Nix would give it, since it can end up in a system.
      outPath =
        if builtins.compareVersions builtins.nixVersion "2.14" < 0 then sourceInfo.outPath else folder;
      _type = "flake";
    };

  outputs = (import "${folder}/flake.nix").outputs (inputs // { inherit self; });
in
outputs
