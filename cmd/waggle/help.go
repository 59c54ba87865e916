package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// flagTopics are the headings of --help. A flag that is under none is its command's own, and comes first.
var flagTopics = []struct{ heading, flags string }{
	{"Which nodes:", "on transitive whole-hive no-whole-hive allow-unreachable"},
	{"Looking first:", "dry-run confirm plan"},
	{"What changes:", "reboot reboot-if-needed no-reboot specialisation no-specialisation install-bootloader message"},
	{"Pace:", "parallel eager canary waves soak push-first"},
	{"After a failure:", "halt rollback-on-failure resume rollback"},
	{"Overriding a refusal:", "force force-replace-unknown-profiles overwrite take-over no-hooks ignore-limit"},
	{"Keys:", "no-keys prune-keys keys-dir"},
	{"Logging in and copying:", "target-host ask-sudo-password no-substitute no-gzip no-delta"},
	{"Building:", "keep-going keep-result build-on-target no-build-on-target max-jobs builders print-build-logs"},
	{"Reading the hive:", "config hive-dir impure show-trace nix-option override-input accept-flake-config no-write-lock-file no-update-lock-file refresh eval-node-limit no-cache"},
	{"Output:", "verbose report joblog events color version help"},
}

// everydayFlags are those that -h shows beside a command's own.
var everydayFlags = strings.Fields("on dry-run confirm plan reboot reboot-if-needed message parallel canary waves rollback-on-failure config verbose")

// topicOf gives a flag's heading and its place in the help, or -1.
func topicOf(flag *kong.Flag) (heading string, place int) {
	for _, topic := range flagTopics {
		names := strings.Fields(topic.flags)
		if at := slices.Index(names, flag.Name); at >= 0 {
			return topic.heading, place + at
		}
		place += len(names)
	}
	return "", -1
}

// printHelp shows every flag for --help, and otherwise those of every day. kong keeps the flags
// of all commands apart from a command's own, so they are moved there. Nothing is parsed afterwards.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	showsAll := slices.Contains(ctx.Args, "--help")
	node, flags := ctx.Model.Node, ctx.Flags()
	if selected := ctx.Selected(); selected != nil {
		node.Flags, node = nil, selected
	}
	places := map[*kong.Flag]int{}
	for _, flag := range flags {
		var heading string
		switch heading, places[flag] = topicOf(flag); {
		case heading == "":
		case showsAll:
			flag.Group = &kong.Group{Key: heading, Title: heading}
		case !slices.Contains(everydayFlags, flag.Name):
			flag.Hidden = true
		}
	}
	node.Flags = slices.SortedStableFunc(slices.Values(flags), func(a, b *kong.Flag) int { return places[a] - places[b] })
	options.FlagsLast = true
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil || showsAll {
		return err
	}
	_, err := fmt.Fprintf(ctx.Stdout, "\nRun \"%s --help\" for all flags.\n", strings.TrimSpace(ctx.Model.Name+" "+nameOf(ctx.Selected())))
	return err
}

func nameOf(command *kong.Node) string {
	if command == nil {
		return ""
	}
	return command.Name
}
