# Completion for bash. When COMP_LINE is set, waggle prints the words that may come next.
complete -o default -o bashdefault -C waggle waggle
