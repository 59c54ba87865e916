// Package nix carries the Nix half of Waggle inside the binary, so that the
// command line evaluates a hive with the same files as mkDeploy does.
package nix

import "embed"

// Evaluator holds the hive evaluator and the option modules that it imports.
//
//go:embed defaults.nix eval/*.nix modules/*.nix
var Evaluator embed.FS

// Template holds the folder template: the first flake, which both waggle init and
// nix flake init write.
//
//go:embed template
var Template embed.FS
