package codegen

// A record is a set of named texts that one program of the runtime hands to another. It travels
// as words NAME=VALUE: the arguments of a function, or one line in which tabs part them. An empty
// field is left out, and a reader skips a name that it does not know.
//
// The shell holds one record of each kind, in the variables PREFIX+NAME. awk holds it in an array.
type record struct {
	name, prefix string
	fields       []field
}

type field struct {
	name string
	// Every variable makes a fork slower, so a field that only awk reads gets none.
	hasVariable bool
}

const inShell, inAwk = true, false

// aimRecord is the state that one node should have, and all that a job knows of the command.
// Where a field holds a system, a command may write "hive" for the node's own.
var aimRecord = record{"aim", "aim_", []field{
	{"node", inAwk},   // the node's name, where aims are listed
	{"goal", inShell}, // the word for the aim in plans and histories; no choice rests on it

	{"system", inAwk},              // the system that the aim is about
	{"copies", inAwk},              // the node is to have that system in its store
	{"builds", inShell},            // the derivation from which it builds that itself
	{"platform", inAwk},            // what the system is built for
	{"runs", inShell},              // the system that should run, or nothing for whichever does
	{"boots", inShell},             // the one that should boot next, or "installed" for whichever the profile holds
	{"profile", inShell},           // the one that the profile should hold
	{"specialisation", inShell},    // a name, "/" for none, or nothing for whichever runs
	{"boot_specialisation", inAwk}, // the same for the next boot
	{"mark", inShell},              // stands for the node and all of the above, in a release
	{"returns", inAwk},             // the system has run here before, so it must still be there, and its pre-switch checks are skipped

	{"reboot", inAwk},         // when the node reboots: never, if-needed, always (with every change) or all (even if unchanged)
	{"asked_reboot", inShell}, // what the run asked for, before the node's own deployment.reboot
	{"never_reboots", inAwk},  // no flag would make it reboot
	{"switches_first", inAwk}, // it is switched live before a reboot that the run asked for
	{"awaited", inAwk},        // other nodes wait for it
	{"jump_host", inAwk},      // and are reached through it
	{"trial", inShell},        // if set, a reboot into another system is a trial boot, to be confirmed within so many seconds

	{"replaces", inAwk},         // the systems that it may have now, or nothing for any
	{"replaces_hint", inAwk},    // what the user can do if it has another
	{"replaces_unknown", inAwk}, // the run overrides deployment.replaceUnknownProfiles
	{"keeps_unknown", inShell},  // it may not lose a profile that this machine's store lacks
	{"takes_over", inAwk},       // its machine may belong to another node
	{"revision", inAwk},         // the commit that the system comes from; it replaces none from a commit that this one lacks
	{"author", inAwk},           // who deploys it, and from where
	{"passes_holds", inAwk},     // a hold does not keep the node from it
	{"plan", inShell},           // the saved plan that holds it to what that saw

	{"force", inAwk},             // it is activated even if unchanged, or unsafe without a reboot
	{"installs_loader", inShell}, // its boot loader is installed anew
	{"rehearses", inAwk},         // it only shows what an activation would do
	{"unprivileged", inShell},    // the job goes on without root's rights
	{"may_revert", inShell},      // deployment.rollback applies
	{"command", inShell},         // the user's command runs: "locked" as a change, or "free" of lock and limits
	{"keys", inShell},            // "replace" them, "restore" missing ones, or restore those that a reboot has "wiped"
	{"old_keys", inShell},        // the run whose replaced keys come back
	{"holds", inShell},           // its hold is to be "set", or to "end"
	{"skips_hooks", inAwk},       // only duringReboot hooks run
	{"prunes", inShell},          // keys that have left the hive are removed
	{"checks", inShell},          // "hive" to record the hive's checks; "lenient" if only recorded ones must pass
	{"extras", inAwk},            // the steps that the node's options add: before, early-keys, keys, health, parts, after, or put-off for after hooks that do not run

	{"finished", inShell},       // how the node ended in the run that this one resumes, if it was done
	{"finished_steps", inShell}, // its steps in that run
}}

// decisionRecord is what decide makes of an aim and a node's state. An earlier one is what a
// saved plan or --confirm holds the node to.
var decisionRecord = record{"decision", "", []field{
	{"verdict", inShell},             // unchanged, change, undecided, held, conflict or stale
	{"steps", inShell},               // in the order in which they are taken
	{"action", inShell},              // of the activation: switch, boot, test or dry-activate
	{"mode", inShell},                // of the activation: plain, forced past a switch inhibitor, or back to an earlier system
	{"next_specialisation", inShell}, // the specialisation to activate
	{"to_running", inShell},          // what will run, be in the profile and boot next, as far as the aim says
	{"to_profile", inShell},
	{"to_boot", inShell},
	{"to_try", inShell}, // the system of a trial boot, and the default meanwhile; either may end in /specialisation/NAME
	{"fallback", inShell},
	{"has_timer", inShell}, // that boot ends by itself at its deadline
	{"pruned", inShell},    // the keys to remove, as quoted words
	{"keys", inAwk},        // and those that are, or may be, replaced
	{"has_keys", inAwk},    // those two lists are whole
	{"reboots", inAwk},     // yes, maybe or no
	{"owed", inShell},      // what the node's record owes until the change has been seen to end
	{"disturbs", inShell},  // the change may disturb a service, and so obeys limits

	{"problem", inShell},    // why the node must not be changed
	{"remedy", inShell},     // what the user can do about it
	{"own_reboot", inShell}, // the problem is that the node is this machine
	{"lacks_room", inShell}, // or that the change does not fit
	{"unjudged", inShell},   // a commit, and its lineage, that has to be compared with the checkout before the rest counts
	{"rescue", inShell},     // what a person can do if it does not come back from its reboot

	{"headline", inShell},    // the steps and their reasons, for the log
	{"achievement", inShell}, // what a summary says once they are taken
	{"pending", inShell},     // why it will still need a reboot
	{"warning", inShell},
	{"outcome_word", inAwk}, // for a preview: one word, the reasons, and the steps
	{"reasons", inAwk},
	{"spelled_steps", inAwk},
	{"protection", inAwk}, // whether its reboot is protected
	{"look", inShell},     // all that as JSON, for --events

	{"has_state", inAwk}, // the node was looked at, and had the boot id and the systems that follow
	{"state_boot", inAwk},
	{"state_running", inAwk},
	{"state_booted", inAwk},
	{"state_profile", inAwk},
}}

// resultRecord is how a job has ended, or how far it has come.
var resultRecord = record{"result", "result_", []field{
	{"status", inShell},
	{"cause", inShell},
	{"state", inShell}, // what a failure has left the node as, which the cause may say too
	{"hint", inShell},
	{"step", inShell},  // the one that the cause is about
	{"steps", inShell}, // those that were taken
	{"started", inShell},
	{"ended", inShell}, // nothing while the job is under way
	{"old_system", inShell},
	{"old_specialisation", inShell},
	{"old_profile", inShell},
	{"old_boot", inShell},
	{"pending", inShell},   // why the node needs a reboot
	{"owes", inShell},      // its after hooks are owed
	{"recorded", inShell},  // its change has begun
	{"moves", inShell},     // that change gives the node another system
	{"continued", inShell}, // that change took up an earlier run's
	{"blocker", inShell},   // the vertex whose failure held it back
}}

// runRecord is what the floors below a command know of the run as a whole.
var runRecord = record{"run", "run_", []field{
	{"goal", inShell},    // the word for it in reports, events and hooks
	{"reboot", inShell},  // its reboot flag, for those too
	{"marks", inShell},   // more members for the head of its report, as JSON that ends in a comma
	{"note", inShell},    // a line for its opening and its preview
	{"size", inShell},    // how many nodes it has
	{"waves", inShell},   // and how many waves
	{"halt", inShell},    // when failures stop it: never, first, N or N%
	{"spares", inShell},  // who does not hold back the nodes that wait for it: an "offline" node that may be, or "all"; the order may then give way
	{"retries", inShell}, // "all" if a retry has to take the finished nodes too
	{"release", inShell}, // the marks of its aims
	{"raw", inShell},     // the nodes' output is its result, and is passed on as it is
	{"pool", inShell},    // the pool whose jobs are running, if any
	{"crowded", inShell}, // the job that starts has no place under --parallel yet
}}
