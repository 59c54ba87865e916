# Reads the help, and prints a hint that names the flag or goal nearest to
# $WAGGLE_TEXT.

/^Goals: / {
	gsub(/^Goals: |\(the default\)|,/, "")
	for (field = 1; field <= NF; field++)
		goals[++goal_count] = $field
}
/^ +(-., )?--/ { flags[++flag_count] = $1 ~ /,$/ ? $2 : $1 }

END {
	typed = ENVIRON["WAGGLE_TEXT"]
	print typed ~ /^-/ ? sel_hint(typed, flags, flag_count) : sel_hint(typed, goals, goal_count)
}
