package fleet

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"waggle/cmd/waggle/internal/session"
	"waggle/graph"
	"waggle/hive"
)

// SelectSelf selects the node that this machine is, and reads only what it needs.
// Without a name, it goes by the host name.
func SelectSelf(s *session.Session, name string, prunes bool) (*Fleet, error) {
	f, err := open(s, Request{})
	if err != nil {
		return nil, err
	}
	if len(f.hive.Names) == 0 {
		return nil, f.withoutNodes()
	}
	if name == "" {
		if name, err = os.Hostname(); err != nil {
			return nil, err
		}
		if short, _, _ := strings.Cut(name, "."); !slices.Contains(f.hive.Names, name) && slices.Contains(f.hive.Names, short) {
			name = short
		}
	}
	if !slices.Contains(f.hive.Names, name) {
		return nil, hive.Problem{Message: fmt.Sprintf("the hive has no node %q", name), Hint: strings.TrimSuffix("name this machine's node with --node; "+hive.DidYouMean(name, f.hive.Names), "; ")}
	}
	nodes, err := f.source.Nodes(f.session.Ctx, []string{name})
	if err != nil {
		return nil, err
	}
	if !nodes[name].AllowLocalDeployment {
		return nil, hive.Problem{Node: name, Option: "deployment.allowLocalDeployment", Message: "is false", Hint: "set it to true to deploy the node from itself"}
	}
	if len(nodes) > 1 {
		s.Console.Note(fmt.Sprintf("only %s is deployed; its other profiles need waggle apply", hive.Printable(nodes[name].ExactName())))
	}
	f.local, f.prunes = true, prunes
	f.hive.Nodes, f.selected, f.order = map[string]hive.Node{name: nodes[name]}, []string{name}, graph.Order{Layers: [][]string{{name}}}
	return f, nodes[name].Validate()
}
