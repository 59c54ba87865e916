package plan

// This file defines every flag of a script, once. The command line embeds these groups, and
// kong reads name, short, aliases, placeholder, xor, type and help. The script's parser, its
// help and the refusals of both follow from those and from:
//
//	script   the script's variable. A switch sets it to yes, or says NAME=VALUE, perhaps for several
//	initial  what that variable holds without the flag
//	by       a function of codegen/settings.sh that sets it, given the flag and the value
//	value    the form that the value must have, from rules.go
//	only     the goals that the flag goes with. rules.go has what is less simple
//	usage    its words in the script's help, if not those of help; "-" leaves it out
//	is       "steps" if it would alter those of a saved plan;
//	         "deploy" if, compiled in, it does not hold for another command, which only implies;
//	         "resolved" if waggle works out what to pass on
//	json     its name in a saved plan

// Settings are the flags that a plan was made with, and that it holds.
type Settings struct {
	// Goal is empty when none was spelled out, which matters with a reboot.
	Goal string `json:"goal,omitempty" kong:"-"`
	// On has picked the nodes already. It is kept to explain them.
	On         string `json:"on,omitempty" kong:"-"`
	Transitive bool   `json:"transitive,omitempty" kong:"-"`
	// Reboot is what the RebootFlags come to.
	Reboot string `json:"reboot,omitempty" kong:"-"`

	Force                  bool   `json:"force,omitempty" script:"force" is:"steps" help:"Activate a system even if it is unchanged, or cannot be switched to without a reboot." usage:"activate even if unchanged, or unsafe without a reboot"`
	ReplaceUnknownProfiles bool   `json:"replaceUnknownProfiles,omitempty" name:"force-replace-unknown-profiles" script:"replace_unknown" is:"steps" help:"Replace a node's system even if it is not in this machine's store, despite deployment.replaceUnknownProfiles = false." usage:"override deployment.replaceUnknownProfiles = false"`
	NoKeys                 bool   `json:"noKeys,omitempty" script:"send_keys=" initial:"yes" is:"steps" help:"Upload no keys."`
	NoHooks                bool   `json:"noHooks,omitempty" script:"skips_hooks" is:"steps" help:"Run no before, after or onFailure hooks. For emergencies." usage:"run no before, after or onFailure hooks"`
	Overwrite              bool   `json:"overwrite,omitempty" script:"overwrites" is:"steps deploy" help:"Replace a system even if this checkout lacks the commit that it was deployed from." usage:"replace systems from commits that this checkout lacks"`
	TakeOver               bool   `json:"takeOver,omitempty" script:"take_over" is:"steps" help:"Deploy to a machine that belongs to another node of the hive." usage:"deploy to a machine that belongs to another node"`
	PruneKeys              bool   `json:"pruneKeys,omitempty" script:"prune" is:"steps deploy" help:"Remove the keys that the hive no longer has."`
	Specialisation         string `json:"specialisation,omitempty" script:"specialisation" is:"steps deploy" value:"specialisation" type:"specialisation" xor:"specialisation" placeholder:"NAME" help:"Run or boot this specialisation of each node's system." usage:"run or boot that specialisation of each system"`
	NoSpecialisation       bool   `json:"noSpecialisation,omitempty" script:"specialisation=/" is:"steps deploy" xor:"specialisation" help:"Run the base system, whatever deployment.specialisation says." usage:"run the base system, whatever the hive says"`
	InstallBootloader      bool   `json:"installBootloader,omitempty" script:"installs_loader" is:"steps" only:"switch boot" help:"Install the boot loader anew, even if nothing else changes."`

	Parallel  *int   `json:"parallel,omitempty" script:"parallel" initial:"10" value:"count" short:"p" placeholder:"N" help:"At most N nodes at once (10; 0 is no limit)."`
	Eager     bool   `json:"eager,omitempty" script:"eager" help:"Start a node once its own dependencies are done."`
	Halt      string `json:"halt,omitempty" script:"halt" initial:"never" by:"set_halt" value:"halt" placeholder:"N" help:"Start no more nodes once N nodes, or N% of the selected nodes, have failed." usage:"start no more nodes once N, or N%, have failed"`
	PushFirst bool   `json:"pushFirst,omitempty" script:"push_first" help:"Copy to every reachable node before any is changed."`
	WaveFlags
	Soak              string `json:"soak,omitempty" script:"soak" is:"deploy" value:"duration" placeholder:"10m" help:"Keep checking each wave for this long before the next one starts." usage:"keep checking each batch before the next one starts"`
	RollbackOnFailure bool   `json:"rollbackOnFailure,omitempty" script:"undo_on_failure" is:"deploy" help:"After a failure, stop, and roll back every node that the run has changed." usage:"after a failure, roll back every changed node"`
}

// WaveFlags part the nodes into batches. In a plan, Canary selects among the plan's nodes.
type WaveFlags struct {
	Waves  string    `json:"waves,omitempty" script:"waves" is:"deploy" value:"waves" placeholder:"1,25%,100%" help:"Deploy in batches, so that this many nodes are done after each. A failure stops the run." usage:"deploy in batches, and stop at a failure"`
	Canary Selectors `json:"canary,omitzero" script:"canary" by:"add_canary" is:"deploy" type:"selectors" sep:"none" placeholder:"SELECTOR" help:"The first batch: these nodes, and the nodes that they wait for." usage:"the first batch: these nodes, and those they wait for"`
}

// RebootFlags say which nodes a deploy reboots.
type RebootFlags struct {
	Reboot         bool `script:"reboot=all" by:"set_reboot" is:"steps" xor:"reboot" help:"Reboot every node. Makes boot the default goal." usage:"reboot every node; makes boot the default goal"`
	RebootIfNeeded bool `script:"reboot=if-needed" by:"set_reboot" is:"steps" xor:"reboot" help:"Reboot the nodes that need it, and switch the rest."`
}

// OnFlag picks the nodes.
type OnFlag struct {
	On []string `script:"selector" by:"narrow" is:"steps resolved" sep:"none" placeholder:"SELECTOR" help:"Only these nodes: names, globs, @tags and !exclusions. May be repeated." usage:"only these nodes: names, globs, @tags and !exclusions"`
}

// MessageFlag is for the commands that change nodes at once.
type MessageFlag struct {
	Message Note `script:"message_text" short:"m" placeholder:"TEXT" help:"A note on why you do this, kept in the history of each node that changes." usage:"a note for the nodes' history"`
}

// ReachFlags are for every command that becomes root on several nodes.
type ReachFlags struct {
	AskSudoPassword  bool     `script:"asks_password" is:"resolved" help:"Ask once for the password of sudo or doas on the nodes."`
	AllowUnreachable []string `script:"may_be_offline" is:"resolved" sep:"none" placeholder:"SELECTOR" help:"These nodes may be offline without failing the run."`
}

// TurnFlags steer any run that changes nodes, without deciding its steps.
type TurnFlags struct {
	DryRun  bool `script:"dry_run" help:"Look at the nodes and show the steps. Change nothing." usage:"look at the nodes and show the steps; change nothing"`
	Confirm bool `script:"confirm" help:"Show the steps, and ask before taking them."`
	ReachFlags
	IgnoreLimit []string `script:"unlimited" is:"resolved" sep:"none" placeholder:"SELECTOR" help:"Change these nodes even if that exceeds deployment.maxUnavailable. For emergencies." usage:"change these nodes even beyond maxUnavailable"`
	KeysDir     string   `script:"keys_dir" placeholder:"DIR" help:"Take keys from DIR/NODE/KEY where there is such a file."`
	HiveDir     string   `script:"hive_dir" initial:"." placeholder:"DIR" help:"The hive's folder, for the files in it that keys, hooks and health checks name." usage:"the hive's folder, for keys, hooks and checks (.)"`
	OutputFlags
}

// OutputFlags say where a run is recorded.
type OutputFlags struct {
	Report  string `script:"report" placeholder:"FILE" help:"Write each node's result as JSON."`
	Joblog  string `script:"joblog" placeholder:"FILE" help:"Write each node's times, as GNU parallel does."`
	Events  string `script:"events" placeholder:"FILE" help:"Write progress as lines of JSON."`
	Verbose bool   `script:"verbose" short:"v" help:"Also show build logs, logins, copied paths and all steps, and no live view." usage:"also show logins, copied paths and all steps"`
}

// CopyFlags are for a run that copies systems.
type CopyFlags struct {
	NoSubstitute bool `script:"substitute=" initial:"yes" aliases:"no-substitutes" help:"Use no binary cache while deploying, here or on the nodes. The build may still use one." usage:"ask no binary cache, here or on the nodes"`
	NoGzip       bool `script:"compress=" initial:"yes" help:"Compress neither connections nor copies."`
	NoDelta      bool `script:"use_deltas=" initial:"yes" help:"Send whole store paths, and keep no systems here for later deltas." usage:"send whole paths, and keep no systems for later deltas"`
}

// ReportFlags name the report of an earlier run.
type ReportFlags struct {
	Resume   string `script:"resume" by:"set_resume" type:"onefile" xor:"report" placeholder:"REPORT" help:"Finish the run that wrote this report. Nodes that are already done are checked, but not rebooted again." usage:"finish the report's run, without repeating reboots"`
	Rollback string `script:"undo_report" by:"set_undo_report" is:"steps" type:"onefile" xor:"plan,report" placeholder:"REPORT" help:"Undo the run that wrote this report: each node that it changed returns to its earlier system." usage:"undo the report's run, dependents first"`
}

// RollbackFlags are the command rollback's own.
type RollbackFlags struct {
	To   RunID `script:"undo_choice" by:"choose_run" value:"run" xor:"run" placeholder:"RUN" help:"Return each node to the state that it had when this run, or the last deploy of this commit, ended. waggle history lists them." usage:"-"`
	Undo RunID `name:"run" script:"undo_choice" by:"choose_run" value:"run" xor:"run" placeholder:"RUN" help:"Undo the release of this run, and not the newest." usage:"-"`
	Hold bool  `script:"holding=set" only:"rollback" help:"Hold the nodes that go back, so that no deploy changes them." usage:"-"`
}

// HoldFlags are the command hold's own.
type HoldFlags struct {
	Release bool `script:"holding=end" only:"hold" help:"End the holds." usage:"-"`
}

// IfNeededFlag is the command reboot's own.
type IfNeededFlag struct {
	IfNeeded bool `script:"only_if_needed" by:"set_if_needed" is:"steps" help:"Only the nodes that have a system staged, or a new kernel, initrd, modules or parameters." usage:"-"`
}

// ExecFlags are the command exec's own.
type ExecFlags struct {
	Ordered bool `script:"ordered" help:"Go in dependency order, and skip the dependents of a failure." usage:"-"`
	Rolling bool `script:"rolling ordered" help:"Go in dependency order, lock each node, obey its limits, run its health checks, and stop at the first failure." usage:"-"`
}

// TTYFlag is the command ssh's own.
type TTYFlag struct {
	TTY bool `name:"tty" script:"wants_tty" only:"ssh" short:"t" help:"Give the command a terminal, as ssh -t does." usage:"-"`
}

// StatusFlags are the command status's own. waggle works out its own exit code.
type StatusFlags struct {
	ExitCode bool `script:"exit_code" is:"resolved" only:"status" help:"Exit 3 if any node needs attention." usage:"-"`
}

// OffFlags undo flags that were compiled into a script.
type OffFlags struct {
	NoReboot            bool `script:"reboot=" by:"set_reboot" is:"steps"`
	NoEager             bool `script:"eager="`
	NoForce             bool `script:"force=" is:"steps"`
	NoPushFirst         bool `script:"push_first="`
	NoWaves             bool `script:"waves= canary= soak="`
	NoRollbackOnFailure bool `script:"undo_on_failure="`
	NoPruneKeys         bool `script:"prune=" is:"steps"`
}

// scriptFlags are all that a script takes.
type scriptFlags struct {
	OnFlag
	RebootFlags
	Settings
	MessageFlag
	TurnFlags
	CopyFlags
	ReportFlags
	RollbackFlags
	HoldFlags
	IfNeededFlag
	ExecFlags
	TTYFlag
	StatusFlags
	OffFlags
}
