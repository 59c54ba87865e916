# Prints a hint that names the one of $WAGGLE_WORDS that is nearest to $WAGGLE_TEXT.

BEGIN {
	known_count = split(ENVIRON["WAGGLE_WORDS"], known, " ")
	print nearest_hint(ENVIRON["WAGGLE_TEXT"] "", known, known_count)
}
