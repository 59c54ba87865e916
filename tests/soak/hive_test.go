package soak

import (
	"fmt"
	"strings"
	"sync"

	"waggle/tests/lab"
)

// The fleet: two members of a limit of one, behind a jump host that they wait for.
const (
	gate = "gate"
	// stray is a node of another hive, whose targetHost is the gate's by mistake.
	stray   = "stray"
	keyFile = "/run/keys/token"
	// sickFile makes a host fail the service's check, on any system.
	sickFile = "/var/lib/sick"
	// refusal, with a hook's name after it, is a file that makes that hook fail once.
	refusal = "/var/tmp/refuse-"
)

var (
	members = []string{"m1", "m2"}
	nodes   = []string{gate, "m1", "m2"}
)

// A release is a version of the hive. Its name ends the store paths of its systems.
type release string

const (
	// initial is what the hosts start on. No deploy has recorded it.
	initial release = "initial"
	plain   release = "plain"
	other   release = "other"
	// featured adds a check that only its own systems pass.
	featured release = "featured"
	kernel   release = "kernel"
	// broken fails the service's check.
	broken release = "broken"
)

var releases = []release{plain, other, featured, kernel, broken}

func releaseOf(system string) release { return release(system[strings.LastIndex(system, "-")+1:]) }

// The health checks.
const (
	service = "service"
	feature = "feature"
)

func (r release) checks() []string {
	if r == featured {
		return []string{service, feature}
	}
	return []string{service}
}

func (r release) system() lab.System {
	system := lab.System{Version: string(r), Script: ": >is-" + string(r)}
	if r == kernel {
		system.Kernel = "6.12"
	}
	return system
}

// The first words of the notes that hooks, checks and the test leave among the events.
const (
	noteDrained   = "drained" // COMMAND NODE HOST SYSTEM
	noteUndrained = "undrained"
	noteRefused   = "refused" // HOOK
	noteGaveUp    = "gave-up" // COMMAND HOST
	notePassed    = "passed"  // CHECK
	noteFailed    = "failed"  // CHECK
	noteBegan     = "began"   // COMMAND
	noteEnded     = "ended"   // COMMAND
	noteFault     = "fault"   // WORDS
	noteSick      = "sick"
	noteWell      = "well"
	noteOff       = "off"
)

// A hive is all that a compiled script depends on.
type hive struct {
	release  release
	rollback bool
	// patient gives timeouts that no load reaches. The others are short, since a
	// fault makes a run wait for them, and the judge allows any of them to run out.
	patient bool
	// stray makes that the only node.
	stray bool
}

func (h hive) nodes() lab.Nodes {
	common := h.timeouts() + h.checks() + `keys.token.keyCommand = [ "printenv" "SOAK_KEY" ];` +
		hook("before", "deployer", noteDrained+` "$SOAK_COMMAND" "$WAGGLE_NODE" "$WAGGLE_HOST" "$WAGGLE_NEW_SYSTEM"`) +
		hook("after", "target", noteUndrained) +
		hook("onFailure", "deployer", noteGaveUp+` "$SOAK_COMMAND" "$WAGGLE_HOST"`)
	system := h.release.system()
	if h.stray {
		return lab.Nodes{stray: {System: system, Deployment: common + `targetHost = "gate";`}, gate: {System: system}}
	}
	member := lab.Node{System: system, Deployment: common + `jumpHost = "gate"; tags = [ "members" ]; maxUnavailable."@members" = 1;`}
	return lab.Nodes{gate: {System: system, Deployment: common}, "m1": member, "m2": member}
}

func (h hive) timeouts() string {
	change, health, login := 10, 3, 5
	if h.patient {
		change, health, login = 120, 60, 120
	}
	return fmt.Sprintf("activationTimeout = %d; rebootTimeout = %[1]d; healthTimeout = %d; rollback = { enable = %t; timeout = %d; };",
		change, health, h.rollback, login)
}

// checks gives each try a long timeout. One that ran out would make a member look
// sick to Waggle, and so free to change, while the events show that it is well.
func (h hive) checks() string {
	conditions := map[string]string{
		service: fmt.Sprintf("[ ! -e %s ] && [ ! -e /run/current-system/is-%s ]", sickFile, broken),
		feature: fmt.Sprintf("[ -e /run/current-system/is-%s ]", featured),
	}
	var list strings.Builder
	for _, name := range h.release.checks() {
		script := fmt.Sprintf("%s && exec lab-note %s %s; lab-note %s %[3]s; exit 1", conditions[name], notePassed, name, noteFailed)
		fmt.Fprintf(&list, `{ cmd = [ "sh" "-c" %s ]; description = %q; period = 1; timeout = 120; } `, lab.Quote(script), name)
	}
	return "healthChecks.cmd = [ " + list.String() + "];"
}

func hook(when, on, note string) string {
	script := fmt.Sprintf("lab-note %s && [ ! -e %s ] || { rm %[2]s && lab-note %s %s; exit 1; }", note, refusal+when, noteRefused, when)
	return fmt.Sprintf(`hooks.%s = [ { on = %q; command = [ "sh" "-c" %s ]; } ];`, when, on, lab.Quote(script))
}

// made holds what all histories share, since evaluating and building would cost
// more than the rest of a history. The first history that needs a thing makes it.
var made = struct {
	sync.Mutex
	store   string
	scripts map[hive]string
}{scripts: map[hive]string{}}

// buildStore gives an archive of a Nix store that holds every system.
func buildStore(d *lab.Deployer) string {
	made.Lock()
	defer made.Unlock()
	if made.store != "" {
		return made.store
	}
	systems := []string{plain.system().Nix(stray), initial.system().Nix("initial")}
	for _, r := range releases {
		for _, node := range nodes {
			systems = append(systems, r.system().Nix(node))
		}
	}
	d.WriteSystemNix()
	d.Run("nix-build", "--no-out-link", "--expr", "map (import ./system.nix) [ "+strings.Join(systems, " ")+" ]").Expect(0)
	made.store = d.Run("tar", "-c", "-C", "/", "nix/store", "nix/var/nix/db").Expect(0).Stdout
	return made.store
}

// install puts the hive's script on a deployer.
func (h hive) install(d *lab.Deployer, path string) {
	d.Start(lab.Cmd{Args: []string{"install", "/dev/stdin", path}, Stdin: h.compile(d)}).Wait().Expect(0)
}

func (h hive) compile(d *lab.Deployer) string {
	made.Lock()
	defer made.Unlock()
	if made.scripts[h] == "" {
		d.WriteFlake(h.nodes())
		args := []string{"compile", "-o", "/tmp/compiled.sh"}
		if h.stray {
			args = append(args, "--on", stray)
		}
		d.Waggle(args...).Expect(0)
		made.scripts[h] = d.ReadFile("/tmp/compiled.sh")
	}
	return made.scripts[h]
}
