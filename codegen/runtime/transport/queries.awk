# Reads store paths, and prints the commands that ask for each one's description or,
# with query=dump, its archive. Each line is short enough to be one argument.

BEGIN { printf "%s", wire_greeting() }

{
	printf "%s", (query == "dump" ? wire_number(3) : wire_number(2) wire_number(1)) wire_path($1)
	if (NR % 100 == 0)
		print ""
}

END { print "" }
