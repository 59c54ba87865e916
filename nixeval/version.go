package nixeval

import (
	"context"
	"fmt"
	"strings"
)

// version is a line such as "nix (Nix) 2.8.0".
type version string

func nixVersion(ctx context.Context, options Options) (version, error) {
	output, err := options.run(ctx, call{program: "nix", args: []string{"--version"}})
	line, _, _ := strings.Cut(string(output), "\n")
	return version(line), err
}

// before goes by the last word, which forks of Nix keep. A version that it
// cannot read is taken to be new.
func (v version) before(major, minor int) bool {
	var ownMajor, ownMinor int
	_, err := fmt.Sscanf(string(v[strings.LastIndexByte(string(v), ' ')+1:]), "%d.%d", &ownMajor, &ownMinor)
	return err == nil && (ownMajor < major || ownMajor == major && ownMinor < minor)
}

// hasLazyTrees reports whether this Nix can give a tree a made-up path, which
// would mean nothing to another process.
func (v version) hasLazyTrees() bool { return strings.Contains(string(v), "Determinate") }

// isLix is for what this fork of Nix 2.18, which counts from 2.90, does not share with later versions.
func (v version) isLix() bool { return strings.Contains(string(v), "Lix") }
