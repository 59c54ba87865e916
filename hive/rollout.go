package hive

import (
	"cmp"
	"iter"
	"net"
	"strconv"
	"strings"
)

// HealthCheck is something that must succeed on a node before it is done.
// Exactly one of Command and HTTP is set.
type HealthCheck struct {
	Description string
	Command     []Arg
	HTTP        *HTTPCheck
	// Period is the seconds between tries, and Timeout those that one may take.
	Period, Timeout int
}

// HTTPCheck is a request that the node makes, and that must be answered with a
// status below 400.
type HTTPCheck struct {
	Scheme string
	// Host is empty for the node itself, and Port zero for the scheme's own.
	Host        string
	Port        int
	Path        string
	Headers     map[string]string
	InsecureSSL bool
}

// URL gives the address that the node requests.
func (h HTTPCheck) URL() string {
	host := strings.Trim(cmp.Or(h.Host, "localhost"), "[]")
	if h.Port != 0 {
		host = net.JoinHostPort(host, strconv.Itoa(h.Port))
	} else if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	return h.Scheme + "://" + host + "/" + strings.TrimPrefix(h.Path, "/")
}

// Hooks are the commands that run around a node's change.
type Hooks struct {
	Before, After, OnFailure, DuringReboot []Hook
}

// ByOption gives each hook, after its place among the options.
func (h Hooks) ByOption() iter.Seq2[string, Hook] {
	return func(yield func(string, Hook) bool) {
		for at, list := range [][]Hook{h.Before, h.After, h.OnFailure, h.DuringReboot} {
			for index, hook := range list {
				if !yield(Entry("hooks."+[]string{"before", "after", "onFailure", "duringReboot"}[at], index), hook) {
					return
				}
			}
		}
	}
}

// Hook is one command, for the deployer unless OnTarget is set, or it names a Node.
type Hook struct {
	Command  []Arg
	OnTarget bool
	Node     string
}

// Rollback says whether a node reverts a change that is not confirmed.
type Rollback struct {
	Enable bool
	// Timeout is the seconds from the end of the activation to a new login.
	Timeout int
}
