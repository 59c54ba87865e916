package hive

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/crypto/ssh"
)

// Validate reports every option of the node that cannot work, as joined
// Problem values. What involves other nodes, or the meaning of sshOptions, is
// left to package graph.
func (n Node) Validate() error {
	v := validator{node: n.Name}
	if n.Name == "" {
		v.report("", "a node's name is empty", "give the node a name")
	}
	v.withoutNUL("", n.Name)
	v.tagged(n)
	v.withoutNUL("sshOptions", slices.Concat(n.SSHOptions...)...)
	v.withoutNUL("sudoPasswordCommand", slices.Concat(n.SudoPasswordCommand...)...)
	if n.Specialisation != "" && !IsSpecialisation(n.Specialisation) {
		v.report("specialisation", fmt.Sprintf("%q is not the name of one", n.Specialisation), "write a name from the node's specialisation.NAME, or null")
	}
	v.target(n)
	v.part(n)
	v.hostKey(n.HostKey)
	v.copyVia(n.CopyVia)
	if !slices.Contains([]Reboot{RebootUnset, RebootNever, RebootIfNeeded, RebootAlways}, n.Reboot) {
		v.report("reboot", fmt.Sprintf("%q is not a reboot policy", n.Reboot), `write "never", "if-needed", "always" or null`)
	}
	v.keys(n.Keys)
	v.rollout(n)
	return errors.Join(v.problems...)
}

// IsSpecialisation reports whether a system could have a specialisation of that name.
func IsSpecialisation(name string) bool {
	return !slices.Contains([]string{"", ".", ".."}, name) && !strings.ContainsAny(name, "/ ") && !strings.ContainsFunc(name, unicode.IsControl)
}

// Destination gives the user and the host that ssh is to log in to. A user
// written in targetHost gives way to targetUser, unless that is the default.
func (n Node) Destination() (user, host string) {
	user, host = n.TargetUser, n.TargetHost
	if at := strings.LastIndexByte(host, '@'); at >= 0 {
		if user == "" || user == "root" {
			user = host[:at]
		}
		host = host[at+1:]
	}
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		host = host[1 : len(host)-1]
	}
	return user, host
}

// WordFault says why word cannot be given to ssh as a host or a user, as the
// rest of a sentence about it, or is empty when it can.
func WordFault(word string) string {
	switch {
	case word == "":
		return "is empty"
	case strings.HasPrefix(word, "-"):
		return "starts with a dash, so it would be read as an option"
	case strings.ContainsFunc(word, unicode.IsSpace):
		return "holds white space"
	case strings.ContainsFunc(word, unicode.IsControl):
		return "holds a control character"
	}
	return ""
}

type validator struct {
	node     string
	problems []error
}

func (v *validator) report(option, message, hint string) {
	if option != "" {
		option = "deployment." + option
	}
	v.problems = append(v.problems, Problem{Node: v.node, Option: option, Message: message, Hint: hint})
}

func (v *validator) withoutNUL(option string, texts ...string) {
	for _, text := range texts {
		if strings.ContainsRune(text, 0) {
			v.report(option, fmt.Sprintf("%q holds a NUL character", text), "remove it: no argument or file name can carry one")
		}
	}
}

func (v *validator) word(option, kind, word, hint string) bool {
	fault := WordFault(word)
	if fault != "" {
		v.report(option, fmt.Sprintf("the %s %q %s", kind, word, fault), hint)
	}
	return fault == ""
}

func (v *validator) target(n Node) {
	if n.TargetHost != "" {
		const hint = "write a host name, an address or an alias of your ssh config; options for ssh go in deployment.sshOptions"
		if at := strings.LastIndexByte(n.TargetHost, '@'); at >= 0 {
			v.word("targetHost", "user", n.TargetHost[:at], hint)
		}
		_, host := n.Destination()
		if v.word("targetHost", "host", host, hint) && (hasPort(host) || strings.Contains(n.TargetHost, "://")) {
			v.report("targetHost", fmt.Sprintf("%q is more than a host", n.TargetHost), "write the host alone, and a port in deployment.targetPort")
		}
	}
	if n.TargetUser != "" {
		v.word("targetUser", "user", n.TargetUser, "write a login name, or null to leave it to your ssh config")
	}
	v.port("targetPort", n.TargetPort, "to leave it to your ssh config")
}

// hasPort tells a port from the rest of an IPv6 address, which has at least two colons.
func hasPort(host string) bool { return strings.Count(host, ":") == 1 || strings.Contains(host, "]:") }

// port takes zero for null.
func (v *validator) port(option string, port int, meaningOfNull string) {
	if port < 0 || port > 65535 {
		v.report(option, fmt.Sprintf("%d is not a port", port), "write a number from 1 to 65535, or null "+meaningOfNull)
	}
}

func (v *validator) hostKey(key string) {
	if key == "" {
		return
	}
	// The text is never repeated: it may be a private key, pasted by mistake.
	const hint = `write the line of the node's /etc/ssh/ssh_host_ed25519_key.pub: "ssh-ed25519 AAAA..."`
	// builtins.readFile keeps a file's last line break.
	line := strings.TrimSpace(key)
	fields := strings.Fields(line)
	switch {
	case strings.Contains(line, "PRIVATE KEY-----"):
		v.report("hostKey", "this is a private key", hint)
	case strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }):
		v.report("hostKey", "the key is not one line of text", hint)
	case len(fields) < 2 || !isKeyOfType(fields[1], fields[0]):
		v.report("hostKey", "the key is not of the form TYPE BASE64 [comment]", hint)
	}
}

// isKeyOfType is given the two fields alone, since a line of authorized_keys may
// also open with options, which a host key may not. A type that is newer than the
// library is left for ssh to judge; the library tells of it only in words.
func isKeyOfType(encoded, keyType string) bool {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(keyType + " " + encoded))
	if err != nil {
		return strings.HasSuffix(err.Error(), fmt.Sprintf("unknown key algorithm: %q", keyType))
	}
	return key.Type() == keyType
}

func (v *validator) copyVia(via CopyVia) {
	const hint = `write copyVia = { node = "router"; store = "ssh://nix-ssh@10.0.1.1"; };`
	switch {
	case via == CopyVia{}:
	case via.Node == "" || via.Store == "":
		v.report("copyVia", "it needs both a node and a store", hint)
	case !strings.Contains(via.Store, "://") || strings.ContainsFunc(via.Store, unicode.IsControl) || via.Store != strings.TrimSpace(via.Store):
		v.report("copyVia.store", fmt.Sprintf("%q is not the address of a Nix store", via.Store), hint)
	}
}

func (v *validator) timeout(option string, seconds int) {
	if seconds <= 0 {
		v.report(option, fmt.Sprintf("%d is not a positive number of seconds", seconds), "every wait has a deadline: write 1 or more")
	}
}

// chmodMode is chmod's grammar, octal or symbolic.
var chmodMode = regexp.MustCompile(`^(0*[0-7]{1,4}|` + chmodClause + `(,` + chmodClause + `)*)$`)

const chmodClause = `([ugoa]*([-+=]([rwxXst]*|[ugo]))+|[-+=]0*[0-7]{1,4})`

func (v *validator) keys(keys []Key) {
	keyAt := map[string]string{}
	for _, key := range keys {
		option := "keys." + Printable(key.Name)
		v.key(option, key)
		file := path.Clean(key.Path)
		if other, taken := keyAt[file]; taken {
			v.report(option, fmt.Sprintf("%q is also the path of the key %q", key.Path, other), "give one of them another name or destDir")
		}
		keyAt[file] = key.Name
	}
}

func (v *validator) key(option string, key Key) {
	if key.Name == "" {
		v.report("keys", "a key's name is empty", "name the key after its file on the node")
	}
	v.withoutNUL(option, key.Name, key.Path)
	v.withoutNUL(option+".keyFile", key.File...)
	v.withoutNUL(option+".keyCommand", slices.Concat(key.Command...)...)

	sources := 0
	for _, set := range []bool{key.Text, len(key.File) > 0, len(key.Command) > 0} {
		if set {
			sources++
		}
	}
	if sources != 1 {
		v.report(option, fmt.Sprintf("the key has %d sources", sources), "set exactly one of text, keyFile and keyCommand")
	}

	switch _, file := path.Split(key.Path); {
	case !path.IsAbs(key.Path):
		v.report(option+".destDir", fmt.Sprintf("the path %q is not absolute", key.Path), `write a folder such as "/run/keys"`)
	case file == "" || file == "." || file == "..":
		v.report(option+".name", fmt.Sprintf("the path %q names a folder", key.Path), "write the name of a file")
	case strings.HasPrefix(path.Clean(key.Path), "/nix/store/"):
		v.report(option+".destDir", fmt.Sprintf("the path %q is in the Nix store, which is read-only and public", key.Path), `write a folder such as "/run/keys"`)
	}

	v.word(option+".user", "user", key.User, `write a user of the node, such as "root"`)
	v.word(option+".group", "group", key.Group, `write a group of the node, such as "root"`)
	if !chmodMode.MatchString(key.Permissions) {
		v.report(option+".permissions", fmt.Sprintf("%q is not a file mode", key.Permissions), `write a mode as for chmod, such as "0600"`)
	}
	if key.UploadAt != "pre-activation" && key.UploadAt != "post-activation" {
		v.report(option+".uploadAt", fmt.Sprintf("%q is not a time to upload at", key.UploadAt), `write "pre-activation" or "post-activation"`)
	}
}
