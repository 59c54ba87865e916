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
		if stored, err := os.ReadFile(filepath.Join(e.flake.Source.Path, inside)); err == nil && bytes.Equal(stored, text) {
			expression := fmt.Sprintf("import (%s.source + %s)", e.main, nixString("/"+inside))
			return e.Eval(ctx, expression, instantiate, out)
		}
	}
	return e.introspect(ctx, string(text), filepath.Dir(path), instantiate, out)
}

// introspect resolves the function's relative paths against dir.
func (e *Evaluator) introspect(ctx context.Context, function, dir string, instantiate bool, out io.Writer) error {
	// The function has lines of its own, since it may end in a comment.
	expression := fmt.Sprintf("%s.introspect (with builtins;\n%s\n)", e.main, function)
	c := e.evaluation(expression)
	if instantiate {
		c = e.instantiation(expression, "--no-gc-warning")
	}
	c.dir = dir
	output, err := e.options.run(ctx, c)
	if err != nil {
		return e.explain(ctx, "", err)
	}
	_, err = fmt.Fprintf(out, "%s\n", bytes.TrimSuffix(output, []byte("\n")))
	return err
}

// Repl runs Nix's REPL on the process's own terminal, with nodes, pkgs and lib in scope.
func (e *Evaluator) Repl(ctx context.Context) error {
	version, err := nixVersion(ctx, e.options)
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
	if err := os.WriteFile(file, []byte(e.main+".introspect (scope: scope)\n"), 0o600); err != nil {
		return err
	}

	args := slices.Concat(flakeFlags, []string{"repl"}, e.options.flags())
	// Later, a bare argument is a flake.
	if !version.before(2, 10) {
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
