# Prints a hint that names the one of $WAGGLE_WORDS that is nearest to $WAGGLE_TEXT,
# or $WAGGLE_HINT if none is close.

BEGIN {
	known_count = split(ENVIRON["WAGGLE_WORDS"], known, " ")
	suggestion = nearest_hint(ENVIRON["WAGGLE_TEXT"] "", known, known_count)
	print (suggestion != "" ? suggestion : ENVIRON["WAGGLE_HINT"])
}
