# Reads the journal, and prints the last entry of each node as the members of a JSON object.

BEGIN { FS = "\t" }

$NF == "run-" ENVIRON["WAGGLE_RUN"] && failed_run != "run-" {
	read_record("result", $0, result)
	entry[$2] = amend(first_entry[$2] "", result["status"] "")
	next
}

$NF == "run-" ENVIRON["WAGGLE_RUN"] || ($NF == failed_run && failed_run != "run-") {
	if (!($2 in entry))
		name[++names] = $2
	entry[$2] = first_entry[$2] = $3
}

# amend(text, status): the entry of a failed run, after its rollback has come that far on the node.
function amend(text, status,    is_back, rest) {
	if (status == "skipped")
		return text
	rest = substr(text, index(text, ","))
	if ((is_back = status == "done" || status == "unchanged"))
		sub(/,"hooksOwed":true/, "", rest)
	if (rest !~ /^,"(step|cause)":/)
		rest = ",\"step\":\"rollback\",\"cause\":\"another node has failed\"" rest
	return "{\"status\":\"" (is_back ? "rolled-back" : "unknown") "\"" rest
}

END {
	for (at = 1; at <= names; at++)
		print (at > 1 ? "," : "") name[at] ":" entry[name[at]]
}
