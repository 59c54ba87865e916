# A bare number counts lines.
case ${1-} in -[0-9]*) option n "${1#-}" && shift ;; esac
run "$@"
