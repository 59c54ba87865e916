// Command waggle compiles a NixOS hive into a script that deploys it in
// dependency order. This package holds the flags and the commands, which wire
// together the packages under internal. Whatever touches a node is done by the script.
package main

import (
	"os"
	"runtime/debug"

	"waggle/cmd/waggle/internal/session"
)

func main() {
	// Most runs are short and small, and would spend a third of their time collecting garbage.
	debug.SetGCPercent(400)
	os.Exit(int(session.Run(os.Args[1:], dispatch)))
}
