package graph

import (
	"cmp"
	"slices"

	"waggle/hive"
)

// An Address is another way to a machine. What it leaves out stays as the hive has it, and so does the route.
type Address struct{ address }

// UnmarshalText reads [user@]host[:port].
func (a *Address) UnmarshalText(text []byte) (err error) {
	a.address, err = parseAddressOf("destination", string(text))
	return err
}

// IsZero reports whether none was given.
func (a Address) IsZero() bool { return a.host == "" }

// GivenTo gives the part that address. A profile stays its user's, whoever logs in.
func (a Address) GivenTo(n hive.Node) hive.Node {
	user, _ := n.Destination()
	if a.user != "" && !n.Part.Kind.IsSystem() {
		n.Target.Owner = cmp.Or(n.Target.Owner, user)
	}
	n.TargetHost, n.TargetUser, n.TargetPort = a.host, cmp.Or(a.user, user), cmp.Or(a.port, n.TargetPort)
	// Resolve reports what is wrong with the options.
	if flags, err := splitFlags(n.SSHOptions); err == nil && slices.ContainsFunc(flags, a.isOverriddenBy) {
		n.SSHOptions = nil
		for _, flag := range slices.DeleteFunc(flags, a.isOverriddenBy) {
			if n.SSHOptions = append(n.SSHOptions, hive.Arg{"-" + string(flag.letter)}); flag.value != "" {
				n.SSHOptions = append(n.SSHOptions, toArg(flag.value))
			}
		}
	}
	return n
}

func (a Address) isOverriddenBy(flag sshFlag) bool {
	var keyword string
	if flag.letter == 'o' {
		keyword, _ = cutKeyword(flag.value)
	}
	return keyword == "hostname" || a.port != 0 && (flag.letter == 'p' || keyword == "port")
}
