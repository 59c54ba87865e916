# Completion for fish. When COMP_LINE is set, waggle prints the words that may come next.
function __waggle_words
    set -lx COMP_LINE (commandline --current-process --cut-at-cursor | string join ' ')
    command waggle
end
complete --command waggle --arguments '(__waggle_words)'
