# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# The revision: the commit that a run deploys. waggle and a saved plan name it. Any other script holds none, and so stays reproducible.

# find_revision: sets revision where that can be known, and finds a history to compare the nodes' commits with.
find_revision() {
	local folder is_outdated
	is_outdated=''
	if [ -n "$in_bundle" ]; then
		read_bundled_commits
	elif [ -z "$revision$plan_id$invocation" ]; then
		ask_git_for_revision
	fi
	describe_run "revision=$revision"
	case $is_outdated$revision in '' | -* | yes*) return 0 ;; esac
	for folder in "$hive_dir" "$(dirname -- "$0")" .; do
		git_in "$folder" cat-file -e "${revision%-dirty}^{commit}" || continue
		ln -s "$(CDPATH='' cd -- "$folder" && pwd)" "$work/checkout" || refuse "cannot write to $work"
		[ -n "$dry_run" ] || [ "$revision" != "${revision%-dirty}" ] || describe_run "lineage=$(print_lineage "$revision")"
		return 0
	done
}

# read_bundled_commits: the first line of that file is the revision. A bundle from a shallow clone has no other.
read_bundled_commits() {
	local bundled_revision
	locate_bundle
	IFS= read -r bundled_revision 2>/dev/null <"$bundle/commits" || return 0
	assume_revision "$bundled_revision"
	sed 1d "$bundle/commits" >"$work/commits" || refuse "cannot write to $work"
}

# ask_git_for_revision: a checked-in script comes from the commit that has last changed it. Any other comes from the hive's folder as it is, unless
# git has moved on since the script was made.
ask_git_for_revision() {
	local head changes moves
	folder=$(dirname -- "$0")
	if [ ! -h "$0" ] && head=$(git_in "$folder" --literal-pathspecs log -1 --no-show-signature --format=%H -- "${0##*/}") && [ -n "$head" ] &&
		changes=$(git_in "$folder" --literal-pathspecs status --porcelain --ignored -- "${0##*/}") && [ -z "$changes" ]; then
		assume_revision "$head"
		return
	fi
	[ -n "$(git_in "$hive_dir" ls-files -- flake.nix hive.nix)" ] && head=$(git_in "$hive_dir" rev-parse --verify HEAD) || return 0
	changes=$(git_in "$hive_dir" status --porcelain --untracked-files=no)
	moves=$(git_in "$hive_dir" rev-parse --absolute-git-dir)/logs/HEAD
	# nix run has just built what it runs. The link "result" is as old as its build.
	case $0 in /nix/store/*) ;; *) [ -z "$(find "$moves" -newer "${0%/bin/deploy}" 2>/dev/null)" ] || is_outdated=yes changes=yes ;; esac
	assume_revision "$head${changes:+-dirty}"
}
