# Lineages: how a commit is known in a checkout that has only its changes, and has never seen the commit itself.
#
# A lineage has a word COMMIT.OWN.ALL for the commit and for each of its first parents, newest first. OWN is git's patch id of that
# one's changes, which a rebase keeps. ALL is that of its changes together with those of the newer ones, which a squash keeps.
#
# Without WAGGLE_LINEAGE, this prints one, from lines "link COMMIT PARENT", "own ID COMMIT" and "all ID PARENT". With that, it reads a
# checkout's commits, newest first, and lines "ID COMMIT", and exits 0 if those have the changes.

BEGIN { lineage = ENVIRON["WAGGLE_LINEAGE"] }

$1 == "link" {
	commit[++links] = $2 ""
	parent[links] = $3 ""
}
$1 == "own" || $1 == "all" { patch_id[$1, $3] = short($2 "") }
NF == 1 { place[short($1 "")] = NR }
NF == 2 && !(short($1 "") in place) && short($2 "") in place { place[short($1 "")] = place[short($2 "")] }

END {
	for (at = 1; at <= links; at++)
		printf "%s%s.%s.%s", (at > 1 ? " " : ""), short(commit[at] ""), patch_id["own", commit[at]], patch_id["all", parent[at]]
	exit lineage != "" && !has_changes()
}

function short(hash) {
	return substr(hash, 1, 10)
}

# has_changes(): only what came after the last common commit counts, since an earlier change may have been reverted and made again.
function has_changes(    count, link, fork, part, at, is_covered) {
	count = split(lineage, link, " ")
	for (fork = 1; fork <= count && !(short(link[fork] "") in place); )
		fork++
	if (fork > count)
		return 0
	for (is_covered = at = 1; at < fork; at++) {
		split(link[at], part, /[.]/)
		is_covered = (is_covered && (part[2] == "" || came_after(part[2] "", link[fork] ""))) || came_after(part[3] "", link[fork] "")
	}
	return is_covered
}

function came_after(change, common) {
	return change in place && place[change] < place[short(common)]
}
