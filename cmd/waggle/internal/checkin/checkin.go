// Package checkin handles a script that is kept in files: it compiles it as one
// file or two, writes them, and tells how the ones on disk are out of date.
package checkin

import (
	"fmt"
	"os"
	"path/filepath"

	"waggle/cmd/waggle/internal/files"
	"waggle/codegen"
	"waggle/hive"
	"waggle/plan"
)

// Target names the files of a script.
type Target struct {
	// Script is empty or "-" for standard output.
	Script string
	// runtime is empty for a script of one file. way leads to it from the script's folder.
	runtime, way string
}

// NewTarget takes the values of -o and --runtime.
func NewTarget(script, runtime string) (Target, error) {
	t := Target{Script: script, runtime: runtime}
	if runtime == "" {
		return t, nil
	}
	if !mayBeFile(script) || !mayBeFile(runtime) {
		return t, hive.Problem{Message: "--runtime and -o must each name a file", Hint: "write: waggle compile -o deploy.sh --runtime waggle-runtime.sh"}
	}
	here, err := os.Getwd()
	if err != nil {
		return t, fmt.Errorf("--runtime: %w", err)
	}
	// A script follows the links to itself. One to the runtime is left for the kernel to follow.
	from := resolved(here, script)
	if from == resolved(here, runtime) {
		return t, hive.Problem{Message: "--runtime and -o name the same file", Hint: "leave --runtime out to have one file"}
	}
	folder, name := filepath.Split(runtime)
	t.way, err = filepath.Rel(filepath.Dir(from), filepath.Join(resolved(here, folder), name))
	return t, err
}

func mayBeFile(name string) bool {
	info, err := os.Stat(name)
	return name != "" && name != "-" && (err != nil || info.Mode().IsRegular())
}

// resolved gives a path without links, though its last part need not exist. Nothing
// is cleaned before that, since ".." after a link does not undo it.
func resolved(here, path string) string {
	if !filepath.IsAbs(path) {
		path = here + "/" + path
	}
	if whole, err := filepath.EvalSymlinks(path); err == nil {
		return whole
	}
	folder, name := filepath.Split(path)
	if whole, err := filepath.EvalSymlinks(folder); err == nil {
		folder = whole
	}
	return filepath.Join(folder, name)
}

// Compiled is what a target's files should hold.
type Compiled struct {
	target          Target
	script, runtime []byte
}

// Compile writes nothing yet.
func (t Target) Compile(p plan.Plan, o codegen.Options) (c Compiled, err error) {
	if c.target = t; t.runtime == "" {
		c.script, err = codegen.Script(p, o)
	} else {
		c.script, c.runtime, err = codegen.Split(p, o, t.way)
	}
	return c, err
}

// Write writes the runtime first, so that a new script is never without it.
func (c Compiled) Write() error {
	if c.target.runtime != "" {
		if err := files.Write(c.target.runtime, c.runtime, 0o644); err != nil {
			return err
		}
	}
	return files.Write(c.target.Script, c.script, 0o755)
}
