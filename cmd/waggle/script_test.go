package main

import (
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"unicode/utf16"
)

func sessionForTest(ctx context.Context, t *testing.T) *session {
	s := &session{ctx: ctx, console: new(console)}
	t.Cleanup(s.close)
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
		s, file := sessionForTest(t.Context(), t), filepath.Join(t.TempDir(), "report")
		if err := os.WriteFile(file, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		earlier, err := s.readReport(file)
		if err == nil {
			err = s.runShell([]byte(`printf %s "$1" | cmp - "$WAGGLE_EARLIER"`), launch{earlier: earlier, args: arguments{want}})
		}
		if err != nil {
			t.Errorf("%q: %v", saved, err)
		}
	}
}

func TestAReportIsNotInherited(t *testing.T) {
	t.Setenv("WAGGLE_EARLIER", "/of/another/run")
	if err := sessionForTest(t.Context(), t).runShell([]byte(`test -z "${WAGGLE_EARLIER+set}"`), launch{}); err != nil {
		t.Error(err)
	}
}

func TestAnInterruptDoesNotWaitForASilentPipe(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	_, err = sessionForTest(ctx, t).readInput("the plan", maxPlan, func() (*os.File, error) {
		interrupt()
		return reader, nil
	})
	if err := errors.Join(err, writer.Close()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
