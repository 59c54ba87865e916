# The words of a command that a shell would read, to which more arguments will be added.
text:
let
  inherit (builtins)
    concatStringsSep
    filter
    head
    isList
    map
    match
    split
    stringLength
    substring
    ;

  matches = pattern: within: map head (filter isList (split "(${pattern})" within));

  piece = ''[^]'"\$`|&;<>()~*?#[[:space:]]|\\.|'[^']*'|"([^"\$`]|\\.)*"'';

  unescape =
    pattern: escaped:
    concatStringsSep "" (map (part: if isList part then head part else part) (split "\\\\(${pattern})" escaped));

  unquote =
    part:
    let
      inner = substring 1 (stringLength part - 2) part;
    in
    {
      "'" = inner;
      "\"" = unescape ''["\$`]'' inner;
    }
    .${substring 0 1 part} or (unescape "." part);
in
if match "([[:space:]]|${piece})*" text != null then
  map (word: concatStringsSep "" (map unquote (matches piece word))) (matches "(${piece})+" text)
else
  # Only the node's own shell can give a variable, a pattern or an operator its meaning.
  [
    "/bin/sh"
    "-c"
    ''${text} "$@"''
    "sh"
  ]
