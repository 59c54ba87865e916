package graph

import (
	"strings"
	"testing"

	"waggle/hive"
)

func via(site string) option {
	return func(n *hive.Node) { n.CopyVia = hive.CopyVia{Node: site, Store: "ssh://cache"} }
}

func TestASiteIsAnEdgeLikeAJumpHost(t *testing.T) {
	h := hiveOf(
		node("router", via("cache")), node("cache", jump("router"), via("cache"), after("early")),
		node("web", jump("router"), via("cache")), node("db", jump("cache"), via("cache")), node("early", via("cache")),
	)
	g := resolved(t, h)
	order := g.Order(h.Names, false)
	same(t, "layers", [][]string{{"early", "router"}, {"cache"}, {"db", "web"}}, order.Layers)
	same(t, "web's rules", []string{"copy via cache", "jump host router"}, order.Waits["web"])
	same(t, "db's rules", []string{"jump host cache", "jump host router"}, order.Waits["db"])
	same(t, "the sites", []string{"", "", "cache", "cache"}, []string{g.Site("router"), g.Site("cache"), g.Site("web"), g.Site("early")})
	same(t, "without the site", [][]string{{"early", "web"}}, g.Order([]string{"early", "web"}, false).Layers)
	same(t, "what one node needs read", []string{"cache"}, Unread(onlyRead(h, "early")))
}

func TestASiteThatCannotBeOneIsRefused(t *testing.T) {
	for want, written := range map[string]hive.CopyVia{
		"no node \"rooter\"\nhint: did you mean": {Node: "rooter", Store: "ssh://cache"},
		"its targetHost is null":                 {Node: "laptop", Store: "ssh://cache"},
		"both a node and a store":                {Node: "router"},
		"not the address of a Nix store":         {Node: "router", Store: "10.0.1.1"},
	} {
		web := node("web")
		web.CopyVia = written
		if _, err := Resolve(hiveOf(node("router"), node("laptop", host("")), web)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", written, err, want)
		}
	}
}
