// Package nixeval runs Nix, to evaluate a hive into the types of package hive
// and to build its systems. It checks the names and types of options, and
// leaves their meaning to others.
//
// The text of a key leaves this package only through Evaluator.KeyTexts.
package nixeval

import (
	"context"
	"io"

	"waggle/hive"
)

// Options steer every call to Nix.
type Options struct {
	Impure, ShowTrace, NoCache bool
	// NixOptions are settings of nix.conf, as name and value.
	NixOptions [][2]string
	// OverrideInputs gives inputs of a flake, such as "app/nixpkgs", other URLs.
	OverrideInputs [][2]string
	// These are Nix's flags of the same names.
	NoWriteLockFile, NoUpdateLockFile, Refresh bool
	// EvalNodeLimit is the most nodes that are held in memory at once. Zero
	// sets it from the memory that is free.
	EvalNodeLimit int
	// Log takes Nix's progress and warnings. Errors are returned, not logged.
	Log io.Writer
	// BuildLogs adds what builders print to Log, each line behind its derivation's name.
	BuildLogs bool
	// OnBuild, if set, is told how many derivations have been built of how many, and
	// the name of the latest that is still building, if any.
	OnBuild func(built, total int, current string)
}

// Source is a hive that is read piece by piece, so that nothing is evaluated
// that a command does not need.
type Source interface {
	// Outline gives Meta and Names. Nodes is an empty map.
	Outline(ctx context.Context) (hive.Hive, error)
	// Nodes reads the deployment options of just these nodes. The error joins
	// all their problems, and the nodes that have none are given all the same.
	// A node that has several parts brings the extra ones, under their own names.
	Nodes(ctx context.Context, names []string) (map[string]hive.Node, error)
	// Systems evaluates just these nodes. Each is in systems or in failed,
	// unless err says that the hive as a whole cannot be read.
	Systems(ctx context.Context, names []string) (systems map[string]hive.System, failed map[string]error, err error)
}
