package script

import (
	"errors"
	"os/exec"

	"waggle/cmd/waggle/internal/session"
	"waggle/codegen"
)

// CheckTools refuses unless a script would find the programs. It runs the script's own
// check, since a shell may have some built in, and has a PATH where none is set.
func CheckTools(s *session.Session, programs []string) error {
	if len(programs) == 0 {
		return nil
	}
	cmd := exec.CommandContext(s.Ctx, shell, "-c", codegen.ToolCheck(programs))
	cmd.Stderr = s.Console
	err := cmd.Run()
	if errors.As(err, new(*exec.ExitError)) && s.Ctx.Err() == nil {
		return session.Refused
	}
	return err
}
