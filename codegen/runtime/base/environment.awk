# Prints the commands that unset the variables with lower-case names, and that keep
# how to export them again. Nix needs those that name a proxy.

BEGIN {
	for (name in ENVIRON)
		if (name ~ /^[a-z][a-z0-9_]*$/ && name !~ /_proxy$/) {
			print "unset " name
			exports = exports "export " assign(name, ENVIRON[name] "")
		}
	print "keep_user_variables " quote(exports)
}
