package nixeval

import (
	"errors"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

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

			PassesOverDeploy: record.Get("passesOverDeploy").Bool(),
		},
		Names: stringsOf(record.Get("names")),
		Nodes: map[string]hive.Node{},
	}
	// The rest has done its work in Nix.
	f.text("name")
	f.text("description")
	f.asked = append(f.asked, "nixpkgs", "nix-darwin")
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

// decodeNodes gives the nodes that have no problem. It joins the problems of the
// others, those that Nix failed on among them, in the order of their names.
func decodeNodes(records map[string]gjson.Result, failed map[string]error, o origin) (map[string]hive.Node, error) {
	names := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(records)), maps.Keys(failed))))
	decoded, faults := make([][]hive.Node, len(names)), make([][]error, len(names))
	// This is most of the work of compiling a large hive from the cache.
	var decoders sync.WaitGroup
	for first, stride := 0, runtime.GOMAXPROCS(0); first < stride; first++ {
		decoders.Go(func() {
			for at := first; at < len(names); at += stride {
				if err := failed[names[at]]; err != nil {
					faults[at] = []error{err}
				} else {
					decoded[at], faults[at] = decodeParts(names[at], records[names[at]], o)
				}
			}
		})
	}
	decoders.Wait()
	nodes := make(map[string]hive.Node, len(records))
	for at := range names {
		for _, part := range decoded[at] {
			if len(faults[at]) == 0 {
				nodes[part.Name] = part
			}
		}
	}
	problems := slices.Concat(faults...)
	return nodes, errors.Join(problems...)
}

// decodeNode puts the default in the place of an option that the hive declares
// itself, if Waggle cannot use its value.
func decodeNode(name string, record gjson.Result, o origin) (hive.Node, []error) {
	node, problems := decodeOptions(name, record, o, nil)
	own := record.Get("own").Array()
	if len(own) == 0 {
		return node, problems
	}
	if invalid, isJoined := node.Validate().(interface{ Unwrap() []error }); isJoined {
		problems = append(problems, invalid.Unwrap()...)
	}
	var names []string
	var ignored []hive.Problem
	defaults := map[string]gjson.Result{}
	for _, entry := range own {
		option := entry.Get("option").Str
		names = append(names, option)
		if problem, found := problemIn("deployment."+option, problems); found {
			defaults[option], ignored = entry.Get("default"), append(ignored, problem)
		}
	}
	node, problems = decodeOptions(name, record, o, defaults)
	node.OwnOptions, node.Ignored = names, ignored
	return node, problems
}

// problemIn finds the first problem with an option, or with anything below it.
func problemIn(option string, problems []error) (problem hive.Problem, found bool) {
	for _, err := range problems {
		if errors.As(err, &problem) && strings.HasPrefix(problem.Option+".", option+".") {
			return problem, true
		}
	}
	return problem, false
}

func decodeOptions(name string, record gjson.Result, o origin, replaced map[string]gjson.Result) (hive.Node, []error) {
	var problems []error
	f := readFields(name, "deployment", record.Get("deployment"), &problems)
	maps.Copy(f.values, replaced)
	node := hive.Node{
		Name: name,

		TargetHost: f.nonEmptyText("targetHost"),
		TargetPort: f.port("targetPort"),
		TargetUser: f.optionalText("targetUser"),
		SSHOptions: o.args(f.texts("sshOptions")),
		HostKey:    f.nonEmptyText("hostKey"),

		SudoPasswordCommand: o.args(stringsOf(f.get("sudoPasswordCommand", "a list of one or more strings, or null", orNull(isCommand)))),

		Reboot: hive.Reboot(f.choice("reboot",
			string(hive.RebootNever), string(hive.RebootIfNeeded), string(hive.RebootAlways), string(hive.RebootUnset))),

		HealthChecks:   decodeHealthChecks(f.group("healthChecks"), o),
		Hooks:          decodeHooks(f.group("hooks"), o),
		MaxUnavailable: decodeLimits(f.group("maxUnavailable")),
		Rollback:       decodeRollback(f.group("rollback")),
	}
	decodeTagged(f, &node)
	via := f.group("copyVia")
	node.CopyVia = hive.CopyVia{Node: via.nonEmptyText("node"), Store: via.nonEmptyText("store")}
	via.finish()
	keys := f.group("keys")
	for _, key := range keys.names() {
		node.Keys = append(node.Keys, decodeKey(key, keys.group(key), o))
	}
	checkParts(f)
	f.finish()
	if len(problems) == 0 {
		decodePart(&node, record, &problems)
	}

	for _, stray := range stringsOf(record.Get("strays")) {
		if slices.Contains(f.asked, stray) {
			f.report(stray, "no module of this node declares the option", importHint(record.Get("declaresShared").Bool()))
		} else {
			f.reportUnknown(stray)
		}
	}
	var err error
	if node.SSHTools, err = decodeTools(record.Get("sshTools"), o); err != nil {
		f.report("sshOptions", err.Error(), floatingHint)
	}
	return node, problems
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
