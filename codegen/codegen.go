// Package codegen turns a plan into a POSIX shell script, and validates it. The
// script is the plan's data followed by the files under runtime, which are the
// same for every hive, and which Split puts in a file of their own. The same
// plan and options always give the same bytes.
package codegen

import (
	"fmt"
	"slices"
	"strings"

	"waggle/plan"
)

// Options are what a script holds beside its plan.
type Options struct {
	// Flags are more defaults for the script, after those of the plan's settings.
	Flags []string
	// NeedsSelector makes the script refuse to run without --on.
	NeedsSelector bool
	// NoSystems marks a plan whose systems were not evaluated.
	NoSystems bool
	// Bundle makes the script verify and import the bundle that it lies in.
	Bundle bool
	// Local makes it deploy the machine that it runs on, and Sudo escalate there.
	Local, Sudo bool
	// Path is put in front of the PATH that the script is run with.
	Path string
}

// opening guards against a damaged file. The quoted text is a line end and a tab,
// which CRLF or expanded tabs change; the empty comments take up a CR, and no
// blank line may come before it, as a lone CR would be run as a command. Against a
// file that is cut short, the shell runs nothing of a brace group until it has read
// all of it.
const opening = `case '
	' in ?[!\ ]) ;; *) echo 'error: this script is damaged: it has CRLF line ends or expanded tabs; nothing was done' >&2 #
	echo 'hint: compile or copy it again; in git, mark it eol=lf in .gitattributes' >&2; exit 2 ;; esac #
trap 'echo "error: this script is cut short or damaged; nothing was done" >&2; exit 2' EXIT
{
argument_count=$#
`

const closing = `}
main "$@"
`

// Script gives the validated script for a plan.
func Script(p plan.Plan, o Options) ([]byte, error) {
	shared, err := sharedRuntime()
	if err != nil {
		return nil, err
	}
	own := ownPart(p, o, checksumOf(runtimeFile(shared)))
	// The runtime has been validated by itself, and the two meet between commands.
	if err := Validate("the script", own+closing); err != nil {
		return nil, err
	}
	return []byte(own + shared + closing), nil
}

// ownPart is all that depends on the hive. Both forms of a script open with it.
func ownPart(p plan.Plan, o Options, runtimeSum string) string {
	return header(p, o, runtimeSum) + opening + preflight(o) + "\n" + settings(p, o) + "\n" + hiveFunction(p)
}

func settings(p plan.Plan, o Options) string {
	var b strings.Builder
	b.WriteString("# compiled_settings: applies the flags that this script was compiled with.\ncompiled_settings() {\n\tparse_arguments")
	for _, arg := range compiledFlags(p, o) {
		b.WriteString(" " + string(Quote(arg)))
	}
	b.WriteString("\n")
	set := func(wanted bool, variable, value string) {
		if wanted {
			fmt.Fprintf(&b, "\t%s=%s\n", variable, Quote(value))
		}
	}
	set(p.ID != "", "plan_id", p.ID)
	if p.Revision != "" {
		fmt.Fprintf(&b, "\tassume_revision %s\n", Quote(p.Revision))
	}
	set(o.NeedsSelector, "needs_selector", "yes")
	set(o.NoSystems, "has_systems", "")
	set(o.Bundle, "in_bundle", "yes")
	set(o.Local, "local_run", "yes")
	set(o.Sudo, "local_sudo", "yes")
	return b.String() + "}\n"
}

func compiledFlags(p plan.Plan, o Options) []string { return slices.Concat(p.Settings.Args(), o.Flags) }
