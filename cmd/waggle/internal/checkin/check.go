package checkin

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"waggle/hive"
)

// mostLines bounds each part of a diff, but for the settings.
const mostLines = 40

// Check reports whether the files are current, and tells out how they are not.
func (c Compiled) Check(out io.Writer, ignoreSystems bool) (bool, error) {
	view := func(text string) string { return text }
	scriptView := view
	if ignoreSystems {
		scriptView = withoutStorePaths
	}
	said, err := check(c.target.Script, string(c.script), scriptView, scriptChanges)
	if err == nil && c.target.runtime != "" {
		var more string
		more, err = check(c.target.runtime, string(c.runtime), view, runtimeChanges)
		said += more
	}
	fmt.Fprint(out, said)
	return said == "", err
}

// check gives what there is to say of one file, of which view gives the part that counts.
func check(file, wanted string, view func(string) string, changes func(name, old, wanted string) string) (string, error) {
	name := hive.Printable(file)
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return name + " does not exist; compile it without --check\n", nil
	} else if err != nil {
		return "", err
	}
	old, wanted := view(string(content)), view(wanted)
	verdict := name + " is out of date; compile it again without --check\n"
	switch wanted {
	case old:
		return "", nil
	case strings.ReplaceAll(old, "\r\n", "\n"):
		return name + " has CRLF line ends, which no shell runs; mark it eol=lf in .gitattributes\n" + verdict, nil
	}
	return changes(name, old, wanted) + verdict, nil
}

// scriptChanges shows every changed setting, and then the start of what else differs.
func scriptChanges(name, old, wanted string) string {
	oldHive, oldRuntime := parts(strings.ReplaceAll(old, "\r\n", "\n"))
	newHive, newRuntime := parts(wanted)
	text := titled("Settings", udiff.Unified(name, "compiled", withoutStorePaths(oldHive), withoutStorePaths(newHive))) +
		titled("Store paths", excerpt(changedLines(storePathLines(oldHive), storePathLines(newHive)))) +
		runtimeChanges(name, oldRuntime, newRuntime)
	if text == "" {
		return excerpt(udiff.Unified(name, "compiled", old, wanted))
	}
	return text
}

func runtimeChanges(name, old, wanted string) string {
	return titled("The runtime", excerpt(udiff.Unified(name, "compiled", old, wanted)))
}

// parts cuts a script after its hive. What follows is the runtime, or what loads it.
func parts(script string) (own, runtime string) {
	const endOfHive = "\nEND-OF-HIVE\n}\n"
	at := strings.LastIndex(script, endOfHive)
	if at < 0 {
		return "", script
	}
	return script[:at+len(endOfHive)], script[at+len(endOfHive):]
}

var storePath = regexp.MustCompile(`/[0-9a-df-np-sv-z]{32}-[\w+.?=-]+`)

func withoutStorePaths(text string) string { return storePath.ReplaceAllString(text, "/...") }

// storePathLines gives the fields that hold a store path, each with the name of its block.
func storePathLines(own string) string {
	var b strings.Builder
	block := ""
	for line := range strings.Lines(own) {
		if field, isField := strings.CutPrefix(line, "  "); !isField {
			block = strings.TrimSpace(line)
		} else if storePath.MatchString(field) {
			b.WriteString(" " + block + ": " + field)
		}
	}
	return b.String()
}

// changedLines is a diff without context, of lines that start with a space.
func changedLines(old, wanted string) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(udiff.Unified("", "", old, wanted))), func(line string) bool {
		return !strings.HasPrefix(line, "- ") && !strings.HasPrefix(line, "+ ")
	}), "")
}

func excerpt(text string) string {
	lines := slices.Collect(strings.Lines(text))
	if more := len(lines) - mostLines; more > 1 {
		return strings.Join(lines[:mostLines], "") + fmt.Sprintf("... and %d lines more\n", more)
	}
	return text
}

func titled(title, text string) string {
	if text == "" {
		return ""
	}
	return title + ":\n" + text
}
