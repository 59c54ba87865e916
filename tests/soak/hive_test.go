package soak

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

// The fleet: two members of a limit of one, behind a jump host that they wait for.
const (
	gate = "gate"
	// stray is a node of another hive, whose targetHost is the gate's by mistake.
	stray   = "stray"
	keyFile = "/run/keys/token"
	// spareFile is a key that one release no longer has.
	spareFile   = "/run/keys/spare"
	lodgersKey  = "/run/keys/lodger"
	historyFile = "/nix/var/waggle/v2/history"
	// refusal, with a hook's name after it, is a file that makes that hook fail once. Any user may remove it.
	refusal = "/var/refusals/"
)

var (
	members = []string{"m1", "m2"}
	nodes   = []string{gate, "m1", "m2"}
)

// sickFile makes a part fail the service's check, on any system.
func sickFile(part string) string { return "/var/lib/sick-" + part }

const (
	appProfile = "/nix/var/nix/profiles/per-user/root/app"
	// owner is the user whose home is deployed.
	owner       = "ann"
	ownersState = "/home/" + owner + "/.local/state"
)

// profileLinks gives the links of each kind of profile, with what they are to a system. Where a
// home's profile is depends on the version of Nix.
var profileLinks = map[string]struct{ kind, role string }{
	appProfile: {app, lab.ProfileLink},
	"/nix/var/nix/profiles/per-user/" + owner + "/home-manager": {home, lab.ProfileLink},
	ownersState + "/nix/profiles/home-manager":                  {home, lab.ProfileLink},
	ownersState + "/home-manager/gcroots/current-home":          {home, lab.RunningLink},
}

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

func (r release) hasSpare() bool { return r != other }

// appUnit crashes once for each crashFile, and is back at once.
const (
	crashFile = "/tmp/crash"
	appUnit   = "[Service]\nRestart=always\nRestartSec=0\nExecStart=/bin/sh -c 'until rm " + crashFile + "; do sleep 0.5; done; false'\n[Install]\nWantedBy=multi-user.target\n"
)

func (r release) system() lab.System {
	system := lab.System{Version: string(r), Script: ": >is-" + string(r), Units: map[string]string{"app.service": appUnit}}
	if r == kernel {
		system.Kernel = "6.12"
	}
	return system
}

// path gives Nix text for what the release has for a part. Its name ends in those of both.
func (r release) path(part string) string {
	switch {
	case strings.HasSuffix(part, app):
		return lab.Package{Name: part, Version: string(r)}.Expr()
	case strings.HasSuffix(part, home):
		generation := lab.Home{User: owner, Version: string(r)}.Expr() + ".activationPackage"
		return fmt.Sprintf(`(derivation (%s.drvAttrs // { name = "%s-%s"; }))`, generation, part, r)
	}
	return fixture.Specialised(part, r.system())
}

// noteOf gives a note about a part. The lab knows only the host, so a profile's name comes first.
func noteOf(part, note string) string {
	if isProfile(part) {
		return part + " " + note
	}
	return note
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
	noteCrashed   = "crashed"
)

// A hive is all that a compiled script depends on.
type hive struct {
	layout
	release  release
	rollback bool
	// patient gives timeouts that no load reaches. The others are short, since a
	// fault makes a run wait for them, and the judge allows any of them to run out.
	patient bool
	// stray makes that the only node.
	stray    bool
	extraKey bool
}

func (h hive) flake() string {
	deployments := map[string]string{gate: h.deployment(gate)}
	if h.stray {
		deployments[stray] = h.deployment(stray) + `targetHost = "gate";`
	} else {
		for _, name := range members {
			deployments[name] = h.deployment(name) + h.membership(name)
		}
	}
	var text strings.Builder
	if h.lodger {
		fmt.Fprintf(&text, `lodger.config.deployment = { targetHost = "gate"; %s keys.lodger.keyCommand = [ "echo" "x" ]; profiles.app-2 = { path = %s; activate = "true"; }; };`,
			h.timeouts(), plain.path(gate+app))
	}
	for name, deployment := range deployments {
		fmt.Fprintf(&text, "%s.config = { system.build.toplevel = %s; deployment = { %s }; };\n", name, h.release.path(name), deployment)
	}
	return "{ outputs = _: { nixosConfigurations = {\n" + text.String() + "}; }; }"
}

func (h hive) deployment(name string) string {
	text := h.timeouts() + h.checks(name) + hooks(name) + `keys.token.keyCommand = [ "printenv" "SOAK_KEY" ];`
	if h.release.hasSpare() {
		text += `keys.spare.keyCommand = [ "echo" "spare" ];`
	}
	if h.extraKey {
		text += `keys.extra.keyCommand = [ "echo" "extra" ];`
	}
	if name != machineOf(h.profile) {
		return text
	}
	kind := `activate = "./bin/start";`
	if strings.HasSuffix(h.profile, home) {
		kind = fmt.Sprintf(`type = "home-manager"; user = %q;`, owner)
	}
	return text + fmt.Sprintf("profiles%s = { path = %s; %s };", strings.TrimPrefix(h.profile, name), h.release.path(h.profile),
		kind+h.checks(h.profile)+hooks(h.profile))
}

func (h hive) membership(name string) string {
	text := fmt.Sprintf(`jumpHost = "gate"; tags = [ "members" ]; optional = %t;`, h.isOptional(name))
	if h.limitsProfile {
		text += fmt.Sprintf(`maxUnavailable."m1,%s" = 1;`, h.profile)
	} else if !h.unlimited {
		text += `maxUnavailable."@members" = 1;`
	}
	// A jump host's profile is not waited for without this.
	if machineOf(h.profile) == gate {
		text += `dependsOn = [ "gate" ];`
	}
	return text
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
func (h hive) checks(part string) string {
	names, conditions := h.release.checks(), map[string]string{
		service: fmt.Sprintf("[ ! -e %s ] && [ ! -e /run/current-system/is-%s ]", sickFile(part), broken),
		feature: fmt.Sprintf("[ -e /run/current-system/is-%s ]", featured),
	}
	// A profile has the same check in every release, and no release breaks it.
	if isProfile(part) {
		names, conditions[service] = []string{service}, fmt.Sprintf("[ ! -e %s ]", sickFile(part))
	}
	var list strings.Builder
	for _, name := range names {
		script := fmt.Sprintf("%s && exec lab-note %s %s; lab-note %s %[3]s; exit 1", conditions[name], noteOf(part, notePassed), name, noteOf(part, noteFailed))
		fmt.Fprintf(&list, `{ cmd = [ "sh" "-c" %s ]; description = %q; period = 1; timeout = 120; } `, lab.Quote(script), name)
	}
	return "healthChecks.cmd = [ " + list.String() + "];"
}

func hooks(part string) string {
	hook := func(when, on, note string) string {
		return fixture.Hook(when, on, fmt.Sprintf("lab-note %s && [ ! -e %s ] || { rm %[2]s && lab-note %s %s; exit 1; }",
			noteOf(part, note), refusal+when, noteOf(part, noteRefused), when))
	}
	return hook("before", "deployer", noteDrained+` "$SOAK_COMMAND" "$WAGGLE_NODE" "$WAGGLE_HOST" "$WAGGLE_NEW_SYSTEM"`) +
		hook("after", "target", noteUndrained) +
		hook("onFailure", "deployer", noteGaveUp+` "$SOAK_COMMAND" "$WAGGLE_HOST"`)
}

// made holds what all histories share, since evaluating and building would cost
// more than the rest of a history. The first history that needs a thing makes it.
var made = struct {
	sync.Mutex
	store   string
	scripts map[hive]string
}{scripts: map[hive]string{}}

// buildStore gives an archive of a Nix store that holds every system and profile.
func buildStore(d *lab.Deployer) string {
	made.Lock()
	defer made.Unlock()
	if made.store != "" {
		return made.store
	}
	paths := []string{plain.path(stray), "(import ./system.nix " + initial.system().Nix("initial") + ")"}
	for _, r := range releases {
		for _, part := range slices.Concat(nodes, profiles) {
			paths = append(paths, r.path(part))
		}
	}
	d.WriteSystemNix()
	d.WriteStandIns()
	d.WriteFile("all.nix", "[ "+strings.Join(paths, " ")+" ]")
	d.Run("nix-build", "--no-out-link", "all.nix").Expect(0)
	made.store = d.Run("tar", "-c", "-C", "/", "nix/store", "nix/var/nix/db").Expect(0).Stdout
	return made.store
}

// install puts the hive's script on a deployer.
func (h hive) install(d *lab.Deployer, path string) {
	d.Start(lab.Cmd{Args: []string{"install", "/dev/stdin", path}, Stdin: h.compile(d)}).Wait().Expect(0)
}

func (h hive) write(d *lab.Deployer) {
	d.WriteSystemNix()
	d.WriteStandIns()
	d.WriteFile("flake.nix", h.flake())
}

func (h hive) compile(d *lab.Deployer) string {
	made.Lock()
	defer made.Unlock()
	if made.scripts[h] == "" {
		h.write(d)
		args := []string{"compile", "-o", "/tmp/compiled.sh"}
		if h.stray {
			args = append(args, "--on", stray)
		}
		d.Waggle(args...).Expect(0)
		made.scripts[h] = d.ReadFile("/tmp/compiled.sh")
	}
	return made.scripts[h]
}
