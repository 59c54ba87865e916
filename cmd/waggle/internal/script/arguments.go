package script

// Arguments builds a script's command line.
type Arguments []string

// Flag adds a switch, if it is set.
func (a Arguments) Flag(name string, set bool) Arguments {
	if set {
		return append(a, name)
	}
	return a
}

// Value adds a flag and its value, unless that is empty.
func (a Arguments) Value(name, value string) Arguments {
	if value != "" {
		return append(a, name, value)
	}
	return a
}
