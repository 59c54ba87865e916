package main

import (
	"waggle/cmd/waggle/internal/files"
	"waggle/cmd/waggle/internal/session"
	"waggle/cmd/waggle/internal/starter"
)

type initCommand struct{}

func (initCommand) Help() string {
	return "In a folder without a hive, writes a small flake. Beside a flake.nix or hive.nix, shows the nodes in it " +
		"and the lines to add. Overwrites nothing, and contacts no node.\n\nExample:\n\n  waggle init"
}

func (initCommand) Run(s *session.Session) error {
	text, err := startOrDescribe(s)
	if err != nil {
		return err
	}
	return files.Write("-", []byte(text), 0)
}

func startOrDescribe(s *session.Session) (string, error) {
	if folder, vacant := starter.Vacant(s.Hive); vacant {
		return starter.Write(folder)
	}
	// Nix would otherwise create flake.lock, or rewrite one that is out of date.
	s.Nix.NoWriteLockFile = true
	s.Console.Begin("Reading the hive")
	defer s.Console.End()
	e, err := s.OpenHive()
	if err != nil {
		return "", err
	}
	return starter.Describe(s.Ctx, e)
}
