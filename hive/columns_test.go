package hive

import "testing"

func TestFoldKeepsWhatBelongsTogether(t *testing.T) {
	const long = "a clause that is much too long for what is left of any line, and that goes on"
	for text, want := range map[string]string{
		"short; words":                             "note: short; words\n",
		long + " and on and on":                    "note: a clause that is much too long for what is left of any line,\n  and that goes on and on and on\n",
		long + " for a good many more words still": "note: a clause that is much too long for what is left of any line, and that\n  goes on for a good many more words still\n",
		long + " with: ssh-keygen -R some.host":    "note: a clause that is much too long for what is left of any line,\n  and that goes on with: ssh-keygen -R some.host\n",
	} {
		if got := Fold("note: ", text, 2); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyTheAddressOfALoginIsLeftOut(t *testing.T) {
	for text, want := range map[string]string{
		"ssh: connect to host 10.0.0.1 port 22: No route to host": "ssh: connect to its address: No route to host",
		"through router: db port 2222 took no connection":         "through router: its address took no connection",
		"held by ann: moving to port 8080":                        "held by ann: moving to port 8080",
	} {
		if got := WithoutAddress(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
