package main

import (
	"github.com/alecthomas/kong"

	"waggle/cmd/waggle/internal/files"
	"waggle/cmd/waggle/internal/manpage"
)

type manCommand struct{}

func (manCommand) Help() string { return "Example:\n\n  waggle man | man -l -" }

func (manCommand) Run(parsed *kong.Context) error {
	return files.Write("-", []byte(manpage.Render(parsed.Model, versionOf())), 0)
}
