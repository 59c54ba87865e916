package nixeval

import (
	"errors"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"waggle/hive"
)

func decodeOutline(record gjson.Result) (hive.Hive, error) {
	var problems []error
	f := readFields("", "meta", record.Get("meta"), &problems)
	h := hive.Hive{
		Meta: hive.Meta{
			AllowApplyAll: f.flag("allowApplyAll"),
			MachinesFile:  f.get("machinesFile", "an absolute path or null", orNull(isAbsolutePath)).Str,
		},
		Names: stringsOf(record.Get("names")),
		Nodes: map[string]hive.Node{},
	}
	// The rest has done its work in Nix.
	f.text("name")
	f.text("description")
	f.asked = append(f.asked, "nixpkgs")
	for _, name := range []string{"nodeNixpkgs", "specialArgs", "nodeSpecialArgs"} {
		f.get(name, "a set", isHidden("set"))
	}
	f.finish()
	if slices.Contains(h.Names, "") {
		problems = append(problems, hive.Problem{Message: "a node's name is empty", Hint: "give it a name"})
	}
	if len(problems) > 0 {
		return hive.Hive{}, errors.Join(problems...)
	}
	return h, nil
}

// decodeNodes joins the problems of all nodes, those that Nix failed on among
// them, in the order of their names.
func decodeNodes(records map[string]gjson.Result, failed map[string]error, o origin) (map[string]hive.Node, error) {
	nodes := make(map[string]hive.Node, len(records))
	var problems []error
	for _, name := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(records)), maps.Keys(failed)))) {
		if failed[name] != nil {
			problems = append(problems, failed[name])
		} else {
			nodes[name] = decodeNode(name, records[name], o, &problems)
		}
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return nodes, nil
}

func decodeNode(name string, record gjson.Result, o origin, problems *[]error) hive.Node {
	f := readFields(name, "deployment", record.Get("deployment"), problems)
	node := hive.Node{
		Name:      name,
		Tags:      f.texts("tags"),
		DependsOn: f.texts("dependsOn"),

		TargetHost:                 f.nonEmptyText("targetHost"),
		TargetPort:                 f.port("targetPort"),
		TargetUser:                 f.optionalText("targetUser"),
		SSHOptions:                 o.args(f.texts("sshOptions")),
		JumpHost:                   f.nonEmptyText("jumpHost"),
		HostKey:                    f.nonEmptyText("hostKey"),
		PrivilegeEscalationCommand: f.texts("privilegeEscalationCommand"),

		Reboot: hive.Reboot(f.choice("reboot",
			string(hive.RebootNever), string(hive.RebootIfNeeded), string(hive.RebootAlways), string(hive.RebootUnset))),
		RebootTimeout:     f.seconds("rebootTimeout"),
		ActivationTimeout: f.seconds("activationTimeout"),
		HealthTimeout:     f.seconds("healthTimeout"),

		HealthChecks:   decodeHealthChecks(f.group("healthChecks"), o),
		Hooks:          decodeHooks(f.group("hooks"), o),
		MaxUnavailable: decodeLimits(f.group("maxUnavailable")),
		Rollback:       decodeRollback(f.group("rollback")),

		BuildOnTarget:          f.flag("buildOnTarget"),
		ReplaceUnknownProfiles: f.flag("replaceUnknownProfiles"),
		AllowLocalDeployment:   f.flag("allowLocalDeployment"),
	}
	keys := f.group("keys")
	for _, key := range keys.names() {
		node.Keys = append(node.Keys, decodeKey(key, keys.group(key), o))
	}
	f.finish()

	for _, stray := range stringsOf(record.Get("strays")) {
		if slices.Contains(f.asked, stray) {
			f.report(stray, "no module of this node declares the option", importHint(record.Get("declaresShared").Bool()))
		} else {
			f.reportUnknown(stray)
		}
	}
	return node
}

func decodeKey(name string, f *fields, o origin) hive.Key {
	key := hive.Key{
		Name:        name,
		Text:        f.get("text", "a string or null", orNull(isHidden("string"))).IsObject(),
		Command:     o.args(stringsOf(f.get("keyCommand", "a list of one or more strings, or null", orNull(isCommand)))),
		Path:        f.get("path", "an absolute path", isAbsolutePath).Str,
		User:        f.text("user"),
		Group:       f.text("group"),
		Permissions: f.text("permissions"),
		UploadAt:    f.choice("uploadAt", "pre-activation", "post-activation"),
	}
	if file := f.get("keyFile", "an absolute path or null", orNull(isAbsolutePath)).Str; file != "" {
		key.File = o.arg(file)
	}
	// These two have gone into the path.
	f.text("name")
	f.get("destDir", "an absolute path", isAbsolutePath)
	f.finish()

	sources := 0
	for _, source := range []string{"text", "keyFile", "keyCommand"} {
		if f.values[source].Type != gjson.Null {
			sources++
		}
	}
	if sources != 1 && f.values != nil {
		*f.problems = append(*f.problems, hive.Problem{
			Node: f.node, Option: f.place,
			Message: "a key needs exactly one source", Hint: "set one of text, keyFile and keyCommand",
		})
	}
	return key
}

func (o origin) args(texts []string) []hive.Arg {
	var args []hive.Arg
	for _, text := range texts {
		args = append(args, o.arg(text))
	}
	return args
}
