package graph

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"waggle/hive"
)

// An address is a hop as written. An empty user and a zero port are left to
// the user's ssh config.
type address struct {
	user, host string
	port       int
}

// parseAddress reads [ssh://][user@]host[:port]. An IPv6 address needs
// brackets only before a port.
func parseAddress(text string) (address, error) { return parseAddressOf("hop", text) }

// parseAddressOf calls it by that noun in an error.
func parseAddressOf(noun, text string) (address, error) {
	fail := func(fault string) (address, error) {
		return address{}, hive.Problem{
			Message: fmt.Sprintf("the %s %q %s", noun, shown(text), fault),
			Hint:    "write a " + noun + " as [user@]host[:port], with an IPv6 address in brackets",
		}
	}
	if strings.Contains(text, hiveDir) {
		return fail("is a path")
	}
	if fault := hive.WordFault(text); fault != "" {
		return fail(fault)
	}
	var a address
	rest, isURI := strings.CutPrefix(text, "ssh://")
	if isURI {
		rest = strings.TrimSuffix(rest, "/")
	}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		a.user, rest = rest[:at], rest[at+1:]
		if decoded, err := url.PathUnescape(a.user); isURI && err == nil {
			a.user = decoded
		}
		if fault := hive.WordFault(a.user); fault != "" {
			return fail("has a user that " + fault)
		}
	}
	if colon := strings.LastIndexByte(rest, ':'); strings.Count(rest, ":") == 1 || colon > 0 && rest[colon-1] == ']' {
		port, err := strconv.ParseUint(rest[colon+1:], 10, 16)
		if err != nil || port == 0 {
			return fail("has a port that is not a number from 1 to 65535")
		}
		a.port, rest = int(port), rest[:colon]
	}
	if strings.HasPrefix(rest, "[") && strings.HasSuffix(rest, "]") {
		rest = rest[1 : len(rest)-1]
	}
	a.host = rest
	if fault := hive.WordFault(a.host); fault != "" {
		return fail("has a host that " + fault)
	}
	if strings.ContainsAny(a.host, "[]/") || strings.Contains(text, ",") || strings.Count(a.host, ":") == 1 {
		return fail("is not one host")
	}
	return a, nil
}

func (a address) String() string {
	text := a.host
	if strings.Contains(text, ":") {
		text = "[" + text + "]"
	}
	if a.user != "" {
		text = a.user + "@" + text
	}
	if a.port != 0 {
		text += ":" + strconv.Itoa(a.port)
	}
	return text
}
