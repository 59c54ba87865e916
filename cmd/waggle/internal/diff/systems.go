package diff

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"waggle/codegen"
	"waggle/nixeval"
)

// Findings are how two built systems differ, in the words of a plan.
type Findings struct {
	// Reboot says why the new system needs a reboot, and Obstacle why it cannot be made live.
	Reboot   string   `json:"reboot,omitempty"`
	Obstacle string   `json:"obstacle,omitempty"`
	Packages []string `json:"packages,omitempty"`
	// Contents are the units and the files of /etc.
	Contents []string `json:"contents,omitempty"`
}

// CompareSystems compares two systems that have been built here.
func CompareSystems(ctx context.Context, before, after string, options nixeval.Options) (*Findings, error) {
	program, err := codegen.Comparison()
	if err != nil {
		return nil, err
	}
	var closures strings.Builder
	for side, root := range map[string]string{"old": before, "new": after} {
		paths, err := nixeval.Closure(ctx, []string{root}, options)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			closures.WriteString(side + " " + path + "\n")
		}
	}
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", program, "waggle", before, after)
	cmd.Stdin, cmd.Stderr = strings.NewReader(closures.String()), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("comparing %s with %s: %w", before, after, err)
	}
	var f Findings
	for line := range strings.Lines(string(output)) {
		switch kind, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); kind {
		case "reboot":
			f.Reboot = text
		case "obstacle":
			f.Obstacle = text
		case "package":
			f.Packages = append(f.Packages, text)
		case "content":
			f.Contents = append(f.Contents, text)
		}
	}
	return &f, nil
}
