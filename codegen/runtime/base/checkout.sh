# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The checkout: the git repository that has the commit which is deployed. $work/checkout is a link to it, if there is one.

in_checkout() {
	git_in "$work/checkout" "$@"
}

# git_in FOLDER ARGUMENT...: a clone that lacks some objects is not to fetch them now.
git_in() {
	(export GIT_NO_LAZY_FETCH=1 GIT_TERMINAL_PROMPT=0 && as_user git --no-optional-locks -C "$@") 2>/dev/null
}

# print_lineage COMMIT: lineage.awk describes it.
print_lineage() {
	local links
	links=$(in_checkout rev-list --first-parent --parents -n 20 "$1") || return
	{
		say "$links" | sed 's/^/link /'
		say "$links" | cut -d ' ' -f 1,2 | print_patch_ids --root | sed 's/^/own /'
		say "$links" | sed -n "s/^[^ ]* \([^ ]*\).*/\1 ${links%%[!0-9a-f]*}/p" | print_patch_ids -R | sed 's/^/all /'
	} | run_awk lineage --
}

# print_patch_ids OPTION: prints "ID COMMIT" for each line "COMMIT [PARENT]" that changes anything.
print_patch_ids() {
	in_checkout diff-tree --stdin -p --no-prefix --full-index "$1" | in_checkout patch-id --stable
}

# print_known_commits COMMIT: its history, as lineage.awk reads it. A bundle's file "commits" has the same.
print_known_commits() {
	in_checkout rev-list --topo-order "$1" && in_checkout rev-list --no-merges -n 500 "$1" | print_patch_ids --root
}
