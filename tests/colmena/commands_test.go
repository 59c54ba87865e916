package colmena

import (
	"strings"
	"testing"

	"waggle/tests/fixture"
	"waggle/tests/lab"
)

func TestExec(t *testing.T) {
	f := fixture.New(t)
	d := f.Deployer
	db := f.Add(lab.Spec{Name: "db", User: "admin"}, `targetUser = "admin";`)
	web := f.Add(lab.Spec{Name: "web", Behind: db}, `jumpHost = "db";`)
	f.SetSystem(lab.System{Broken: true})
	fixture.AssertContains(t, d.Waggle("exec", "--", "echo", "$(id -un)@$(uname -n)").Expect(0).Stdout, "db\troot@db\n", "web\troot@web\n")

	const failOnDB = "lab-note ran; test $(uname -n) = web"
	f.Finish(d.StartWaggle("exec", failOnDB), 1).Says("the command exited 1", "exec --on 'db' -- '"+failOnDB+"'")
	f.AssertCount(1, web.Did(lab.Noted))
	f.ClearEvents()
	f.Finish(d.StartWaggle("exec", "--ordered", failOnDB), 1).Says("blocked: web")
	f.AssertNone(web.Anything())
}

func TestApplyLocal(t *testing.T) {
	f := fixture.New(t)
	laptop := f.Add(lab.Spec{Name: "laptop", Deploys: true}, "targetHost = null;")
	f.Finish(laptop.StartWaggle("apply-local"), 2).Says("laptop: deployment.allowLocalDeployment")
	f.Finish(f.Deployer.StartWaggle("apply-local", "--node", "laptop"), 2).Says("does not run NixOS")

	f.Declare("laptop", `targetHost = null; allowLocalDeployment = true; keys.token.text = "sesame"; privilegeEscalationCommand = [ "env" "BY=sudo" ];`+
		`hooks.after = [ { on = "target"; command = [ "sh" "-c" "lab-note by $BY" ]; } ];`)
	f.Finish(laptop.StartWaggle("apply-local", "--sudo"), 0)
	f.AssertDeployed(laptop)
	f.AssertCount(1, lab.Event{Text: "by sudo"})
	fixture.AssertEqual(t, "the key", laptop.ReadFile("/run/keys/token"), "sesame")
	fixture.AssertEqual(t, "logins", laptop.Logins(), 0)
	f.Apply(2).Says("no selected node has a deployment.targetHost")
	fixture.AssertEqual(t, "build", f.Deployer.Waggle("build").Expect(0).Stdout, "laptop\t"+laptop.Running()+"\n")
}

func TestColmenasFlagsAreTaken(t *testing.T) {
	f := fixture.New(t)
	h := f.Node("web", `targetHost = if builtins.getEnv "USER" == "" then "pure" else "web";`)
	flags := "--impure --show-trace --nix-option max-jobs 2 --nix-option cores 1 --eval-node-limit 1 --evaluator streaming --color never " +
		"--no-keys --no-substitutes --no-gzip -v -p 1 -f flake.nix"
	f.Apply(0, strings.Fields(flags)...)
	f.AssertDeployed(h)
	f.Finish(f.Deployer.StartWaggle("eval", "-E", "{ nodes, ... }: nodes.web.config.deployment.targetHost"), 0).Says(`"pure"`)

	repl := f.Deployer.Start(lab.Cmd{Args: []string{f.WagglePath(), "repl"}, Terminal: true})
	repl.AwaitOutput("nix-repl>")
	repl.Type("toString (builtins.attrNames nodes) + \"-seen\"\n")
	repl.AwaitOutput("web-seen")
	repl.Type(":q\n")
	repl.Wait().Expect(0)
}
