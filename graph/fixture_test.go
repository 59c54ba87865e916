package graph

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"waggle/hive"
)

// A tester is a *testing.T, a *testing.B or a *rapid.T.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

type option func(*hive.Node)

// node gives a node with the defaults that the evaluator fills in, but for the user.
func node(name string, options ...option) hive.Node {
	n := hive.Node{Name: name, TargetHost: name, RebootTimeout: 600, ActivationTimeout: 1800, HealthTimeout: 120}
	for _, set := range options {
		set(&n)
	}
	return n
}

func tags(tags ...string) option       { return func(n *hive.Node) { n.Tags = tags } }
func after(selectors ...string) option { return func(n *hive.Node) { n.DependsOn = selectors } }
func jump(host string) option          { return func(n *hive.Node) { n.JumpHost = host } }
func host(host string) option          { return func(n *hive.Node) { n.TargetHost = host } }
func port(port int) option             { return func(n *hive.Node) { n.TargetPort = port } }
func ssh(words ...string) option       { return func(n *hive.Node) { n.SSHOptions = args(words...) } }

func atMost(selector string, most int) option {
	return func(n *hive.Node) {
		if n.MaxUnavailable == nil {
			n.MaxUnavailable = map[string]int{}
		}
		n.MaxUnavailable[selector] = most
	}
}

func args(words ...string) []hive.Arg {
	var args []hive.Arg
	for _, word := range words {
		args = append(args, toArg(word))
	}
	return args
}

func hiveOf(nodes ...hive.Node) hive.Hive {
	h := hive.Hive{Nodes: map[string]hive.Node{}}
	for _, n := range nodes {
		h.Names, h.Nodes[n.Name] = append(h.Names, n.Name), n
	}
	slices.Sort(h.Names)
	return h
}

// onlyRead gives h as it is when only these nodes have been read.
func onlyRead(h hive.Hive, names ...string) hive.Hive {
	part := hive.Hive{Names: h.Names, Nodes: map[string]hive.Node{}}
	for _, name := range names {
		part.Nodes[name] = h.Nodes[name]
	}
	return part
}

func zones() hive.Hive {
	return hiveOf(
		node("zone-a-router", tags("routers")),
		node("zone-a-server", tags("servers"), after("@routers"), jump("zone-a-router")),
		node("zone-b-server", tags("servers"), after("@routers"), jump("zone-a-router")),
		node("site-storage", after("@routers", "zone-a-*"), jump("zone-a-router")),
	)
}

// halves gives a hive in which each node of one half waits for all of the other.
func halves(size int, options ...option) hive.Hive {
	var nodes []hive.Node
	for i := range size / 2 {
		nodes = append(nodes,
			node(fmt.Sprintf("db-%04d", i), append([]option{tags("db")}, options...)...),
			node(fmt.Sprintf("web-%04d", i), append([]option{after("@db")}, options...)...))
	}
	return hiveOf(nodes...)
}

func resolved(t tester, h hive.Hive) *Graph {
	t.Helper()
	g, err := Resolve(h)
	if err != nil {
		t.Fatalf("the hive is refused: %v", err)
	}
	return g
}

func pick(h hive.Hive, selector string) ([]string, error) {
	s, err := ParseSelector(selector)
	if err != nil {
		return nil, err
	}
	return s.Select(h)
}

func picked(t tester, h hive.Hive, selector string) []string {
	t.Helper()
	names, err := pick(h, selector)
	if err != nil {
		t.Fatalf("%q is refused: %v", selector, err)
	}
	return names
}

func same[T any](t tester, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// refused requires a hive.Problem with exactly these lines.
func refused(t tester, err error, lines ...string) {
	t.Helper()
	if !errors.As(err, new(hive.Problem)) {
		t.Fatalf("got %v, want a problem", err)
	}
	same(t, "the refusal", lines, strings.Split(err.Error(), "\n"))
}

func layersText(layers [][]string) string {
	var texts []string
	for _, layer := range layers {
		texts = append(texts, strings.Join(layer, " "))
	}
	return strings.Join(texts, " | ")
}
