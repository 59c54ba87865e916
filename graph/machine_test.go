package graph

import "testing"

func TestSharedMachines(t *testing.T) {
	for _, c := range []struct {
		name   string
		a, b   []option
		shared bool
	}{
		{"one address", nil, nil, true},
		{"another user and letter case", nil, []option{host("admin@BOX")}, true},
		{"the default port spelled out", nil, []option{port(22)}, true},
		{"one port, written in two ways", []option{port(2200)}, []option{ssh("-o", "Port 2200")}, true},
		{"options that do not steer", nil, []option{ssh("-i", "/key", "-o", "ConnectTimeout=5")}, true},
		{"one jump host, by name and by address", []option{jump("left")}, []option{ssh("-J", "me@192.0.2.1")}, true},
		{"two ports", nil, []option{port(2200)}, false},
		{"two ports in the options", []option{ssh("-p2200")}, []option{ssh("-p", "2201")}, false},
		{"two jump hosts", []option{jump("left")}, []option{jump("right")}, false},
		{"two ports of a jump host", []option{jump("192.0.2.1:2200")}, []option{jump("192.0.2.1:2201")}, false},
		{"a jump host and none", nil, []option{jump("left")}, false},
		{"two proxies", []option{ssh("-o", "ProxyCommand=via a")}, []option{ssh("-o", "ProxyCommand=via b")}, false},
		{"two ssh configs", []option{ssh("-F", "/a")}, []option{ssh("-F", "/b")}, false},
		{"another HostName", nil, []option{ssh("-o", "HostName=elsewhere")}, false},
		{"no host at all", []option{host("")}, []option{host("")}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			onBox := func(options []option) []option { return append([]option{host("box")}, options...) }
			h := hiveOf(node("a", onBox(c.a)...), node("b", onBox(c.b)...), node("left", host("192.0.2.1")), node("right"))
			g := resolved(t, h)
			same(t, "shared", c.shared, len(g.SharedMachines(h.Names)) == 1)
			same(t, "with one of them selected", 0, len(g.SharedMachines([]string{"a", "left"})))
		})
	}
}
