# Prints $WAGGLE_TEXT as a JSON string.

BEGIN { print json(ENVIRON["WAGGLE_TEXT"] "") }
