# Shrinks the programs of a kind of target for the wire, where every login carries them. Comments, indents and the
# spaces around some operators go, and the ending of each local variable becomes a few capitals, which no other name ends in.
#
# A line "#program NAME" opens each. This prints the commands that remember them, as a shell takes long to quote so much.

$1 == "#program" {
	end_program()
	# The node keeps these as text, so each reaches it as one word.
	is_word = $2 == "shared" || $2 == "detached"
	edge = is_word ? "'" in_quotes("'") : "'"
	printf "remember %s %s %s", $2, kind, edge
	next
}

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
		if (!(ending in short))
			short[ending] = spell(endings++)
		line = line substr(rest, 1, RSTART - 1) "_" short[ending]
	}
	line = in_quotes(line rest)
	print (is_word ? in_quotes(line) : line)
}

END {
	end_program()
}

function end_program() {
	if (edge != "")
		print (is_word ? in_quotes("'") : "") "'"
}

function spell(number,    word) {
	for (word = ""; number >= 0; number = int(number / 26) - 1)
		word = word substr("ABCDEFGHIJKLMNOPQRSTUVWXYZ", number % 26 + 1, 1)
	return word
}

# in_quotes(text): as it has to stand between single quotes.
function in_quotes(text,    done, at) {
	for (done = ""; (at = index(text, "'")) > 0; text = substr(text, at + 1))
		done = done substr(text, 1, at) "\\''"
	return done text
}
