package nixeval

import (
	"strings"

	"waggle/hive"
)

// origin is where evaluation saw the hive's own files.
type origin struct {
	// root is a flake's source in the store, or the folder of a hive.nix.
	root string
	// subfolder leads from root to flake.nix: empty, or with a leading slash.
	subfolder string
}

// arg cuts text at each mention of the hive's source.
func (o origin) arg(text string) hive.Arg {
	if len(o.root) < 2 {
		return hive.Arg{text}
	}
	var pieces hive.Arg
	// climb is what the piece that begins at start needs before it.
	start, climb := 0, ""
	for next := 0; ; {
		offset := strings.Index(text[next:], o.root)
		if offset < 0 {
			return append(pieces, climb+text[start:])
		}
		at := next + offset
		next = at + len(o.root)
		if !startsPath(text[:at]) || !endsName(text[next:]) {
			continue
		}
		pieces = append(pieces, climb+text[start:at])
		// A flake in a subfolder may name files above it.
		shared := o.subfolder
		for climb = ""; !strings.HasPrefix(text[next:], shared) || !endsName(text[next+len(shared):]); climb += "/.." {
			shared = shared[:strings.LastIndex(shared, "/")]
		}
		next += len(shared)
		start = next
	}
}

// startsPath reports whether a path can begin after this text. A word with a
// slash in it is a path already, as in /mnt/srv/hive; "-i" and "Key=" are not.
func startsPath(before string) bool {
	word := before[strings.LastIndexAny(before, pathDelimiters)+1:]
	return word == "" || strings.HasPrefix(word, "-") && !strings.Contains(word, "/") || word == "//"
}

// endsName reports whether a file's name is over where this text begins.
func endsName(after string) bool {
	return after == "" || strings.ContainsAny(after[:1], "/"+pathDelimiters)
}

const pathDelimiters = " \t\n\"'`=:,;<>|&()@"
