package model

import (
	"fmt"
	"slices"
	"strings"
)

// A state is what a node runs, what its profile holds and what it boots next. The first and the last may be a specialisation.
type state struct{ runs, profile, boots string }

const variantFolder = "/specialisation/"

func baseOf(path string) string {
	base, _, _ := strings.Cut(path, variantFolder)
	return base
}

func variantOf(path string) string {
	_, name, _ := strings.Cut(path, variantFolder)
	return name
}

func withVariant(system, name string) string {
	if name == "" || name == "/" {
		return system
	}
	return system + variantFolder + name
}

// kernelOf lets every second version bring a new kernel.
func kernelOf(system string) string { return fmt.Sprint("/kernel-", system[len(system)-1]/2) }

// A node is a simulated machine. All times are true ones, in seconds, unless they are said to be the node's.
type node struct {
	name string
	state
	booted   string
	boot     int
	bootTime float64
	// Its clock is off by clockError, and both its clocks gain by the factor rate.
	clockError, rate float64
	// activated is when its running system was linked, by its own clock.
	activated   string
	generations []generation
	lastNumber  int
	// The marks of an activation that has not succeeded.
	unfinishedLive, unfinishedBoot bool
	isHeld                         bool
	// open is the change that its record still owes, if any.
	open *change
	// changes are all that runs have begun. The history has lost the first cut of them.
	changes []*change
	cut     int
	// held gives each state from its time on.
	held []heldState
	// meddled gives the times at which another tool or a reboot has changed it, and tested that of the last such test.
	meddled []float64
	tested  float64
}

type generation struct {
	number int
	system string
	// made is by the node's clock.
	made string
}

type heldState struct {
	since float64
	state
	// isTraceless marks another tool's test that another tool, or a reboot, has ended. Nothing on the node tells of it.
	isTraceless bool
}

func (n *node) note(now float64) { n.held = append(n.held, heldState{since: now, state: n.state}) }

func (n *node) setProfile(system string, now float64) {
	if n.profile != system {
		n.lastNumber++
		n.profile, n.generations = system, append(n.generations, generation{n.lastNumber, system, n.clock(now)})
	}
}

// activate reports whether the loader does as it was asked. It has entries only for the generations.
func (n *node) activate(path, action string, now float64) bool {
	if action != "boot" {
		n.runs, n.unfinishedLive, n.activated = path, false, n.clock(now)
	}
	if action == "test" {
		return true
	}
	listed := slices.ContainsFunc(n.generations, func(g generation) bool { return g.system == baseOf(path) })
	if n.boots, n.unfinishedBoot = path, !listed; !listed {
		n.boots = n.generations[len(n.generations)-1].system
	}
	return listed
}

func (n *node) reboot(now float64) {
	n.runs, n.booted, n.boot, n.bootTime, n.unfinishedLive = n.boots, n.boots, n.boot+1, now, false
	n.activated = n.clock(now)
}

func (n *node) bootID() string { return fmt.Sprint(n.name, "-", n.boot) }

func (n *node) uptime(now float64) string { return fmt.Sprintf("%.2f", (now-n.bootTime)*(1+n.rate)) }

func (n *node) clock(now float64) string {
	return fmt.Sprint(int64(now + n.clockError + (now-start)*n.rate))
}

type facts struct{ strings.Builder }

func (f *facts) add(name, value string) {
	if value != "" {
		f.WriteString("waggle " + name + " " + value + "\n")
	}
}

func (f *facts) addLinks(n *node) {
	f.add("boot-id", n.bootID())
	f.add("running", baseOf(n.runs))
	f.add("specialisation", variantOf(n.runs))
	f.add("profile", n.profile)
	f.add("next-boot", n.boots)
}

func yesIf(holds bool) string {
	if holds {
		return "yes"
	}
	return ""
}

// look gives the facts from which decide chooses the steps towards a system.
func (n *node) look(system string) string {
	var f facts
	f.addLinks(n)
	f.add("booted", baseOf(n.booted))
	f.add("present", "yes")
	f.add("described", "yes")
	f.add("booted.kernel", kernelOf(baseOf(n.booted)))
	f.add("target.kernel", kernelOf(system))
	f.add("unfinished-live", yesIf(n.unfinishedLive))
	f.add("unfinished-boot", yesIf(n.unfinishedBoot))
	if n.isHeld {
		f.add("hold", "hold\tby=ops\tmessage=why\tend")
	}
	if n.open != nil {
		f.add("owed", "system")
	}
	return f.String()
}

// history gives the facts of a rollback's look, which reads the node's clocks between two readings of its stopwatch.
func (n *node) history(now, before, after float64) string {
	var f facts
	f.addLinks(n)
	for _, g := range n.generations {
		f.add("made", fmt.Sprint(g.number, " ", g.made, " ", g.system))
	}
	if n.cut > 0 {
		f.add("entry", "cut")
	}
	var releases []string
	for _, c := range n.changes[n.cut:] {
		for _, line := range c.lines {
			f.add("entry", line)
		}
		if len(c.run.marks) > 0 {
			releases = append(releases, c.run.id+" "+strings.Join(c.run.marks, " "))
		}
	}
	for _, release := range releases[max(0, len(releases)-5):] {
		f.add("release", release)
	}
	f.add("activated", n.activated)
	f.add("uptime", n.uptime(now))
	f.add("clock", n.clock(now))
	f.add("asked-between", fmt.Sprintf("%.2f %.2f", before, after))
	f.add("end", "0")
	return f.String()
}
