# Reads the journal, and prints the last entry of each node as the members of a JSON object.

BEGIN { FS = "\t" }

$NF == "run-" ENVIRON["WAGGLE_RUN"] {
	if (!($2 in entry))
		name[++names] = $2
	entry[$2] = $3
}

END {
	for (at = 1; at <= names; at++)
		print (at > 1 ? "," : "") name[at] ":" entry[name[at]]
}
