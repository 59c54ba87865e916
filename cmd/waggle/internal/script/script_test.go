package script

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"waggle/cmd/waggle/internal/console"
	"waggle/cmd/waggle/internal/session"
)

func sessionForTest(t *testing.T) *session.Session {
	s := &session.Session{Ctx: t.Context(), Console: new(console.Console)}
	t.Cleanup(s.Close)
	return s
}

func TestTheScriptGetsAReportAsUTF8(t *testing.T) {
	const report = `{"version": 1, "nodes": {"蜂": {}}}`
	wide := func(order binary.ByteOrder) string {
		data, err := binary.Append(nil, order, utf16.Encode([]rune("\uFEFF"+report)))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	// Reports of the first release hold a node's bytes as they came.
	const latin1 = "{\"cause\": \"caf\xe9\"}"
	for saved, want := range map[string]string{
		report: report, "\uFEFF" + report: report, wide(binary.LittleEndian): report, wide(binary.BigEndian): report, latin1: latin1,
	} {
		s, file := sessionForTest(t), filepath.Join(t.TempDir(), "report")
		if err := os.WriteFile(file, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		earlier, err := DecodeReport(s, file)
		if err == nil {
			err = RunShell(s, []byte(`printf %s "$1" | cmp - "$WAGGLE_EARLIER"`), Launch{Earlier: earlier, Args: Arguments{want}})
		}
		if err != nil {
			t.Errorf("%q: %v", saved, err)
		}
	}
}

func TestAReportIsNotInherited(t *testing.T) {
	t.Setenv("WAGGLE_EARLIER", "/of/another/run")
	if err := RunShell(sessionForTest(t), []byte(`test -z "${WAGGLE_EARLIER+set}"`), Launch{}); err != nil {
		t.Error(err)
	}
}

func TestRetryCommandDropsWhatTheScriptAdds(t *testing.T) {
	got := retryCommand([]string{
		"apply", "--on", "a", "--reboot", "--on=-b", "--resume", "r", "--resume=r", "--rollback", "r", "--rollback=r", "--report", "it's here", "--", "boot",
	})
	if _, args, _ := strings.Cut(got, " "); args != `apply --reboot --report 'it'\''s here' boot` {
		t.Errorf("got %s", got)
	}
}
