package starter

import (
	"bytes"
	"context"
	_ "embed" // For lacking.nix.
	"encoding/json"
	"strings"

	"waggle/hive"
	"waggle/nixeval"
)

//go:embed lacking.nix
var lackingFunction string

// A survey is what was found in a hive.
type survey struct {
	folder  string
	isFlake bool
	hive    hive.Hive
	// lacking gives, for each of Waggle's modules, the nodes that have yet to import it.
	lacking map[string][]string
}

// Describe says what a hive holds, and which lines would give it an order.
func Describe(ctx context.Context, e *nixeval.Evaluator) (string, error) {
	s := survey{folder: e.Dir(), isFlake: holds(e.Dir(), "flake.nix")}
	var err error
	// The evaluator tells this case from a broken flake only by its words.
	if s.hive, err = e.Outline(ctx); err != nil && !strings.Contains(err.Error(), "no hive: the flake has none of the outputs") {
		return "", err
	}
	if len(s.hive.Names) == 0 {
		return s.withoutNodes(), nil
	}
	if s.hive.Nodes, err = e.Nodes(ctx, s.hive.Names); err != nil {
		return "", err
	}
	var answer bytes.Buffer
	if err := e.Eval(ctx, lackingFunction, false, &answer); err != nil {
		return "", err
	}
	if err := json.Unmarshal(answer.Bytes(), &s.lacking); err != nil {
		return "", err
	}
	return s.withNodes(), nil
}
