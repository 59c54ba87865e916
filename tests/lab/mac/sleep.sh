# One number, which may have a fraction but no unit.
[ "${1-}" != -- ] || shift
case $#:${1-} in
1: | 1:*[!0-9.]*) ;;
1:*) hand_over "$1" ;;
esac
echo 'usage: sleep seconds' >&2
exit 1
