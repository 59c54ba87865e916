package codegen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"waggle/plan"
)

const usageShell = `# The script's help. Generated from plan/flags.go.

# usage: prints the help.
usage() {
	cat <<'END-OF-USAGE'
Deploys the nodes listed at the top of this file, in dependency order.

Usage: deploy [GOAL] [FLAG...]
       deploy rollback [--to RUN | --to COMMIT | --run RUN] [--hold] [FLAG...]
       deploy hold [--on SELECTOR] (-m WHY | --release)
       deploy reboot [--if-needed] [FLAG...]
       deploy exec [--ordered | --rolling] [FLAG...] -- COMMAND...
       deploy ssh NODE [--tty] [-- COMMAND...]
       deploy status [--exit-code] [FLAG...]
       deploy history [FLAG...]

status and history are for programs: they print a line of JSON for each node.
For people, waggle status and waggle history draw tables.

Goals: %s

%s
%s

Exit status: 0 all done, 1 some node is not, 2 refused with nothing changed,
3 a node needs attention (status --exit-code), 130 or 143 interrupted.

Example: deploy --on @routers,@servers --reboot
END-OF-USAGE
}
`

// The help's width, and the column at which it describes a flag.
const usageWidth, usageColumn = 79, 27

// helpOrder puts flags of one subject together. A flag that is not named here comes after these.
var helpOrder = strings.Fields(`
	--on --reboot --reboot-if-needed
	--parallel --eager --halt --push-first --waves --canary --soak --rollback-on-failure
	--message --allow-unreachable --ignore-limit --resume --rollback --dry-run --confirm
	--force --force-replace-unknown-profiles --overwrite --no-hooks --take-over --specialisation --no-specialisation --install-bootloader
	--ask-sudo-password --no-keys --prune-keys --keys-dir --hive-dir
	--no-substitute --no-gzip --no-delta --report --joblog --events --verbose`)

func flagsInHelp() []plan.Flag {
	place := func(flag plan.Flag) int { return cmp.Or(slices.Index(helpOrder, flag.Name)+1, len(helpOrder)+1) }
	flags := slices.DeleteFunc(slices.Clone(plan.Flags), func(flag plan.Flag) bool { return flag.Usage == "" })
	slices.SortStableFunc(flags, func(a, b plan.Flag) int { return place(a) - place(b) })
	return append(flags, plan.Flag{Name: "--help", Short: "-h", Usage: "show this"})
}

// usageFile gives base/usage.sh.
func usageFile() string {
	var lines strings.Builder
	for _, flag := range flagsInHelp() {
		short := ""
		if flag.Short != "" {
			short = flag.Short + ","
		}
		left := fmt.Sprintf("  %-3s %s", short, strings.TrimSpace(flag.Name+" "+flag.Placeholder))
		if len(left) >= usageColumn {
			lines.WriteString(left + "\n")
			left = ""
		}
		fmt.Fprintf(&lines, "%-*s%s\n", usageColumn, left, flag.Usage)
	}
	var off []string
	for _, flag := range plan.FlagsOf(plan.OffFlags{}) {
		off = append(off, flag.Name)
	}
	notes := "Flags that were compiled in are undone by " + strings.Join(off, ", ") +
		" and --halt\u00a0never. WAGGLE_REVISION names the commit that is deployed, where git cannot."
	return fmt.Sprintf(usageShell, strings.Join(plan.GoalsInHelp(), ", "), lines.String(), wrapped(notes))
}

// wrapped breaks a text into lines, but not at a no-break space, which becomes a plain one.
func wrapped(text string) string {
	var lines []string
	for word := range strings.SplitSeq(text, " ") {
		word = strings.ReplaceAll(word, "\u00a0", " ")
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= usageWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
