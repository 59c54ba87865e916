package codegen

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"waggle/graph"
	"waggle/hive"
	"waggle/plan"
)

// data writes a plan as the blocks that hive.awk reads. Every line starts with a
// word of ours, so none can end the here-document that holds them.
type data struct{ strings.Builder }

func hiveFunction(p plan.Plan) string {
	return "# hive: prints the nodes, and the rules between them. This is data: \\n is a new\n" +
		"# line, \\0ooo a byte, and \\h the folder given by --hive-dir.\n" +
		"hive() {\n\tcat <<'END-OF-HIVE'\n" + hiveData(p) + "END-OF-HIVE\n}\n"
}

func hiveData(p plan.Plan) string {
	var d data
	// Most nodes have no part of their own, and their keys are their names with these endings.
	d.WriteString("usual-names\n")
	d.names(hive.Node{})
	logins := p.LoginsByID()
	for _, block := range []struct {
		kind  string
		nodes map[string]plan.Node
	}{{"node", p.Nodes}, {"peer", p.Peers}} {
		for _, name := range slices.Sorted(maps.Keys(block.nodes)) {
			d.block(block.kind, name)
			if part := block.nodes[name].PartNamed(name); part != (hive.Part{}) {
				d.names(hive.Node{Name: name, Part: part})
			}
			d.login(logins[plan.LoginID(name)], name)
			d.node(block.nodes[name], p.Version)
			delete(logins, plan.LoginID(name))
		}
	}
	for _, name := range p.Others {
		d.block("other", name)
	}
	for _, id := range slices.Sorted(maps.Keys(logins)) {
		d.block("hop", id)
		d.login(logins[id], "")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Relays)) {
		d.block("relay", name)
		d.list("after", p.Relays[name])
	}
	for _, group := range p.Groups {
		d.block("group", group.Name)
		d.list("member", group.Members)
	}
	for _, limit := range p.Limits {
		d.block("limit", limit.Name)
		d.number("most", limit.Max)
		d.list("member", limit.Members)
	}
	if p.Settings.Transitive {
		d.WriteString("\ntransitive\n")
	}
	return d.String()
}

// TextKey names a key whose content is written in the hive.
type TextKey struct{ Node, Name string }

// TextKeys gives the names of the files in which a script looks for those keys,
// in the folder that $WAGGLE_TEXT_KEYS names.
func TextKeys(p plan.Plan) map[TextKey]string {
	files, number := map[TextKey]string{}, 0
	for _, nodes := range []map[string]plan.Node{p.Nodes, p.Peers} {
		for _, name := range slices.Sorted(maps.Keys(nodes)) {
			for _, key := range nodes[name].Keys {
				if number++; key.Text {
					files[TextKey{name, key.Name}] = strconv.Itoa(number)
				}
			}
		}
	}
	return files
}

func (d *data) block(kind, name string) {
	if d.Len() > 0 {
		d.WriteString("\n")
	}
	d.WriteString(kind + " " + string(escape(name)) + "\n")
}

func (d *data) field(name string, v value) {
	d.WriteString(strings.TrimRight("  "+name+" "+string(v), " ") + "\n")
}

func (d *data) text(name, text string) {
	if text != "" {
		d.field(name, escape(text))
	}
}

func (d *data) number(name string, number int) {
	if number != 0 {
		d.text(name, strconv.Itoa(number))
	}
}

func (d *data) flag(name string, set bool) {
	if set {
		d.text(name, "yes")
	}
}

func (d *data) list(name string, texts []string) {
	for _, text := range texts {
		d.field(name, escape(text))
	}
}

func (d *data) args(name string, args []hive.Arg) {
	for _, arg := range args {
		d.field(name, escapeArg(arg))
	}
}

// names writes what follows from a node's part, for parts.awk.
func (d *data) names(n hive.Node) {
	for _, key := range n.SelectorKeys() {
		switch {
		case key.Reach == hive.EveryRule:
			d.field("known-as", escape(key.Text))
		case key.IsFallback:
			d.field("known-else", escape(key.Spelling.String())+" "+escape(key.Text))
		default:
			d.field("known-if", escape(key.Spelling.String())+" "+escape(key.Text))
		}
	}
	if n.ExactName() != n.Name {
		d.text("exact-name", n.ExactName())
	}
	if !n.IsMain() {
		d.text("main-part", n.WrittenOn())
	}
}

func (d *data) login(l graph.Login, owner string) {
	d.text("host", l.Host)
	d.text("user", l.User)
	d.number("port", l.Port)
	d.args("ssh-option", l.Options)
	d.text("host-key", l.HostKey)
	d.text("via", l.Via)
	if l.Via != "" && l.HostKey == "" {
		d.text("alias", aliasOf(l))
	}
	d.flag("twin", l.Twin)
	if l.Node != owner {
		d.text("is", l.Node)
	}
}

var unsafeInAlias = regexp.MustCompile(`[^a-z0-9.-]+`)

// aliasOf is the name under which known_hosts keeps the key of a machine behind
// a jump host, since a private address alone does not tell it from another.
// Users' files hold these names, so they must stay as they are.
func aliasOf(l graph.Login) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d\x00%s", l.Host, l.Port, l.Via))
	return fmt.Sprintf("%s.waggle-%x", unsafeInAlias.ReplaceAllString(strings.ToLower(l.Host), "_"), sum[:4])
}

var scriptFields = slices.DeleteFunc(reflect.VisibleFields(reflect.TypeFor[plan.Node]()), func(field reflect.StructField) bool {
	return field.Tag.Get("script") == ""
})

// tagged writes each field that has the tag script in plan.Node.
func (d *data) tagged(n plan.Node) {
	node := reflect.ValueOf(n)
	for _, field := range scriptFields {
		switch name, value := field.Tag.Get("script"), node.FieldByIndex(field.Index); value.Kind() {
		case reflect.Bool:
			d.flag(name, value.Bool())
		case reflect.Int:
			d.number(name, int(value.Int()))
		case reflect.String:
			d.text(name, value.String())
		default:
			d.list(name, value.Interface().([]string))
		}
	}
}

func (d *data) node(n plan.Node, version int) {
	d.tagged(n)
	d.args("password-command", n.SudoPasswordCommand)
	d.text("site", n.CopyVia.Node)
	d.text("site-store", n.CopyVia.Store)
	for _, key := range n.Keys {
		d.key(key)
	}
	for _, check := range n.Checks {
		d.field("check", escape(check.Description))
		d.args("check-command", check.Command)
		d.number("check-period", check.Period)
		d.number("check-timeout", check.Timeout)
	}
	for _, hook := range n.Hooks {
		d.text("hook", hook.When)
		d.text("hook-label", hook.Label())
		d.text("hook-on", hook.On)
		d.text("hook-node", hook.Node)
		d.text("hook-tools", strings.Join(hook.Tools, " "))
		d.args("hook-command", hook.Command)
	}
	if n.Look != nil {
		d.expectation(*n.Look, version)
	}
}

func (d *data) key(key hive.Key) {
	d.field("key", escape(key.Name))
	if len(key.File) > 0 {
		d.field("key-file", escapeArg(key.File))
	}
	d.args("key-command", key.Command)
	d.text("key-path", key.Path)
	d.text("key-user", key.User)
	d.text("key-group", key.Group)
	d.text("key-mode", key.Permissions)
	d.text("key-upload", key.UploadAt)
}

// expectation writes what a saved plan holds the node to.
func (d *data) expectation(l plan.Look, version int) {
	d.text("expect-verdict", l.Verdict)
	d.field("expect-steps", escape(strings.Join(l.Steps, " ")))
	d.text("expect-action", l.Action)
	d.text("expect-reboots", l.Reboots)
	if s := l.State; s != nil {
		d.text("expect-boot-id", s.BootID)
		d.field("expect-running", escape(s.Running))
		d.field("expect-booted", escape(s.Booted))
		d.field("expect-profile", escape(s.Profile))
		d.flag("expect-has-keys", version >= plan.VersionWithKeys)
		d.list("expect-keys", slices.Concat(l.ReplacedKeys, l.UnreadKeys))
		d.list("expect-pruned", l.PrunedKeys)
	}
}
