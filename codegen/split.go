package codegen

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"strings"

	"waggle/plan"
)

//go:embed loader.sh
var loader string

// Split gives what Script does as two files: a short script for review, and the
// runtime. The script looks for the runtime at path, from its own folder, and
// runs it only if it has the SHA-256 that it had here.
func Split(p plan.Plan, o Options, path string) (script, runtime []byte, err error) {
	shared, err := sharedRuntime()
	if err != nil {
		return nil, nil, err
	}
	file := runtimeFile(shared)
	sum := checksumOf(file)
	text := ownPart(p, o, sum) + "\n" + loading(path, sum) + closing
	if err := Validate("the script", text); err != nil {
		return nil, nil, err
	}
	return []byte(text), []byte(file), nil
}

// loading stands where the runtime does in a script of one file. A refusal clears
// the trap, which would call the script damaged.
func loading(path, sum string) string {
	_, function, _ := strings.Cut(loader, "\n")
	return function + fmt.Sprintf(`
waggle_runtime=$(checked_runtime %s %s) ||
	{ trap - EXIT && exit 2; }
eval "$waggle_runtime"
unset waggle_runtime
`, Quote(path), sum)
}

func runtimeFile(shared string) string {
	return "# Waggle's runtime, which is the same for every hive. A deploy script names this file\n" +
		"# and its SHA-256, so it cannot be edited. Run by itself, it does nothing.\n#\n" + lintExceptions + shared
}

func checksumOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
