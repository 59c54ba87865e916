package codegen

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A process is the files that run in one shell, and so share their names.
type process []*shellFacts

func processOf(t *testing.T, holds func(file string) bool) (p process) {
	for _, file := range runtimeSources(t, ".sh") {
		if holds(file) {
			p = append(p, readShellFacts(t, file))
		}
	}
	return p
}

func deployer(t *testing.T) process {
	return processOf(t, func(file string) bool { return !strings.HasPrefix(file, "node/") })
}

// A target is a kind on one of its platforms: the folders of node that it is sent.
type target []string

func targets(t *testing.T) (all []target) {
	for _, k := range kindsIn(runtimeSource(t, "node/kinds.txt")) {
		for _, platform := range k.platforms {
			all = append(all, slices.Concat([]string{"common", platform}, k.folders))
		}
	}
	return all
}

func (folders target) isSent(file string) bool {
	part := strings.Split(file, "/")
	return part[0] == "node" && slices.Contains(folders, part[1])
}

func nodeSession(t *testing.T, kind target) process {
	return processOf(t, func(file string) bool { return kind.isSent(file) && !strings.Contains(file, "/detached/") })
}

func nodeActivation(t *testing.T, kind target) process {
	return processOf(t, func(file string) bool {
		return kind.isSent(file) && (strings.Contains(file, "/detached/") || strings.Contains(file, "/shared/"))
	})
}

func allProcesses(t *testing.T) []process {
	all := []process{deployer(t)}
	for _, kind := range targets(t) {
		all = append(all, nodeSession(t, kind), nodeActivation(t, kind))
	}
	return all
}

// filesBy gives, for each name in a kind of fact, the files that have it.
func (p process) filesBy(kind func(*shellFacts) nameSet) map[string][]string {
	files := map[string][]string{}
	for _, f := range p {
		for name := range kind(f) {
			files[name] = append(files[name], f.file)
		}
	}
	return files
}

func defined(f *shellFacts) nameSet { return f.defines }
func called(f *shellFacts) nameSet  { return f.calls }
func read(f *shellFacts) nameSet    { return f.reads }
func set(f *shellFacts) nameSet     { return f.sets }

func floorOf(file string) int {
	folder, _, _ := strings.Cut(file, "/")
	return slices.Index(floors, folder)
}

func TestNoFloorCallsUpwards(t *testing.T) {
	p := deployer(t)
	homes := p.filesBy(defined)
	for _, f := range p {
		if floorOf(f.file) < 0 {
			t.Errorf("%s is on no floor", f.file)
		}
		for name := range f.calls {
			if home := homes[name]; len(home) > 0 && floorOf(home[0]) < floorOf(f.file) {
				t.Errorf("%s calls %s, which is above it in %s", f.file, name, home[0])
			}
		}
	}
}

var backquoted = regexp.MustCompile("`([^`]+)`")

// listedIn gives the names in backquotes in the tables of one of the runtime's pages.
func listedIn(t *testing.T, page string, column int) nameSet {
	names := nameSet{}
	for line := range strings.Lines(runtimeSource(t, page)) {
		if cells := strings.Split(line, "|"); len(cells) > column+1 {
			for _, match := range backquoted.FindAllStringSubmatch(cells[column], -1) {
				names[match[1]] = true
			}
		}
	}
	return names
}

func TestAKindIsUsedOnlyThroughItsInterface(t *testing.T) {
	for _, kind := range targets(t) {
		t.Run(strings.Join(kind, " "), func(t *testing.T) { checkInterface(t, kind) })
	}
}

func checkInterface(t *testing.T, kind target) {
	p, promised := slices.Concat(nodeSession(t, kind), nodeActivation(t, kind)), listedIn(t, "node/README.md", 2)
	homes := p.filesBy(defined)
	users := deployer(t).filesBy(func(f *shellFacts) nameSet { return f.requests })
	for name := range users {
		if len(homes[name]) == 0 && !strings.Contains(name, unknown) {
			t.Errorf("%s asks for %s, which no node has", users[name], name)
		}
	}
	for name, callers := range p.filesBy(called) {
		users[name] = append(users[name], slices.DeleteFunc(callers, func(file string) bool { return !strings.HasPrefix(file, "node/common/") })...)
	}
	for name, home := range homes {
		if !strings.HasPrefix(home[0], "node/common/") && len(users[name]) > 0 && !promised[name] {
			t.Errorf("%s uses %s of %s, which is not in the interface", users[name], name, home[0])
		}
	}
	for name := range promised {
		if len(homes[name]) == 0 {
			t.Errorf("the interface has %s, which the kind does not define", name)
		}
	}
}

// notOnAMac matches what macOS lacks, or has only with other options.
var notOnAMac = regexp.MustCompile(`/proc|/sys/|\b(flock|setsid|timeout|stdbuf|getent|sha256sum|systemctl|systemd-run|perl)\b|head -c|stat -c|-printf|--pid|\s-[a-z]*T\b`)

func TestAMacIsSentNothingOfLinux(t *testing.T) {
	for _, kind := range slices.DeleteFunc(targets(t), func(kind target) bool { return kind[1] != "macos" }) {
		for _, file := range slices.DeleteFunc(runtimeSources(t, ".sh"), func(file string) bool { return !kind.isSent(file) }) {
			for line := range strings.Lines(runtimeSource(t, file)) {
				if found := notOnAMac.FindString(line); found != "" && !strings.HasPrefix(line, "#") {
					t.Errorf("%s has %q", file, found)
				}
			}
		}
	}
}

func TestEveryNameHasOneOwner(t *testing.T) {
	for _, p := range allProcesses(t) {
		for _, owners := range []map[string][]string{p.filesBy(defined), p.filesBy(set)} {
			for name, files := range owners {
				if len(files) > 1 {
					t.Errorf("%s is set or defined in %s", name, files)
				}
			}
		}
	}
}

// A script runs under "set -u", which stops a use that comes before its reset.
func TestEveryVariableIsResetBeforeUse(t *testing.T) {
	for _, p := range allProcesses(t) {
		resets := p.filesBy(func(f *shellFacts) nameSet { return f.resets })
		// The script's opening sets this one, before any of the runtime.
		resets["argument_count"] = []string{"codegen.go"}
		for _, f := range p {
			for name := range f.inherits {
				if len(resets[name]) == 0 {
					t.Errorf("%s reads %s, which no function sets whatever happens", f.file, name)
				}
			}
			for name := range f.defaulted {
				t.Errorf("%s allows for %s not being set", f.file, name)
			}
		}
	}
}

// readInAwksShell matches a variable in the shell text that an awk program writes.
var readInAwksShell = regexp.MustCompile(`\\"\$([a-z_]+)\\"`)

func TestEveryVariableIsRead(t *testing.T) {
	nodes := processOf(t, func(file string) bool { return strings.HasPrefix(file, "node/") })
	for _, p := range []process{deployer(t), nodes} {
		readers := p.filesBy(read)
		for _, file := range runtimeSources(t, ".awk") {
			for _, match := range readInAwksShell.FindAllStringSubmatch(runtimeSource(t, file), -1) {
				readers[match[1]] = append(readers[match[1]], file)
			}
		}
		for name, files := range p.filesBy(set) {
			if len(readers[name]) == 0 {
				t.Errorf("%s sets %s, which nothing reads", files, name)
			}
		}
	}
}

// workspaceFile matches a file of the workspace in shell or awk, up to any part that varies.
var workspaceFile = regexp.MustCompile(`(?:\$work"?/|work "/|WORK"\] "/)([a-z][-a-z]*(?:\.[a-z]+)?)|(?:\$job|\$login|\$own|\$work/\$\w+|\bjob "|" (?:number|limit)\S* ")(\.[a-z][-a-z]*)`)

func TestTheWorkspacesFilesAreListed(t *testing.T) {
	listed, used := listedIn(t, "base/workspace.md", 1), nameSet{}
	for _, file := range runtimeSources(t, ".sh", ".awk") {
		for _, match := range workspaceFile.FindAllStringSubmatch(runtimeSource(t, file), -1) {
			used[match[1]+match[2]] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(used)) {
		if !listed[name] {
			t.Errorf("base/workspace.md lacks %s", name)
		}
	}
	for name := range listed {
		if !used[name] {
			t.Errorf("base/workspace.md lists %s, which nothing uses", name)
		}
	}
}

func TestNoFloorReadsUpwards(t *testing.T) {
	p := deployer(t)
	owners := p.filesBy(set)
	for _, f := range p {
		for name := range f.reads {
			if owner := owners[name]; len(owner) > 0 && floorOf(owner[0]) < floorOf(f.file) {
				t.Errorf("%s reads %s, which is set above it in %s", f.file, name, owner[0])
			}
		}
	}
}
