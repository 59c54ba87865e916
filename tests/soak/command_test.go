package soak

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"waggle/tests/lab"
)

const killed = 128 + int(syscall.SIGKILL)

// A command is one run of a script: what it was asked for, and what it said.
type command struct {
	id   string
	verb verb
	// role is set for an apply that is not the first deployer's, or not drawn.
	role string
	// line is its shell command.
	line string
	order
	// plan is what was shown of the plan that it applies.
	plan string
	// slow runs it by a clock that is behind.
	slow bool
	// held is the part that has a hold meanwhile, if any.
	held    string
	process *lab.Process

	exit   int
	output string
	claims map[string]claim
	// tookBack says that --rollback-on-failure has begun. The claims are then that rollback's.
	tookBack bool
	// damaged is the text of a report that it left, if that is not JSON.
	damaged string
}

// An order is what a command was asked for.
type order struct {
	// goal is switch, test, boot or keys. A rollback has that of the run that it undoes.
	goal    string
	undo    bool
	reboots bool
	// soaks says that the canary's soak is too long to end.
	soaks bool
	// specialisation is the flag that chooses one or none, if it has such a flag.
	specialisation string
	release        release
	key            string
	selected       []string
	// report is the file that an apply shares with its retries, resumes and rollbacks.
	report string
	// target is the command whose run a rollback --to names.
	target string
}

// A claim is what a command said of a node.
type claim struct {
	// Status is empty if the node had not ended, and Step is then the last that it began.
	Status, Step, System string
}

func (c claim) done() bool { return c.Status == "done" || c.Status == "unchanged" }

// leavesDoubt says whether the node may be on record as unfinished although no
// host saw a change: a run that stops just before a hook, or just after, cannot know.
func (c claim) leavesDoubt() bool {
	early := []string{"", "connect", "look", "read-keys", "copy", "lock", "limits"}
	return !c.done() && !slices.Contains(early, c.Step)
}

func (c *command) workspace() string { return "/tmp/" + c.id }

// eventsFile is the same for a command and its printed retry.
func (c *command) eventsFile() string { return c.report + ".events" }

// readClaims reads --events, since a report also holds what earlier runs said.
func (c *command) readClaims() map[string]claim {
	claims := map[string]claim{}
	text, _ := os.ReadFile(c.eventsFile()) // A run that is refused writes none.
	for line := range bytes.Lines(text) {
		var e struct {
			Event, Node, Step string
			Result            claim
			State             struct{ Running string }
		}
		switch _ = json.Unmarshal(line, &e); e.Event { // A line may be half written.
		case "start":
			clear(claims)
		case "status":
			claims[e.Node] = claim{System: systemName(e.State.Running)}
		case "step":
			claims[e.Node] = claim{Step: e.Step}
		case "end":
			e.Result.System = systemName(e.Result.System)
			claims[e.Node] = e.Result
		}
	}
	return claims
}

// hasBegun says whether the command has come to a step of the script, and is still at work on that node.
func (c *command) hasBegun(at moment) bool {
	text, _ := os.ReadFile(c.eventsFile()) // It is made once the script has started.
	if at.point == soaking {
		return bytes.Contains(text, []byte(`"event":"soak"`))
	}
	return bytes.Contains(text, []byte(`"node":"`+at.node+`","step":"`+string(at.point)+`"`)) && c.readClaims()[at.node].Status == ""
}

// couldNotRead says whether a rollback has warned that it lacks a part's history.
func (c *command) couldNotRead(part string) bool {
	return strings.Contains(c.output, part+": it cannot be looked at")
}

func (c *command) readOutcome() {
	result := c.process.Wait()
	c.exit, c.output, c.claims = result.Exit, result.Output(), c.readClaims()
	events, _ := os.ReadFile(c.eventsFile()) // A run that is refused writes none.
	c.tookBack = bytes.Count(events, []byte(`"event":"start"`)) > 1
	c.undo = c.undo || c.tookBack
	if text, err := os.ReadFile(c.report); err == nil && !json.Valid(text) {
		c.damaged = "«" + string(text) + "»"
	}
}

var (
	printedRetry = regexp.MustCompile(`Retry the rest with:\n +(.*)`)
	selection    = regexp.MustCompile(`--on[ =]'?([a-z0-9,.]+)`)
)

// printedRetry gives the command for a retry that is in the summary, or nil.
func (c *command) printedRetry(l layout) *command {
	line := printedRetry.FindStringSubmatch(c.output)
	if line == nil {
		return nil
	}
	next := &command{verb: retry, line: line[1], order: c.order}
	if on := selection.FindStringSubmatch(next.line); on != nil {
		next.selected = l.picked(on[1])
	}
	return next
}
