# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Commits: comparing the one that a node's system came from with the checkout, for decide/commits.awk.

# judge_commit COMMIT [LINEAGE...]: adds to $work/judgements whether the checkout has "seen" its changes, or is "unsure". If it
# has not, the commit is "known" to git, or "foreign".
judge_commit() {
	local judgement own_commit
	own_commit=${revision%-dirty} judgement=unsure
	if [ "$1" = dirty ]; then
		warn_of_unjudged "was deployed with changes that were not committed"
	elif [ "$1" = unnamed ]; then
		warn_of_unjudged "was deployed with a WAGGLE_REVISION that is no commit"
	elif [ -s "$work/commits" ]; then
		if has_changes_of "$@" <"$work/commits"; then judgement=seen; else judgement=foreign; fi
	elif [ ! -h "$work/checkout" ]; then
		warn_of_unjudged "has a commit, but no checkout is at hand that is known to match this run"
	elif in_checkout merge-base --is-ancestor "$1" "$own_commit"; then
		judgement=seen
	else
		judge_other_branch "$@"
	fi
	add_fact "$work/judgements" "commit $1 $judgement"
}

judge_other_branch() {
	judgement=foreign
	if in_checkout cat-file -e "$1^{commit}"; then
		judgement=known
		# shellcheck disable=SC2046 # plain words
		set -- "$1" $(print_lineage "$1")
	fi
	if print_known_commits "$own_commit" | has_changes_of "$@" || adds_nothing "$1"; then
		judgement=seen
	elif [ "$(in_checkout rev-parse --is-shallow-repository)" = true ]; then
		judgement=unsure
		warn_of_unjudged "has a commit that this shallow clone lacks"
	fi
}

# has_changes_of COMMIT [LINEAGE...]: reads a checkout's history.
has_changes_of() {
	[ $# -eq 1 ] || shift
	(export WAGGLE_LINEAGE="$*" && run_awk lineage --)
}

# adds_nothing COMMIT: whether merging it would leave every file as it is.
adds_nothing() {
	local merged
	merged=$(in_checkout merge-tree --write-tree "$own_commit" "$1") && [ "$merged" = "$(in_checkout rev-parse "$own_commit^{tree}")" ]
}

# warn_of_unjudged TEXT: once for the run.
warn_of_unjudged() {
	mkdir "$work/doubted" 2>/dev/null || return 0
	say "it cannot be told whether this deploy undoes someone's work: $node_label, for one, $1" >>"$work/warnings"
}
