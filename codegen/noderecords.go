package codegen

import (
	"fmt"
	"strings"
)

// activationRecord is what a node is asked to activate, and how.
var activationRecord = record{"activation", "asked_", []field{
	{"system", inShell}, // it may end in /specialisation/NAME
	{"action", inShell}, // switch, boot, test or dry-activate
	{"mode", inShell},   // plain, forced past a switch inhibitor, or back to an earlier system
	{"installs_loader", inShell},
	{"first_profile", inShell}, // if set, the profile is set to that system first

	{"patience", inShell}, // if set, the node goes back by itself unless it sees a new login within so many seconds
	{"grace", inShell},    // and then a confirmation within so many
	{"old_system", inShell},
	{"old_profile", inShell},
	{"old_boot", inShell},
	{"reverts_on", inShell}, // with "lock-out", a failed activation is left as it is

	{"ignored_units", inShell},

	{"tried", inShell},       // if set, that system only gets a boot entry, for a trial boot,
	{"fallback", inShell},    // and this one is made the default
	{"confirms", inShell},    // if set, it ends a trial boot well, and only in the boot with that id
	{"new_profile", inShell}, // what the profile is then set to, if anything

	{"name", inShell},       // of its folder on the node
	{"seen_lines", inShell}, // how much of its log the deployer has
	{"room", inShell},       // the most bytes of the log to send, if set
	{"keys", inShell},       // the names of the keys that it may wait for

	// The node adds these for the program that runs apart from the session.
	{"run", inShell},
	{"boot_id", inShell},
	{"profile", inShell},
	{"incoming", inShell},
	{"kept_keys", inShell},
}}

// recordedRecord is stored on a node, as the lines "NAME VALUE" that node/common/record.sh describes.
// Its names never change.
var recordedRecord = record{"recorded", "recorded_", []field{
	{"name", inShell}, // the node's

	{"machine", inShell}, // these four tell the machine from a clone
	{"key", inShell},
	{"hardware", inShell},
	{"host", inShell},

	{"change", inShell}, // RUN.VERTEX
	{"holder", inShell}, // who makes it
	{"owed", inShell},
	{"system", inShell}, // that it brings
	{"found", inShell},  // the system that ran when this try began
	{"from", inShell},   // what ran, and what the profile held, before the first try
	{"from_profile", inShell},
	{"from_variant", inShell}, // the specialisation that ran then
	{"from_boot", inShell},    // and what was to boot, if that was known
	{"to_profile", inShell},   // what the profile is to hold, and what is to boot
	{"to_boot", inShell},
	{"moves", inShell},    // as in the history
	{"inherits", inShell}, // it finishes or undoes the change before it, and takes over the keys that this has kept
	{"good", inShell},     // the last system that was seen well
	{"phase", inShell},
}}

// trialRecord is stored on a node in the same way, as the mark that node/nixos/shared/trial.sh describes.
// Its names never change.
var trialRecord = record{"trial", "trial_", []field{
	{"system", inShell},   // that is tried; this and the next may end in /specialisation/NAME
	{"fallback", inShell}, // the default meanwhile
	{"holder", inShell},   // who has armed it
	{"boot_id", inShell},  // and in which boot
	{"profile", inShell},  // what the profile held then, and what was to boot
	{"default", inShell},
	{"generation", inShell}, // the link of a generation that Waggle had made for the tried system, if any
}}

// pastRecord is stored on a node, as a line of its history. decide/history.awk describes those.
// Its names never change.
var pastRecord = record{"past", "past_", []field{
	{"run", inShell},
	{"boot_id", inAwk}, // when the line was written, by the node: in which boot, how many seconds into that, and the Unix time
	{"uptime", inAwk},
	{"clock", inAwk},
	{"tie_boot", inAwk}, // the node had that uptime in that boot between two readings of the run's stopwatch
	{"tie_uptime", inAwk},
	{"tie_from", inAwk},
	{"tie_to", inAwk},

	// A line "change" has these.
	{"time", inAwk},    // by the deployer's clock, and so only for people
	{"started", inAwk}, // the run's stopwatch at that time
	{"by", inAwk},
	{"revision", inAwk},
	{"lineage", inAwk}, // by which that commit is known after a rebase or a squash; base/lineage.awk describes it
	{"message", inAwk},
	{"goal", inShell},
	{"undoes", inAwk}, // "run ID", "to ID" or "report"
	{"action", inShell},
	{"policy", inAwk}, // the reboot flag
	{"steps", inShell},
	{"keys", inAwk},      // "yes" if it changes any, or "command" for a profile's activate command
	{"moves", inShell},   // "yes" if it gives the node another state, "boots" if it only boots what was staged, or "no"
	{"continues", inAwk}, // it takes up an unfinished change, and has the state that this started from
	{"mark", inAwk},      // of its aim
	{"release", inAwk},   // the marks of all the run's aims; for a rollback, of its nodes' names
	{"system", inShell},
	{"specialisation", inAwk},
	{"to_profile", inAwk},
	{"to_boot", inAwk},
	{"from", inShell},
	{"from_profile", inShell},
	{"from_specialisation", inAwk},
	{"from_boot", inAwk},
	{"activated", inAwk},    // when the system that it found had been activated, by the node's clock
	{"generation", inShell}, // the profile's highest before the change

	// A line "result" has these.
	{"result", inShell},
	{"running", inShell},
	{"profile", inAwk},
	{"boot", inAwk},
	{"replaced_keys", inAwk}, // their paths, for people
	{"last_generation", inAwk},
	{"last_specialisation", inAwk},
}}

// unnamedLines gives the order of the values in version 1 of the history, which has no names.
var unnamedLines = [][2]string{
	{"change", "run system from from_profile generation time by revision goal undoes action policy steps keys message specialisation from_specialisation"},
	{"result", "run result running profile last_generation last_specialisation"},
}

// activationShell gives node/common/shared/activation_fields.sh.
func activationShell() string {
	return generatedRecords + activationRecord.reader() + activationRecord.writer()
}

// trialShell gives node/nixos/shared/trial_fields.sh.
func trialShell() string { return generatedRecords + trialRecord.reader() }

// storedRecordsShell gives node/common/stored_fields.sh.
func storedRecordsShell() string {
	var script strings.Builder
	for _, line := range unnamedLines {
		fmt.Fprintf(&script, "\t\t/^%s\t[0-9a-f]*\t/{\n", line[0])
		for at, name := range strings.Fields(line[1]) {
			fmt.Fprintf(&script, "\t\t\ts/\t/&%s=/%d\n", name, at+1)
		}
		script.WriteString("\t\t}\n")
	}
	return generatedRecords + recordedRecord.reader() + recordedRecord.writer() + pastRecord.reader() + `
# name_old_fields [SED-OPTION...]: passes a history on, with names in the lines of version 1.
# shellcheck disable=SC2120
name_old_fields() {
	LC_ALL=C sed -e '
` + script.String() + "\t' \"$@\"\n}\n"
}
