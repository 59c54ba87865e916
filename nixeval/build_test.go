package nixeval

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"waggle/hive"
	"waggle/nixeval/nixtest"
)

func TestToolsAreFoundAndBuilt(t *testing.T) {
	const deployment = `let
		split = derivation { name = "split"; inherit system; outputs = [ "out" "bin" ]; builder = "/bin/sh"; args = [ "-c" ": >$out; : >$bin" ]; };
		namesake = word: run "same" "echo ${word} >$out";
	in {
		sshOptions = [ "-F" "${file "config"}" ];
		keys.a.keyCommand = [ "${split.bin}/bin/pass" ];
		keys.b.keyFile = "${file "key"}";
		healthChecks.cmd = [ { cmd = [ "sh" "-c" "${namesake "a"} && ${namesake "b"}" ]; } ];
		hooks.before = [ { command = [ (file "before") ./fixture.nix "${self}/flake.nix" ]; } ];
		hooks.after = [ { command = [ "${./after}" ]; on = "target"; } ];
		hooks.onFailure = [ { command = [ (builtins.toFile "on-failure" "") ]; } ];
		hooks.duringReboot = [ { command = [ "${file "unlock"}" ]; } ];
	}`
	f := newModuleFixture(t)
	f.write("after", "")
	e := f.flake(`nixosConfigurations = { plain = plain (` + deployment + `); modular = nixos [ waggle.nixosModules.default { deployment = ` + deployment + `; } ]; };`)
	for name, system := range f.systems(e, "plain", "modular") {
		f.must(f.nodes(e, name)[name].Validate())
		failed, err := Build(t.Context(), system.Tools, nixtest.TempDir(t), "", f.options)
		f.must(err)
		equal(t, 0, len(failed))
		var built []string
		for _, tool := range system.Tools {
			equal(t, true, exists(tool.Path))
			built = append(built, nameOf(tool.Path))
		}
		slices.Sort(built)
		equal(t, []string{"after", "before", "config", "on-failure", "same", "same", "split-bin", "unlock"}, built)
	}
}

func TestHivesOwnFileCannotRunOnTheNode(t *testing.T) {
	f := newFixture(t)
	node := f.nodes(f.flake(`colmena.a = plain { healthChecks.cmd = [ { cmd = [ ./check.sh ]; } ]; };`))["a"]
	says(t, node.Validate(), `a: deployment.healthChecks.cmd[1].cmd: "./check.sh" names a file of the hive's source`, "pkgs.writeScript")
}

func TestBuildGoesOnPastFailuresAndRootsTheRest(t *testing.T) {
	f := newFixture(t)
	calls := f.recordCalls("nix-store")
	systems := f.systems(f.hiveNix(`{
		good = withSystem (file "good");
		bad = withSystem (run "bad" "echo its own fault; exit 1");
		above = withSystem (run "above" "echo ${run "below" "echo the fault below; exit 1"} >$out");
	}`), "good", "bad", "above")
	var paths []hive.StorePath
	for system := range maps.Values(systems) {
		paths = append(paths, system.StorePath)
	}
	machines := f.home + "/machines"
	f.must(os.WriteFile(machines, nil, 0o600))
	failed, err := Build(t.Context(), paths, nixtest.TempDir(t), machines, f.options)
	f.must(err)

	equal(t, 2, len(failed))
	says(t, failed[systems["bad"].Path], "its own fault")
	says(t, failed[systems["above"].Path], "the fault below")
	contains(t, calls(), "--option builders @"+machines)
	contains(t, f.run("nix-store", "--query", "--roots", systems["good"].Path), "root-")
}

func TestABuildTellsItsProgressAndItsLog(t *testing.T) {
	f := newFixture(t)
	systems := f.systems(f.hiveNix(`{ a = withSystem (run "top" "echo error: only words; echo ${file "below"} >$out"); }`), "a")
	var log strings.Builder
	var told []string
	options := f.options
	options.Log, options.BuildLogs = &log, true
	options.OnBuild = func(built, total int, current string) {
		told = append(told, fmt.Sprint(built, " of ", total, " ", current, ";"))
	}
	failed, err := Build(t.Context(), []hive.StorePath{systems["a"].StorePath}, nixtest.TempDir(t), "", options)
	f.must(err)
	equal(t, 0, len(failed))
	contains(t, log.String(), "top> error: only words\n")
	contains(t, log.String(), "building '")
	contains(t, strings.Join(told, ""), "1 of 2 top;")
	equal(t, "2 of 2 ;", told[len(told)-1])
}
