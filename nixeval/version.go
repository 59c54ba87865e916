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
