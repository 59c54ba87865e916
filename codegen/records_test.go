package codegen

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	namedWord = regexp.MustCompile(`[ \t]["']?([a-z_]+)=`)
	// fieldTakers are the shell's commands whose words are fields, and the records that they are of.
	fieldTakers = map[*regexp.Regexp][]record{
		regexp.MustCompile(`\b(aim_by_\w+|begin_aim|deploy|bring_systems)( .*)`):                              {aimRecord},
		regexp.MustCompile(`\b(set_decision)( .*)`):                                                           {decisionRecord},
		regexp.MustCompile(`\b(set_result)( .*)`):                                                             {resultRecord},
		regexp.MustCompile(`\b(set_activation|root activate|set --)( .*\b(?:action|patience|run|system)=.*)`): {activationRecord},
		regexp.MustCompile(`\b(set_recorded|root record)( .*)`):                                               {recordedRecord},
		regexp.MustCompile(`\b(add_to_history|set_past|join_fields|describe_run)( .*)`):                       {pastRecord, aimRecord},
		regexp.MustCompile(`\b(set_run)( .*)`):                                                                {runRecord},
	}
	fieldArrays = map[string]record{
		"aim": aimRecord, "common": aimRecord, "decision": decisionRecord, "expected": decisionRecord, "result": resultRecord, "run": runRecord,
		"past": pastRecord, "entry": pastRecord,
	}
)

// A reader skips a name that it does not know, so a misspelt one would be lost without a word.
func TestEveryFieldThatIsNamedExists(t *testing.T) {
	require := func(file, name string, records ...record) {
		if !slices.ContainsFunc(records, func(r record) bool { return slices.Contains(r.names(), name) }) {
			t.Errorf("%s names %s, which is no field of %s", file, name, records[0].name)
		}
	}
	for _, file := range runtimeSources(t, ".sh") {
		source := strings.ReplaceAll(runtimeSource(t, file), "\\\n", "")
		for taker, records := range fieldTakers {
			for _, call := range taker.FindAllStringSubmatch(source, -1) {
				for _, word := range namedWord.FindAllStringSubmatch(call[2], -1) {
					require(file, word[1], records...)
				}
			}
		}
	}
	for _, file := range runtimeSources(t, ".awk") {
		for _, use := range regexp.MustCompile(`\b(\w+)\[(?:[^]]*, )?"(\w+)"\]`).FindAllStringSubmatch(runtimeSource(t, file), -1) {
			if r, isRecord := fieldArrays[use[1]]; isRecord {
				require(file, use[2], r)
			}
		}
	}
}

func TestARecordSkipsWhatItDoesNotKnow(t *testing.T) {
	const program = `open_run() {
	open_workspace
	join_fields result later=1 "cause=a=b	\$c '*" hint= status=done
	echo '{ read_record("result", $0, r); print record_line("result", r) "\tlater=2" }' >"$work/echo.awk"
	read_record result "$(say "$record_line" | run_awk fields records echo --)"
	with_result printf '[%s]'
	exit
}
`
	underEachShell(t, "result", func(t *testing.T, shell string) {
		if run := runAltered(t, shell, planOf("a", nil), program, nil); run.stdout != "[status=done][cause=a=b $c '*]" {
			t.Errorf("got %q\n%s", run.stdout, run.stderr)
		}
	})
}
