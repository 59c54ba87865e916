# Shrinks a node's program for the wire, where every login carries it. Comments, indents and the spaces around
# some operators go. The ending of each local variable becomes a number, after a mark that tells it
# from another program's.

{
	sub(/^[ \t]+/, "")
	sub(/[(][)] [{]$/, "(){")
	sub(/ ;;$/, ";;")
	sub(/; then$/, ";then")
	sub(/; do$/, ";do")
	gsub(/ \] [|][|] /, " ]||")
	gsub(/ \] && /, " ]\\&\\&")
	if (match($0, / [|][|] return( [01])?$/))
		$0 = substr($0, 1, RSTART - 1) "||" substr($0, RSTART + 4)
}

/^[^#]/ {
	rest = $0
	for (line = ""; match(rest, /__[a-z][a-z0-9_]*/); rest = substr(rest, RSTART + RLENGTH)) {
		ending = substr(rest, RSTART, RLENGTH)
		if (!(ending in number))
			number[ending] = ++endings
		line = line substr(rest, 1, RSTART - 1) "_" mark number[ending]
	}
	print line rest
}
