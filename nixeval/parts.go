package nixeval

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"waggle/hive"
)

// Beside gives the sorted names of a flake's darwinConfigurations and homeConfigurations that
// are not the hive's. They can be read like its nodes.
func (e *Evaluator) Beside(ctx context.Context) ([]string, error) {
	output, err := e.options.run(ctx, e.evaluation(e.main+".beside"))
	if err != nil {
		return nil, e.explain(ctx, "", err)
	}
	return stringsOf(gjson.ParseBytes(output)), nil
}

// decodeParts gives a node, and then its extra parts. A problem in any is the node's.
func decodeParts(name string, record gjson.Result, o origin) ([]hive.Node, []error) {
	main, problems := decodeNode(name, record, o)
	for _, unknown := range record.Get("unknown").Array() {
		attribute := unknown.Get("name").Str
		main.Unknown = append(main.Unknown, hive.Problem{
			Option:  hive.Printable(unknown.Get("place").Str + "." + attribute),
			Message: "neither deploy-rs nor Waggle has such a setting", Hint: hive.DidYouMean(attribute, stringsOf(unknown.Get("known"))),
		})
	}
	parts, extras := []hive.Node{main}, record.Get("extras").Map()
	for _, extra := range slices.Sorted(maps.Keys(extras)) {
		// The parts share most of their options, and so would repeat a problem.
		if len(problems) > 0 {
			break
		}
		part, faults := decodeNode(extra, extras[extra], o)
		for _, fault := range faults {
			var problem hive.Problem
			if errors.As(fault, &problem) {
				problem.Node, problem.Message = name, problem.Message+", in its profile "+hive.Printable(extras[extra].Get("part.profile").Str)
				fault = problem
			}
			problems = append(problems, fault)
		}
		parts = append(parts, part)
	}
	return parts, problems
}

// checkParts reads the options that have done their work in Nix.
func checkParts(f *fields) {
	f.choice("systemType", "nixos", "darwin", "none", "")
	profiles := f.group("profiles")
	for _, name := range profiles.names() {
		profile := profiles.group(name)
		profile.choice("type", "plain", "home-manager")
		profile.flag("forwardOnly")
		for _, option := range []string{"user", "activate", "profilePath"} {
			profile.optionalText(option)
		}
		profile.asked = append(profile.asked, "path", "healthChecks", "hooks")
		profile.finish()
	}
}

// decodePart reads which part of its node a record is, and its target.
func decodePart(n *hive.Node, record gjson.Result, problems *[]error) {
	part := record.Get("part")
	if !part.Exists() {
		return
	}
	n.Part = hive.Part{Node: part.Get("node").Str, Profile: part.Get("profile").Str, FullName: part.Get("fullName").Str, HasSiblings: part.Get("hasSiblings").Bool()}
	n.Follows = part.Get("follows").Str

	f := readFields(n.Name, "profiles."+hive.Printable(n.Part.Profile), record.Get("target"), problems)
	n.Target = hive.Target{
		Owner: f.nonEmptyText("user"), ProfilePath: f.nonEmptyText("profilePath"), Activate: f.optionalText("activate"),
		IsWrapped: f.flag("isWrapped"), AsksPassword: f.flag("asksPassword"), NoSubstitutes: f.flag("noSubstitutes"),
		RollsBackOn: f.optionalText("rollsBackOn"), ForwardOnly: f.flag("forwardOnly"),
	}
	if kind := f.text("kind"); kind != "nixos" {
		n.Part.Kind = hive.Kind(kind)
	}
	n.NamesOwnerLast = f.flag("namesUserLast")
}
