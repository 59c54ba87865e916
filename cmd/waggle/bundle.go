package main

import (
	"fmt"

	"waggle/cmd/waggle/internal/bundle"
	"waggle/cmd/waggle/internal/console"
	"waggle/cmd/waggle/internal/session"
	"waggle/codegen"
	"waggle/hive"
)

type bundleCommand struct {
	Goal   string  `arg:"" optional:"" help:"The script's default goal: ${scriptGoals}."`
	Output string  `short:"o" required:"" placeholder:"DIR" help:"The folder to write. An earlier bundle there is replaced."`
	Since  oneFile `placeholder:"OLD" help:"Leave out the store paths of this earlier bundle: its folder, or its waggle.manifest."`
	deployFlags
}

func (bundleCommand) Help() string {
	return "On the other side, run DIR/deploy.\n\nExample:\n\n  waggle bundle --reboot-if-needed -o /mnt/stick/fleet"
}

func (c bundleCommand) Run(s *session.Session) error {
	if c.BuildOnTarget {
		return hive.Problem{Message: "a bundle holds built systems, so --build-on-target does not go with it"}
	}
	if err := c.checkCompilable(); err != nil {
		return err
	}
	if err := bundle.CheckDir(c.Output); err != nil {
		return err
	}
	var base bundle.Base
	if c.Since != "" {
		var err error
		if base, err = bundle.ReadBase(s.Ctx, string(c.Since)); err != nil {
			return err
		}
		if err := base.CheckApartFrom(c.Output); err != nil {
			return err
		}
	}
	f, options, err := selectForScript(s, c.Goal, c.deployFlags, "")
	if err != nil {
		return err
	}
	c.NoBuildOnTarget = true
	if err := f.Prepare(c.building()); err != nil {
		return err
	}
	deploy, err := bundle.Write(s, c.Output, f.Plan(c.settings(c.Goal)), options, base, f)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("Bundled %s; run %s\n", console.Count(len(f.Selected()), "node"), codegen.Quote(deploy))
	return err
}
