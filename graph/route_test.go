package graph

import (
	"fmt"
	"testing"

	"waggle/hive"
)

const hostKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"

func keyed(n *hive.Node) { n.HostKey = hostKey + " root@example\n" }

func TestRoutes(t *testing.T) {
	a := func(via string) Login { return Login{ID: "node a", Node: "a", Host: "a", Via: via} }
	for _, c := range []struct {
		name string
		hive hive.Hive
		want []Login
	}{
		{"no user or port is made up", hiveOf(node("a")), []Login{a("")}},
		{"no targetHost", hiveOf(node("a", host(""), jump("r")), node("r")), nil},
		{"a user in targetHost, and IPv6", hiveOf(node("a", host("me@[fd00::1]"), port(2222), keyed)), []Login{
			{ID: "node a", Node: "a", Host: "fd00::1", User: "me", Port: 2222, HostKey: hostKey},
		}},
		{"a node's own route is reused", hiveOf(node("a", jump("r")), node("r", host("10.0.0.1"), port(2222), ssh("-i id"), jump("me@edge:23"))), []Login{
			{ID: "hop me@edge:23", Host: "edge", User: "me", Port: 23},
			{ID: "node r", Node: "r", Host: "10.0.0.1", Port: 2222, Options: args("-i", "id"), Via: "hop me@edge:23"},
			a("node r"),
		}},
		{"a chain of -J", hiveOf(node("a", ssh("-J", "x,ssh://u%40corp@[::1]:23"))), []Login{
			{ID: "hop x", Host: "x"},
			{ID: "hop u@corp@[::1]:23 via hop x", Host: "::1", User: "u@corp", Port: 23, Via: "hop x"},
			a("hop u@corp@[::1]:23 via hop x"),
		}},
		{"a hop that is a node has its key", hiveOf(node("a", jump("me@10.0.0.1")), node("r", host("10.0.0.1"), keyed)), []Login{
			{ID: "hop me@10.0.0.1", Node: "r", Host: "10.0.0.1", User: "me", HostKey: hostKey}, a("hop me@10.0.0.1"),
		}},
		{"the port tells nodes at one address apart", hiveOf(node("a", jump("h:23")), node("q", host("h")), node("r", host("h"), port(23))), []Login{
			{ID: "hop h:23", Node: "r", Host: "h", Port: 23}, a("hop h:23"),
		}},
		{"a guest is not the hop that it is behind", hiveOf(node("a", host("h"), port(23), jump("h"), keyed)), []Login{
			{ID: "hop h", Host: "h"}, {ID: "node a", Node: "a", Host: "h", Port: 23, HostKey: hostKey, Via: "hop h"},
		}},
		{"another port of a node's address may be another machine", hiveOf(node("a", jump("h:23")), node("r", host("h"), port(24), keyed)), []Login{
			{ID: "hop h:23", Node: "r", Host: "h", Port: 23}, a("hop h:23"),
		}},
		{"a port left to the ssh config may be the hop's", hiveOf(node("a", jump("r:23")), node("r", keyed)), []Login{
			{ID: "hop r:23", Node: "r", Host: "r", Port: 23, HostKey: hostKey}, a("hop r:23"),
		}},
		{"a hop inherits only -F", hiveOf(node("a", ssh("-F", "cfg", "-i", "id", "-J", "h"))), []Login{
			{ID: `hop h with "cfg"`, Host: "h", Options: args("-F", "cfg")},
			{ID: "node a", Node: "a", Host: "a", Options: args("-F", "cfg", "-i", "id"), Via: `hop h with "cfg"`},
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			same(t, "the route", c.want, resolved(t, c.hive).Route("a"))
		})
	}
}

func TestTwins(t *testing.T) {
	for _, c := range []struct {
		name string
		a, b []option
		want bool
	}{
		{"behind two routers", []option{jump("r1")}, []option{jump("r2")}, true},
		{"behind a router and direct", []option{jump("r1")}, nil, true},
		{"behind two hops", []option{ssh("-J x")}, []option{ssh("-J y")}, true},
		{"behind two commands", []option{ssh("-o", "ProxyCommand=x")}, []option{ssh("-o", "ProxyCommand=y")}, true},
		{"behind one router, written in two ways", []option{jump("r1")}, []option{ssh("-J", "me@r1")}, false},
		{"behind one hop, as two users", []option{jump("u@x")}, []option{jump("v@x:22")}, false},
		{"on two ports", []option{jump("r1"), port(23)}, []option{jump("r2")}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := resolved(t, hiveOf(node("r1"), node("r2"), node("a", append(c.a, host("10.0.0.2"))...), node("b", append(c.b, host("10.0.0.2"))...)))
			for _, name := range []string{"a", "b"} {
				for _, login := range g.Route(name) {
					same(t, login.ID+" is a twin", c.want && login.Node == name, login.Twin)
				}
			}
		})
	}
}

func TestJumpDepthIsLimited(t *testing.T) {
	line := func(hops int) hive.Hive {
		nodes := []hive.Node{node("n0")}
		for i := range hops {
			nodes = append(nodes, node(fmt.Sprint("n", i+1), jump(fmt.Sprint("n", i))))
		}
		return hiveOf(nodes...)
	}
	h := line(16)
	g := resolved(t, h)
	same(t, "logins", 17, len(g.Route("n16")))
	same(t, "layers", 17, len(g.Order(h.Names, false).Layers))

	const hint = "hint: reach the node by a shorter route, or deploy from a machine nearer to it"
	_, err := Resolve(line(5000))
	refused(t, err, "n17: deployment.jumpHost: the route has 17 hops, and the limit is 16", hint)
	_, err = Resolve(hiveOf(node("x", ssh("-J", "a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q"))))
	refused(t, err, "x: deployment.sshOptions: the route has 17 hops, and the limit is 16", hint)
}

func TestBadRoutes(t *testing.T) {
	const hopHint = "hint: write a hop as [user@]host[:port], with an IPv6 address in brackets"
	for _, c := range []struct {
		hive          hive.Hive
		problem, hint string
	}{
		{
			hiveOf(node("a", jump("b")), node("b", jump("c")), node("c", jump("b"))),
			"c: deployment.jumpHost: the route is a loop: c -> b -> c", "hint: set jumpHost = null on the node that is reached directly",
		},
		{
			hiveOf(node("a", jump("r")), node("behind", jump("a")), node("r", host(""))),
			`a: deployment.jumpHost: "r" cannot be logged in to: its targetHost is null`, "hint: give that node a targetHost, or write the hop as [user@]host[:port]",
		},
		{
			hiveOf(node("a", jump("x"), ssh("-J", "y"))),
			`a: deployment.jumpHost: "-J y" in deployment.sshOptions sets a route too`, "hint: keep one of the two",
		},
		{hiveOf(node("a", jump("-oX=1"))), `a: deployment.jumpHost: the hop "-oX=1" starts with a dash, so it would be read as an option`, hopHint},
		{hiveOf(node("a", jump("u@-h"))), `a: deployment.jumpHost: the hop "u@-h" has a host that starts with a dash, so it would be read as an option`, hopHint},
		{hiveOf(node("a", jump("@h"))), `a: deployment.jumpHost: the hop "@h" has a user that is empty`, hopHint},
		{hiveOf(node("a", jump("h:65536"))), `a: deployment.jumpHost: the hop "h:65536" has a port that is not a number from 1 to 65535`, hopHint},
		{hiveOf(node("a", jump("x,y"))), `a: deployment.jumpHost: the hop "x,y" is not one host`, hopHint},
		{hiveOf(node("a", jump("u@x,v@y"))), `a: deployment.jumpHost: the hop "u@x,v@y" is not one host`, hopHint},
		{hiveOf(node("a", ssh("-J", "x,"))), `a: deployment.sshOptions: the hop "" is empty`, hopHint},
	} {
		t.Run(c.problem, func(t *testing.T) {
			_, err := Resolve(c.hive)
			refused(t, err, c.problem, c.hint)
		})
	}
}
