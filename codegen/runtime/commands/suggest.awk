# Reads the help, and prints a hint that names the flag, goal or command nearest to
# $WAGGLE_TEXT.

/^Goals: / {
	gsub(/^Goals: |\(the default\)|,/, "")
	for (field = 1; field <= NF; field++)
		goals[++goal_count] = $field
}
/^ +deploy [a-z]/ {
	for (field = 1; field < NF; field++)
		if ($field == "deploy")
			goals[++goal_count] = substr($(field + 1), 1, index($(field + 1) ",", ",") - 1)
}
/^ +(-., )?--/ { flags[++flag_count] = $1 ~ /,$/ ? $2 : $1 }

END {
	typed = ENVIRON["WAGGLE_TEXT"]
	print typed ~ /^-/ ? sel_hint(typed, flags, flag_count) : sel_hint(typed, goals, goal_count)
}
