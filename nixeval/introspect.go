package nixeval

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Eval calls a Nix function with { nodes, pkgs, lib } and writes the result as
// a line of JSON or, with instantiate, the paths of its derivations.
func (e *Evaluator) Eval(ctx context.Context, expression string, instantiate bool, out io.Writer) error {
	return e.introspect(ctx, expression, "", instantiate, out)
}

// EvalFile is Eval for the function in a file.
func (e *Evaluator) EvalFile(ctx context.Context, path string, instantiate bool, out io.Writer) error {
	path, err := realPath(path)
	if err != nil {
		return err
	}
	if !e.isPure() {
		return e.Eval(ctx, fmt.Sprintf("import (/. + %s)", nixString(path)), instantiate, out)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// Pure evaluation imports no loose file. One that the flake holds is taken
	// from there, so that its own imports work; any other goes in as text.
	if inside, ok := strings.CutPrefix(path, e.flake.workTree+"/"); ok && e.flake.workTree != "" {
		if stored, err := os.ReadFile(filepath.Join(e.flake.source, inside)); err == nil && bytes.Equal(stored, text) {
			source := fetchedFolder(e.flake.source, e.flake.pins.root.text("narHash"))
			expression := fmt.Sprintf("import (%s + %s)", source, nixString("/"+inside))
			return e.Eval(ctx, expression, instantiate, out)
		}
	}
	return e.introspect(ctx, string(text), filepath.Dir(path), instantiate, out)
}

// introspect resolves the function's relative paths against dir.
func (e *Evaluator) introspect(ctx context.Context, function, dir string, instantiate bool, out io.Writer) error {
	// The function has lines of its own, since it may end in a comment.
	expression := fmt.Sprintf("%s.introspect (with builtins;\n%s\n)", e.main, function)
	if instantiate {
		expression = fmt.Sprintf("%s.derivationsIn (%s)", e.main, expression)
	}
	c := e.evaluation(expression)
	c.dir = dir
	output, err := e.options.run(ctx, c)
	if err != nil {
		return e.explain(ctx, "", err)
	}
	if instantiate {
		output = []byte(strings.Join(stringsOf(gjson.ParseBytes(output)), "\n"))
	}
	_, err = fmt.Fprintf(out, "%s\n", bytes.TrimSuffix(output, []byte("\n")))
	return err
}

// Repl runs Nix's REPL on the process's own terminal, with nodes, pkgs and lib in scope.
func (e *Evaluator) Repl(ctx context.Context) error {
	top, pinning, err := e.topForRepl(ctx)
	if err != nil {
		return err
	}
	// Beside the evaluator's files it would change their hash.
	folder, err := os.MkdirTemp("", "waggle-repl-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	file := filepath.Join(folder, "hive.nix")
	if err := os.WriteFile(file, fmt.Appendf(nil, "let top = %s; in %s.introspect (scope: scope)\n", top, e.main), 0o600); err != nil {
		return err
	}

	args := slices.Concat(flakeFlags, []string{"repl", "--option", "pure-eval", "false"}, e.options.flags(), pinning)
	// Later, a bare argument is a flake.
	if !e.nix.before(2, 10) {
		args = append(args, "--file")
	}
	// Ctrl-C belongs to the REPL, where it only drops a line, so the context
	// that it cancels must not end the process.
	cmd := exec.CommandContext(context.WithoutCancel(ctx), "nix", append(args, file)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return startError("nix", err)
	}
	return nil
}

// topForRepl gives an expression for the hive's file or flake, and the flags that it needs.
func (e *Evaluator) topForRepl(ctx context.Context) (expression string, flags []string, err error) {
	if e.flake == nil {
		return e.top[0], nil, nil
	}
	pins := &e.flake.pins
	wrapper, err := pins.wrapper()
	if err == nil && e.nix.before(2, 19) {
		// There getFlake takes no flake that lacks a lock file.
		args := slices.Concat(flakeFlags, []string{"flake", "lock", wrapper}, e.options.flags(), pins.registryFlags(), pins.overrideFlags("hive/"))
		_, err = e.options.run(ctx, call{program: "nix", args: args, intercept: withoutPinningNotices()})
	}
	return fmt.Sprintf("(builtins.getFlake %s).hiveOutputs", nixString(wrapper)), pins.registryFlags(), err
}
