# The outputs of a flake, from the copy of its source that Nix has put in the
# store. Every process of a run then reads the same files, whatever happens to
# the working tree, and a dirty tree is as pure as a clean one.
{
  # A locked `path:` reference to the copy.
  reference,
  # The flake's folder within the copy: empty, or with a leading slash.
  subfolder,
  # What `nix flake metadata` says about the original.
  locked,
}:
let
  copy = builtins.getFlake reference;

  # A copy does not know its revision, and systems often embed `self.rev`.
  sourceInfo =
    copy.sourceInfo
    // builtins.intersectAttrs {
      rev = null;
      revCount = null;
      dirtyRev = null;
      dirtyShortRev = null;
    } locked
    // (if locked ? rev then { shortRev = builtins.substring 0 7 locked.rev; } else { })
    // (if locked.type == "git" then { submodules = locked.submodules or false; } else { });

  self =
    outputs
    // sourceInfo
    // {
      inherit (copy) inputs outPath;
      inherit outputs sourceInfo;
      _type = "flake";
    };

  outputs = (import "${copy.sourceInfo.outPath}${subfolder}/flake.nix").outputs (
    copy.inputs // { inherit self; }
  );
in
outputs
