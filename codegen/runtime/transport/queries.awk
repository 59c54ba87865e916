# Reads store paths, and prints the commands that ask for each one's description. Each
# line is short enough to be one argument.

BEGIN { printf "%s", wire_greeting() }

{ printf "%s%s", wire_number(2) wire_number(1) wire_path($1), (NR % 100 ? "" : "\n") }

END { print "" }
