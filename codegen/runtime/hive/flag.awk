# Prints the --on that selects just the node with the label in WAGGLE_TEXT.

BEGIN { print on_flag(rule_for(ENVIRON["WAGGLE_TEXT"] "")) }
