package codegen

// A record is a set of named texts that one program of the runtime hands to another. It travels
// as words NAME=VALUE: the arguments of a function, or one line in which tabs part them. An empty
// field is left out, and a reader skips a name that it does not know.
//
// The shell holds one record of each kind, in the variables PREFIX+NAME. awk holds it in an array.
type record struct {
	name, prefix string
	fields       []string
}

// aimRecord is the state that one node should have, and all that a job knows of the command.
// Where a field holds a system, a command may write "hive" for the node's own.
var aimRecord = record{"aim", "aim_", []string{
	"node", // the node's name, where aims are listed
	"goal", // the word for the aim in plans and histories; no choice rests on it

	"system",         // the system that the aim is about
	"copies",         // the node is to have that system in its store
	"builds",         // the derivation from which it builds that itself
	"platform",       // what the system is built for
	"runs",           // the system that should run, or nothing for whichever does
	"boots",          // the one that should boot next, or "installed" for whichever the profile holds
	"profile",        // the one that the profile should hold
	"specialisation", // a name, "/" for none, or nothing for whichever runs
	"returns",        // the system has run here before, so it must still be there, and its pre-switch checks are skipped

	"reboot",         // when the node reboots: never, if-needed, always (with every change) or all (even if unchanged)
	"asked_reboot",   // what the run asked for, before the node's own deployment.reboot
	"never_reboots",  // no flag would make it reboot
	"switches_first", // it is switched live before a reboot that the run asked for
	"awaited",        // other nodes wait for it

	"replaces",         // the systems that it may have now, or nothing for any
	"replaces_both",    // both what runs and the profile must be among those, and not only the one that is set
	"replaces_hint",    // what the user can do if it has another
	"replaces_unknown", // it may lose a profile that this machine's store lacks
	"takes_over",       // its machine may belong to another node
	"plan",             // the saved plan that holds it to what that saw

	"force",           // it is activated even if unchanged, or unsafe without a reboot
	"installs_loader", // its boot loader is installed anew
	"rehearses",       // it only shows what an activation would do
	"unprivileged",    // the job goes on without root's rights
	"may_revert",      // deployment.rollback applies
	"command",         // the user's command runs: "locked" as a change, or "free" of lock and limits
	"keys",            // "replace" them, "restore" missing ones, or restore those that a reboot has "wiped"
	"prunes",          // keys that have left the hive are removed
	"checks",          // "hive" to record the hive's checks; "lenient" if only recorded ones must pass
	"extras",          // the steps that the node's options add: before, early-keys, keys, health, after

	"finished",       // how the node ended in the run that this one resumes, if it was done
	"finished_steps", // its steps in that run
}}

// decisionRecord is what decide makes of an aim and a node's state. An earlier one is what a
// saved plan or --confirm holds the node to.
var decisionRecord = record{"decision", "", []string{
	"verdict",  // unchanged, change, undecided, conflict or stale
	"steps",    // in the order in which they are taken
	"action",   // of the activation: switch, boot, test or dry-activate
	"manner",   // of the activation: plain, forced past a switch inhibitor, or back to an earlier system
	"variant",  // the specialisation to activate
	"reboots",  // yes, maybe or no
	"owed",     // what the node's record owes until the change has been seen to end
	"disturbs", // the change may disturb a service, and so obeys limits

	"problem",    // why the node must not be changed
	"remedy",     // what the user can do about it
	"own_reboot", // the problem is that the node is this machine

	"headline",    // the steps and their reasons, for the log
	"achievement", // what a summary says once they are taken
	"pending",     // why it will still need a reboot
	"warning",
	"outcome_word", // for a preview: one word, the reasons, and the steps
	"reasons",
	"spelled_steps",
	"look", // all that as JSON, for --events

	"has_state", // the node was looked at, and had the boot id and the systems that follow
	"state_boot",
	"state_running",
	"state_booted",
	"state_profile",
}}

// resultRecord is how a job has ended, or how far it has come.
var resultRecord = record{"result", "result_", []string{
	"status",
	"cause",
	"hint",
	"step",  // the one that the cause is about
	"steps", // those that were taken
	"started",
	"ended", // nothing while the job is under way
	"old_system",
	"old_profile",
	"pending",   // why the node needs a reboot
	"owes",      // its after hooks are owed
	"recorded",  // its change has begun
	"continued", // that change took up an earlier run's
	"blocker",   // the vertex whose failure held it back
}}

// runRecord is what the floors below a command know of the run as a whole.
var runRecord = record{"run", "run_", []string{
	"goal",   // the word for it in reports, events and hooks
	"reboot", // its reboot flag, for those too
	"marks",  // more members for the head of its report, as JSON that ends in a comma
	"size",   // how many nodes it has
	"waves",  // and how many waves
	"halt",   // when failures stop it: never, first, N or N%
	"raw",    // the nodes' output is its result, and is passed on as it is
	"pool",   // the pool whose jobs are running, if any
}}

var deployerRecords = []record{aimRecord, decisionRecord, resultRecord, runRecord}
