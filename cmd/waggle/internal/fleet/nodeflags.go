package fleet

import (
	"errors"
	"slices"
	"strings"

	"waggle/cmd/waggle/internal/problems"
	"waggle/cmd/waggle/internal/script"
	"waggle/graph"
)

// A NodeFlag is a flag whose selectors say which nodes it holds for.
type NodeFlag struct {
	Name      string
	Selectors []string
}

// namesPerFlag keeps a list of names far below the 128 KiB that Linux allows one argument.
const namesPerFlag = 500

// WithNodeFlags adds the request's NodeFlags to args. A script knows only the nodes
// that it holds, so a flag's selector reaches it as their names.
func (f *Fleet) WithNodeFlags(args script.Arguments) (script.Arguments, error) {
	var faults []error
	for _, flag := range f.nodeFlags {
		rules, err := f.selectedAmong(flag)
		faults = append(faults, err)
		for part := range slices.Chunk(rules, namesPerFlag) {
			args = args.Value(flag.Name, strings.Join(part, ","))
		}
	}
	return args, errors.Join(faults...)
}

// selectedAmong gives a rule for each selected node that the flag holds for.
func (f *Fleet) selectedAmong(flag NodeFlag) ([]string, error) {
	selector, err := parseSelector(flag.Name, flag.Selectors)
	if err != nil || flag.Selectors == nil {
		return nil, err
	}
	names, err := selector.Select(f.hive)
	var rules []string
	for _, name := range names {
		if _, isSelected := slices.BinarySearch(f.selected, name); isSelected {
			rules = append(rules, graph.Literal(f.hive.Nodes[name].ExactName()))
		}
	}
	return rules, problems.Placed(flag.Name, err)
}

// findCanary allows for a retry, whose selection may have left the canaries behind.
func (f *Fleet) findCanary(selectors []string) error {
	rules, err := f.selectedAmong(NodeFlag{Name: "--canary", Selectors: selectors})
	if f.canary = strings.Join(rules, ","); err == nil && selectors != nil && f.canary == "" {
		f.session.Console.Warn("--canary names no selected node, so the first wave goes by its size")
	}
	return err
}
