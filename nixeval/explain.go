package nixeval

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"waggle/hive"
)

// explain gives a failure of Nix its place and, where one is known, its remedy.
func (e *Evaluator) explain(ctx context.Context, node string, err error) error {
	var failure *nixError
	if !errors.As(err, &failure) {
		return err
	}
	problem := hive.Problem{Node: node, Message: failure.text, Hint: moduleHint(failure.text)}
	if !e.options.ShowTrace {
		problem.Message = withoutOwnFrames(failure.text)
	}
	if failure.starved {
		problem.Hint = "Nix was killed or ran out of memory: free some, or evaluate on a larger machine"
	}
	if problem.Hint == "" && e.flake != nil {
		problem.Hint = e.flake.fileHint(ctx, failure.text)
	}
	return problem
}

// ownFrame is a step of a trace that lies in the evaluator: its title, its
// position, and the lines of source, which are indented further.
var ownFrame = regexp.MustCompile(`(?m)^ *… .*\n +at («stdin»|«string»|«flakes-internal»/call-flake\.nix|.*(-source|/waggle-eval-\d+)»?/eval/\w+\.nix):\d+:\d+:\n( *\d*\|.*\n|\n)*`)

// withoutOwnFrames is for newer versions of Nix, which show the outermost steps
// of a trace unasked. Those are the same for every error.
func withoutOwnFrames(text string) string {
	text = strings.TrimSpace(ownFrame.ReplaceAllString(text, ""))
	if rest, cut := strings.CutPrefix(text, "(stack trace truncated"); cut {
		if _, message, found := strings.Cut(rest, "error: "); found {
			return message + "\n(use '--show-trace' to show the full trace)"
		}
	}
	return strings.TrimPrefix(text, "error: ")
}

// importHint gives the line that declares Waggle's options. Where Colmena has
// declared its own, declaring them again would be an error.
func importHint(declaresShared bool) string {
	if declaresShared {
		return "add `imports = [ waggle.nixosModules.colmena ];` to the node, or to the hive's defaults"
	}
	return "add `imports = [ waggle.nixosModules.default ];` to the node's configuration"
}

var bareString = regexp.MustCompile("option `deployment\\.(\\w+)' is not of type `list of .*\n *- In `.*': (\".*\")")

// moduleHint is the remedy for an error of the module system, if one is known.
func moduleHint(text string) string {
	if strings.Contains(text, "The option `deployment' does not exist") {
		return importHint(false)
	}
	if found := bareString.FindStringSubmatch(text); found != nil {
		return fmt.Sprintf("write %s = [ %s ];", found[1], found[2])
	}
	return ""
}
