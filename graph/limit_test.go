package graph

import (
	"strings"
	"testing"

	"waggle/hive"
)

func TestLimits(t *testing.T) {
	with := func(others ...hive.Node) hive.Hive {
		return hiveOf(append(others, node("e1", tags("etcd")), node("e2", tags("etcd")))...)
	}
	members := []string{"e1", "e2", "e3"}
	for _, c := range []struct {
		name string
		hive hive.Hive
		on   string
		want []Limit
	}{
		{"the writer and the unselected are members", with(node("e3", tags("etcd"), atMost("@etcd", 1))), "e1", []Limit{{"@etcd", 1, members}}},
		{"any node may declare one", with(node("x", atMost("e?", 1))), "e1", []Limit{{"e?", 1, members[:2]}}},
		{"no member is selected", with(node("x", atMost("@etcd", 1))), "x", nil},
		{"it cannot bind", with(node("x", atMost("@etcd", 2))), "*", nil},
		{"a node without targetHost is no member", with(node("e3", host(""), atMost("e*", 1))), "e1", []Limit{{"e*", 1, members[:2]}}},
		{"the lowest wins", with(node("e3", atMost("e*", 2)), node("x", atMost("e*", 1)), node("y", atMost("e*", 3))), "*", []Limit{{"e*", 1, members}}},
		{"spaces do not tell selectors apart", with(node("x", atMost("e1, e2", 1)), node("y", atMost("e1,e2", 5))), "*", []Limit{{"e1,e2", 1, members[:2]}}},
		{"overlapping ones", with(node("e3", atMost("e*", 2), atMost("!e3", 1))), "*", []Limit{{"!e3", 1, members[:2]}, {"e*", 2, members}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			same(t, "limits", c.want, resolved(t, c.hive).Limits(picked(t, c.hive, c.on)))
		})
	}
}

func TestBadLimitsAreReportedOnce(t *testing.T) {
	_, err := Resolve(halves(4, atMost("@dbs", 1), atMost("[a", 1), atMost("db-*,!@db", 1)))
	refused(t, err,
		`db-0000: deployment.maxUnavailable: "@dbs" matches no node`, `hint: did you mean "@db"?`,
		`db-0000: deployment.maxUnavailable: "[a" has a "[" that is never closed`, bracketHint,
		`db-0000: deployment.maxUnavailable: "db-*,!@db" selects no node`, "hint: an exclusion applies to the whole list")
}

func TestALimitInTheDefaultsIsOneLimit(t *testing.T) {
	h := halves(5000, atMost("@db", 1))
	same(t, "limits", []Limit{{"@db", 1, h.Names[:2500]}}, resolved(t, h).Limits(h.Names))
}

func TestEveryFormatShowsTheLimitsOnSelectedNodes(t *testing.T) {
	h := hiveOf(node("e1", tags("etcd"), atMost("@etcd", 1)), node("e2", tags("etcd")), node("e3", tags("etcd")), node("web"))
	for format, want := range map[string]string{
		"text":    "limit: at most 1 of @etcd at a time\n  e1, e2, e3\n",
		"json":    `"name": "@etcd",` + "\n" + `      "max": 1,`,
		"dot":     `label="e1\ne2\n(at most 1 of @etcd at a time)"`,
		"mermaid": `("e1<br>e2<br>(at most 1 of #64;etcd at a time)")`,
	} {
		if got := rendered(t, h, "!e3", format); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", format, want, got)
		}
		if got := rendered(t, h, "web", format); strings.Contains(got, "etcd") {
			t.Errorf("%s shows a limit that holds back no selected node:\n%s", format, got)
		}
	}
}
