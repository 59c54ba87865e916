package nixeval

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// The numbers in Nix's log format internal-json that a buildLog reads.
const (
	levelInfo      = 3
	activityBuilds = 104
	activityBuild  = 105
	resultLogLine  = 101
	resultProgress = 105
)

// tailLines is how much of a failed build's log goes into its error.
const tailLines = 10

// A buildLog follows one run of Nix through its log in that format.
type buildLog struct {
	options Options
	// counter is the activity whose progress is the count of builds.
	counter      int64
	built, total int
	// running holds the activities of the builds under way, the latest last.
	running     []int64
	derivations map[int64]string
	tails       map[string][]string
}

func newBuildLog(options Options) *buildLog {
	return &buildLog{options: options, derivations: map[int64]string{}, tails: map[string][]string{}}
}

// decode gives what Nix would have printed in place of the line, without builders' output.
func (b *buildLog) decode(line string) string {
	record, isRecord := strings.CutPrefix(line, "@nix ")
	if !isRecord {
		return line + "\n"
	}
	entry := gjson.Parse(record)
	id, kind, first := entry.Get("id").Int(), entry.Get("type").Int(), entry.Get("fields.0")
	switch action := entry.Get("action").Str; {
	case action == "msg":
		return b.withTail(entry.Get("msg").Str)
	case action == "start":
		b.start(id, kind, first.Str)
		if entry.Get("level").Int() <= levelInfo && entry.Get("text").Str != "" {
			return entry.Get("text").Str + "..."
		}
	case action == "stop" && b.derivations[id] != "":
		b.running = slices.DeleteFunc(b.running, func(other int64) bool { return other == id })
		b.report()
	case action == "result" && kind == resultLogLine:
		b.takeLine(b.derivations[id], colours.ReplaceAllString(first.Str, ""))
	case action == "result" && kind == resultProgress && id == b.counter:
		// For a moment, Nix counts a build that has ended as expected too.
		if built := int(first.Int()); built > b.built {
			b.built, b.total = built, max(b.total, built)
		} else {
			b.total = int(entry.Get("fields.1").Int())
		}
		b.report()
	}
	return ""
}

func (b *buildLog) start(id, kind int64, derivation string) {
	switch kind {
	case activityBuilds:
		b.counter = id
	case activityBuild:
		b.derivations[id], b.running = derivation, append(b.running, id)
		b.report()
	}
}

func (b *buildLog) takeLine(derivation, line string) {
	if derivation == "" {
		return
	}
	if b.options.BuildLogs {
		b.options.log(packageOf(derivation) + "> " + line)
	}
	tail := append(b.tails[derivation], line)
	b.tails[derivation] = tail[max(0, len(tail)-tailLines):]
}

// withTail adds the end of a build's log to the first error about it. In this format
// only a daemon does that itself.
func (b *buildLog) withTail(message string) string {
	plain := colours.ReplaceAllString(message, "")
	found := quotedPath.FindStringSubmatch(plain)
	if found == nil || !strings.HasPrefix(plain, "error:") {
		return message
	}
	tail := b.tails[found[1]]
	delete(b.tails, found[1])
	if len(tail) == 0 || strings.Contains(plain, " log lines:") {
		return message
	}
	return message + "\n       the last lines of its log:\n       > " + strings.Join(tail, "\n       > ")
}

func (b *buildLog) report() {
	if b.options.OnBuild == nil || b.total == 0 {
		return
	}
	current := ""
	if len(b.running) > 0 {
		current = packageOf(b.derivations[b.running[len(b.running)-1]])
	}
	b.options.OnBuild(b.built, b.total, current)
}

func packageOf(derivation string) string { return strings.TrimSuffix(nameOf(derivation), ".drv") }
