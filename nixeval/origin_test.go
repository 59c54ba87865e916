package nixeval

import (
	"testing"

	"waggle/hive"
)

func TestCuttingTextAtTheHivesFolder(t *testing.T) {
	o := origin{root: "/srv/hive", subfolder: "/infra"}
	for text, want := range map[string]hive.Arg{
		"plain":                                {"plain"},
		"/srv/hive/infra":                      {"", ""},
		"/srv/hive/infra/id":                   {"", "/id"},
		"-i/srv/hive/infra/id":                 {"-i", "/id"},
		"file:///srv/hive/infra/id":            {"file://", "/id"},
		"cat /srv/hive/infra/a /srv/hive/b":    {"cat ", "/a ", "/../b"},
		"/srv/hive/infrared":                   {"", "/../infrared"},
		"/srv/hive2/infra /mnt/srv/hive/infra": {"/srv/hive2/infra /mnt/srv/hive/infra"},
	} {
		equal(t, want, o.arg(text))
	}
	equal(t, hive.Arg{"/etc/x"}, origin{root: "/"}.arg("/etc/x"))
}
