# Reads the facts of a look. The last of each name is left in fact[NAME].

BEGIN { split("", found_owed) }

$1 != "waggle" { next }
$2 == "old" || $2 == "new" { add_package($2, $3) }
$2 ~ /\.contents$/ { add_content(substr($2, 1, index($2, ".") - 1), after($0, 2)) }
$2 == "entry" { add_entry("", after($0, 2)) }
$2 == "leftover" { leftovers = join(leftovers, ", ", plain(after($0, 2))) }
$2 == "lacks" { lacking++ }
$2 == "size" { lacking_bytes += $3 }
$2 == "owed" { add_words(found_owed, after($0, 2)) }
$2 == "mounted" { mounted[$3] = 1 }
$2 == "rebooted-for" { rebooted_for[$3] = 1 }
$2 == "held-by" && generation_of($3) > held_by { held_by = generation_of($3) }
$2 ~ /\.fstab$/ {
	fstab[substr($2, 1, length($2) - 6), $3] = $4 " (" $5 ")"
	if ($2 == "target.fstab")
		mount_point[++mount_points] = $3
	else
		mount_options[$3] = "," $6 ","
}
{ fact[$2] = after($0, 2) "" }

function generation_of(link) {
	return match(link, /[0-9]+-link$/) ? substr(link, RSTART, RLENGTH - 5) + 0 : 0
}

function add_words(set, text,    list, at) {
	for (at = split(text, list, " "); at > 0; at--)
		set[list[at]] = 1
}
