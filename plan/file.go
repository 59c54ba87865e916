package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"waggle/hive"
)

const remake = "make a new one with: waggle plan -o FILE"

// Encode gives the plan's file.
func (p Plan) Encode() ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(p)
	return b.Bytes(), err
}

// Decode reads a saved plan, and validates it: a file may have been edited.
func Decode(data []byte) (Plan, error) {
	// PowerShell's ">" writes UTF-16, and some editors a byte order mark.
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return Plan{}, damaged(err.Error())
	}
	if err := checkKind(data); err != nil {
		return Plan{}, err
	}
	var p Plan
	decoder := json.NewDecoder(bytes.NewReader(data))
	// A field that this release does not know could be a step that it would skip.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&p); err != nil {
		return Plan{}, damaged(describe(err))
	}
	if p.ID == "" {
		return Plan{}, damaged(`it has no "id"`)
	}
	return p, p.Validate()
}

// checkKind tells a plan of a known version from every other file.
func checkKind(data []byte) error {
	text := bytes.TrimSpace(data)
	switch {
	case len(text) == 0:
		return hive.Problem{Message: "the file is empty", Hint: remake}
	case bytes.HasPrefix(text, []byte("#!")):
		return hive.Problem{Message: "this is a script, not a plan", Hint: "run it with --dry-run to see its steps"}
	case text[0] != '{':
		return hive.Problem{Message: "this is not a plan: a plan is a JSON object", Hint: "save one with: waggle plan -o FILE"}
	}

	var head struct{ Version, Kind, Nodes, Goal json.RawMessage }
	decoder := json.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(&head)
	var syntax *json.SyntaxError
	var version int
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return hive.Problem{Message: "the file is truncated: its JSON does not end", Hint: "copy it again, or " + remake}
	case errors.As(err, &syntax):
		return damaged(fmt.Sprintf("line %d is not valid JSON: %v", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err))
	case err != nil:
		return damaged(describe(err))
	case len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0:
		return damaged("more follows the end of its JSON")
	case !utf8.Valid(data):
		return damaged("it is not UTF-8")
	case head.Kind == nil && head.Nodes != nil && head.Goal != nil:
		return hive.Problem{Message: "this is the report of a run, not a plan", Hint: "a report goes with --resume or --rollback"}
	case json.Unmarshal(head.Version, &version) == nil && version > Version:
		return hive.Problem{
			Message: fmt.Sprintf("the plan has version %d, which is newer than this waggle reads (%d)", version, Version),
			Hint:    "use the waggle that made it, or " + remake,
		}
	case string(head.Kind) != `"`+Kind+`"`:
		return hive.Problem{Message: fmt.Sprintf(`this is not a plan: it lacks "kind": %q`, Kind), Hint: "save one with: waggle plan -o FILE"}
	case version < 1:
		return damaged(`its "version" is not a plan's`)
	}
	return nil
}

func describe(err error) string {
	var wrong *json.UnmarshalTypeError
	if errors.As(err, &wrong) {
		return fmt.Sprintf("%s holds a wrong kind of value (%s)", hive.Printable(wrong.Field), wrong.Value)
	}
	return strings.TrimPrefix(err.Error(), "json: ")
}

func damaged(what string) error {
	return hive.Problem{Message: "the plan is damaged: " + what, Hint: remake}
}
