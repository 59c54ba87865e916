# Makes a derivation that /bin/sh builds in an instant, and that claims to be for
# another platform than the one that builds it, if the two differ.
{ buildPlatform, platform }:
name: attributes: commands:
derivation (
  attributes
  // {
    inherit name;
    system = buildPlatform;
    builder = "/bin/sh";
    # Without the exit, bash becomes the last command, and Nix kills one that closes its output before it ends.
    args = [ "-ec" "${commands}\nexit" ];
    PATH = "/lab/sw/bin:/usr/bin:/bin";
  }
)
// {
  system = platform;
}
