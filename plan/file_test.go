package plan

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

func TestEveryVersionOpensWhole(t *testing.T) {
	for version := 1; version <= Version; version++ {
		data := stored(t, version)
		again, err := decoded(t, data).Encode()
		if diff := cmp.Diff(string(data), string(again)); err != nil || diff != "" {
			t.Errorf("version %d: %v (-stored +written again):\n%s", version, err, diff)
		}
	}
}

func TestLayoutMakesNoDifference(t *testing.T) {
	data := version1(t)
	var compact bytes.Buffer
	if err := json.Compact(&compact, data); err != nil {
		t.Fatal(err)
	}
	wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+string(data))))
	if err != nil {
		t.Fatal(err)
	}
	for name, variant := range map[string][]byte{
		"BOM": []byte("\uFEFF" + string(data)), "CRLF": bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")), "one line": compact.Bytes(), "UTF-16": wide,
	} {
		if diff := cmp.Diff(decoded(t, data), decoded(t, variant)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

// refusals gives files that are no plan, and what each is told.
func refusals(t testing.TB) [][2]string {
	text := string(version1(t))
	edit := func(old, replacement string) string {
		if !strings.Contains(text, old) {
			t.Fatalf("the plan lacks %q", old)
		}
		return strings.Replace(text, old, replacement, 1)
	}
	return [][2]string{
		{"", "is empty"},
		{text[:len(text)/2], "is truncated"},
		{text + text, "more follows"},
		{"#!/bin/sh\n", "is a script"},
		{"[1]", "not a plan"},
		{`{"nodes": {}, "root": "root", "version": 1}`, `lacks "kind"`},
		{`{"version": 1, "goal": "switch", "nodes": {}}`, "the report of a run"},
		{edit(`"version": 1`, `"version": 4`), "version 4, which is newer"},
		{edit(`"version": 1`, `"version": 0`), `its "version"`},
		{edit(`"version": 1`, `"version": 2, "others": ["web"]`), `"web" is among the others`},
		{edit(`"version": 1`, `"version": "1"`), `its "version"`},
		{edit(`"kind": "waggle-plan",`, `"kind": "waggle-plan"`), "line 4 is not valid JSON"},
		{edit(`"layers"`, `"surprise": 1, "layers"`), `unknown field "surprise"`},
		{edit(`"rebootTimeout": 600`, `"rebootTimeout": "600; reboot"`), "wrong kind of value"},
		{edit(`"rebootTimeout": 600`, `"rebootTimeout": 0`), "not a positive number of seconds"},
		{edit(`"system": "/nix`, `"system": "$(reboot) /nix`), "not a store path"},
		{edit(`"host": "`, `"host": "-oProxyCommand=reboot `), "dash"},
		{edit(`"id": "`, `"id": "a b`), "its id is not a word"},
		{edit(`"bootId": "`, `"bootId": "\n`), "has the boot id"},
		{edit(`"verify"`, `"verify; reboot"`), "unknown step"},
		{edit(`"reboots": "yes"`, `"reboots": "no"`), "disagree with whether it reboots"},
		{edit(`"via": "node router"`, `"via": "node nowhere"`), "has no start"},
		{edit(`"layers": [`, `"layers": [[],`), "wrong layer"},
		{edit(`"halt": "soon`, `"halt": "--force soon`), "--halt"},
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for _, c := range refusals(t) {
		if _, err := Decode([]byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) || !strings.Contains(err.Error(), "hint:") {
			t.Errorf("want %q and a hint, got: %v", c[1], err)
		}
	}
}

// FuzzDecode checks that whatever is taken for a plan can be shown, without a
// character that steers a terminal, and saved again.
func FuzzDecode(f *testing.F) {
	f.Add(version1(f))
	f.Add(stored(f, 2))
	for _, c := range refusals(f) {
		f.Add([]byte(c[0]))
	}
	f.Add(bytes.ReplaceAll(version1(f), []byte("nginx"), []byte(`\u001b[2J`)))
	f.Add(bytes.ReplaceAll(version1(f), []byte("/nix/store"), []byte(`/\u001bc`)))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Decode(data)
		if err != nil {
			return
		}
		shown := p.Text(false) + p.Markdown()
		for name := range p.Nodes {
			text, err := p.Explain(name)
			if err != nil {
				t.Fatal(err)
			}
			shown += text
		}
		if strings.ContainsAny(shown, "\x00\x1b\r") {
			t.Errorf("a control character is shown in %q", shown)
		}
		again, err := p.Encode()
		if err != nil || decoded(t, again).Text(false) != p.Text(false) {
			t.Errorf("saving changes the plan (%v):\n%s", err, again)
		}
	})
}
