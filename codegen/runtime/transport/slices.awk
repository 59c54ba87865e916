# Lays out a copy's stream. Reads what described.awk printed, and writes these files of the job:
#
#   .manifest     "SIZE TOTAL", the store's greeting, and a word "SIZE:FORMAT" for each path.
#                 A word that starts with "@" is for a path that comes from the node's site.
#   .opening      the first two lines of the stream
#   .new, .old    the commands that dump the paths to send, and their bases
#   .slices       "KEY OLD NEW" for each slice: so many bytes of the one dump, and of the other.
#                 Slices with one KEY are the same for every node.
#
# The variable bases may name a file of lines "PATH SIZE", and nearby one of the site's paths.

BEGIN {
	# A node holds a slice and its base in memory.
	largest = 16777216
	usual = 4194304
}

NR == 1 {
	while (bases != "" && (getline line < bases) > 0)
		if (split(line, part, " ") == 2)
			add_base(part[1] "", part[2] + 0)
	while (nearby != "" && (getline line < nearby) > 0)
		is_nearby[line]
	print wire_greeting() > (job ".new")
	print wire_greeting() > (job ".old")
	next
}

{
	# The small paths at the end share no slice with the others.
	if (int($1) != part_of_order)
		end_slices()
	part_of_order = int($1)
	total += $3
	line = ($2 in is_nearby ? "@" : "") $3 ":" $4
	manifest[++paths] = line
	manifest_size += length(line) + 1
	if ($2 in is_nearby) {
		site_query = site_query " " wire_dump($2)
		site_total += $3
	} else
		add_path($2, $3 + 0, bases == "" ? "" : namesake_of($2, $3))
}

END {
	end_slices()
	printf "" > (job ".slices")
	printf "%d %.0f\n%s\n", manifest_size + length(wire_greeting()) + 1, total, wire_greeting() > (job ".manifest")
	for (at = 1; at <= paths; at++)
		print manifest[at] > (job ".manifest")
	print (base_query == "" ? "" : wire_greeting() base_query) > (job ".opening")
	# A site's store has a minute, and a second for each MB.
	print (site_query == "" ? "" : int(60 + site_total / 1000000) " " wire_greeting() site_query) > (job ".opening")
}

# add_path(path, size, base): whether a slice ends after a path depends on that path's hash
# and size alone, so two nodes that differ by one path differ by one slice.
function add_path(path, size, base,    base_bytes) {
	base_bytes = base == "" ? 0 : base_size[base]
	if (new + size > largest || old + base_bytes > largest)
		end_slices()
	print wire_dump(path) > (job ".new")
	if (base != "") {
		print wire_dump(base) > (job ".old")
		base_query = base_query " " wire_dump(base)
	}
	new += size
	old += base_bytes
	key = mix(mix(key, path), base)
	if (mix(0, path) % usual < size || old > largest)
		end_slices()
}

# end_slices(): cuts what has gathered into as few equal slices as will do. More than one
# are needed only for a single large path.
function end_slices(    count, at) {
	count = int(((new > old ? new : old) + largest - 1) / largest)
	for (at = 1; at <= count; at++)
		printf "%.0f-%.0f-%d %d %d\n", key, new, at, share(old, at, count), share(new, at, count) > (job ".slices")
	key = new = old = 0
}

function share(bytes, at, count) {
	return int(bytes * at / count) - int(bytes * (at - 1) / count)
}

# mix(sum, path): adds the path's hash to a checksum. Should two slices get one key, the
# node finds a wrong hash, and the copy is made again without sharing.
function mix(sum, path,    at) {
	sub(/.*\//, "", path)
	for (at = 1; at <= 12; at++)
		sum = (sum * 37 + index("0123456789abcdfghijklmnpqrsvwxyz", substr(path, at, 1))) % 2147483647
	return sum
}
