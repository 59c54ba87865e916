package graph

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"waggle/hive"
)

// ssh's flags, as its getopt string has them.
const (
	plainFlags = "1246AaCfGgKkMNnqsTtVvXxYy"
	valueFlags = "BbcDEeFIiJLlmOoPpQRSWw"
	// sessionFlags take over the command or its streams.
	sessionFlags = "fGNnOQsVW"
	// needlessFlags ask for a terminal, which no step wants, or for sharing the
	// connection, which the script does anyway over sockets of its own.
	needlessFlags = "MSt"
)

// hiveDir stands for the hive's folder while an Arg is read as one string.
// No valid option holds it.
const hiveDir = "\x00"

// sessionKeywords holds the -o forms of sessionFlags, each with the values
// that do no harm.
var sessionKeywords = map[string][]string{
	"forkafterauthentication": {"no", "false"},
	"remotecommand":           {"none"},
	"sessiontype":             {"default"},
	"stdinnull":               {"no", "false"},
}

// needlessKeywords are the -o forms of needlessFlags.
var needlessKeywords = []string{"controlmaster", "controlpath", "controlpersist", "requesttty"}

// sshOptions is what a node's sshOptions say.
type sshOptions struct {
	// args holds each flag and each value as an argument of its own.
	args []hive.Arg
	hops []address
	// proxy is the option that decides the route, as written, if there is one.
	proxy string
	// proxyCommand is the ProxyCommand in force, unless that is "none".
	proxyCommand string
	// config is the file given to -F, which ssh passes on to the hops of -J.
	config hive.Arg
}

type sshFlag struct {
	letter byte
	value  string
}

func (f sshFlag) String() string {
	return strings.TrimSpace("-" + string(f.letter) + " " + shown(f.value))
}

func shown(text string) string { return toArg(text).String() }

func toArg(text string) hive.Arg { return strings.Split(text, hiveDir) }

func readSSHOptions(args []hive.Arg) (sshOptions, error) {
	flags, err := splitFlags(args)
	if err != nil {
		return sshOptions{}, err
	}
	var o sshOptions
	for _, flag := range flags {
		if err := o.add(flag); err != nil {
			return sshOptions{}, err
		}
	}
	return o, nil
}

// splitFlags reads arguments as ssh does, and besides takes apart those in
// which a space stands for the end of an argument.
func splitFlags(args []hive.Arg) ([]sshFlag, error) {
	var flags []sshFlag
	for i := 0; i < len(args); i++ {
		for word := strings.TrimLeft(args[i].In(hiveDir), asciiSpace); ; {
			if len(word) < 2 || word[0] != '-' {
				return nil, hive.Problem{
					Message: fmt.Sprintf("ssh would take %q as a host or a command", shown(word)),
					Hint:    `write only options, such as [ "-o" "ConnectTimeout=5" ]; the host goes in deployment.targetHost`,
				}
			}
			flag, rest := sshFlag{letter: word[1]}, word[2:]
			spaced := strings.TrimLeft(rest, asciiSpace)
			switch takesValue := strings.IndexByte(valueFlags, flag.letter) >= 0; {
			case !takesValue && strings.IndexByte(plainFlags, flag.letter) < 0:
				return nil, hive.Problem{Message: fmt.Sprintf("%q is not an option of ssh", shown(word)), Hint: `a keyword of ssh_config is written [ "-o" "Keyword=value" ]`}
			case !takesValue && spaced == rest && rest != "":
				word = "-" + rest
			case !takesValue:
				word = spaced
			case spaced == "" && (i+1 == len(args) || strings.Trim(args[i+1].String(), asciiSpace) == ""):
				return nil, hive.Problem{Message: fmt.Sprintf("%q lacks its value", flag), Hint: "write the value as the next entry of the list"}
			case spaced == "":
				i++
				flag.value, word = args[i].In(hiveDir), ""
			case spaced == rest:
				flag.value, word = rest, ""
			default:
				flag.value, word = cutValue(spaced)
			}
			flags = append(flags, flag)
			if word == "" {
				break
			}
		}
	}
	return flags, nil
}

var nextFlag = regexp.MustCompile(`\s+(-[0-9A-Za-z])`)

// cutValue parts a value from further flags in the same word. A command and a
// quoted value keep theirs.
func cutValue(text string) (value, rest string) {
	keyword, _ := cutKeyword(text)
	at := nextFlag.FindStringSubmatchIndex(text)
	if at == nil || strings.HasSuffix(keyword, "command") || strings.ContainsAny(text[:at[0]], `"'`) {
		return strings.TrimRight(text, asciiSpace), ""
	}
	return text[:at[0]], text[at[2]:]
}

// cutKeyword reads a line of ssh_config. The keyword comes in lower case.
func cutKeyword(line string) (keyword, value string) {
	line = strings.Trim(line, asciiSpace)
	end := strings.IndexAny(line+"=", asciiSpace+"=")
	return strings.ToLower(strings.Trim(line[:end], `"`)), strings.TrimLeft(line[end:], asciiSpace+"=")
}

func (o *sshOptions) add(flag sshFlag) error {
	var keyword, value string
	if flag.letter == 'o' {
		keyword, value = cutKeyword(flag.value)
	}
	harmless, aboutSession := sessionKeywords[keyword]
	switch {
	case strings.IndexByte(sessionFlags, flag.letter) >= 0, aboutSession && !slices.Contains(harmless, strings.ToLower(value)):
		return hive.Problem{Message: fmt.Sprintf("%q would break the shared connection that commands are run over", flag), Hint: "remove it: Waggle sets up its own multiplexing and sessions"}
	case flag.letter == 'o' && value == "":
		return hive.Problem{Message: fmt.Sprintf("%q lacks its value", flag), Hint: `write [ "-o" "Keyword=value" ]`}
	case flag.letter == 'J' && o.proxy != "":
		return hive.Problem{Message: fmt.Sprintf("%q follows %q, which ssh refuses", flag, o.proxy), Hint: `write a chain of hops as one list: [ "-J" "outer,inner" ]`}
	case flag.letter == 'J':
		return o.setJump(flag, flag.value)
	case strings.IndexByte(needlessFlags, flag.letter) >= 0, slices.Contains(needlessKeywords, keyword):
		return nil
	case (keyword == "proxyjump" || keyword == "proxycommand") && o.proxy != "":
		// The first of the two wins, as in ssh.
		return nil
	case keyword == "proxyjump":
		return o.setJump(flag, strings.Trim(value, `"`))
	case keyword == "proxycommand":
		o.proxy = flag.String()
		if value != "none" {
			o.proxyCommand = value
		}
	case flag.letter == 'F':
		o.config = toArg(flag.value)
	}
	o.args = append(o.args, hive.Arg{"-" + string(flag.letter)})
	if flag.value != "" {
		o.args = append(o.args, toArg(flag.value))
	}
	return nil
}

func (o *sshOptions) setJump(flag sshFlag, chain string) error {
	o.proxy = flag.String()
	if strings.EqualFold(strings.Trim(chain, asciiSpace), "none") {
		// Leaving it out would let a ProxyJump of the user's ssh config apply.
		o.args = append(o.args, hive.Arg{"-o"}, hive.Arg{"ProxyCommand=none"})
		return nil
	}
	for text := range strings.SplitSeq(chain, ",") {
		hop, err := parseAddress(strings.Trim(text, asciiSpace))
		if err != nil {
			return err
		}
		o.hops = append(o.hops, hop)
	}
	return nil
}
