package plan

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"waggle/hive"
)

// longestInline is how many characters of an inline script stand for it.
const longestInline = 40

var (
	interpreter = regexp.MustCompile(`^((ba|da|z|k|fi)?sh|env|nu|perl|python[0-9.]*|ruby|node)$`)
	// inlineFlag comes before a script's text. Only a shell takes -e for a switch.
	inlineFlag = regexp.MustCompile(`^-[a-z]*c$`)
	storeHash  = regexp.MustCompile(`^[0-9a-z]{32}-`)
)

// Label names a hook in messages: by its program, or by the script that an interpreter is given.
func (h Hook) Label() string {
	label, isInline := "", false
	for _, arg := range h.Command {
		word := arg.String()
		switch {
		case isInline:
			return startOfScript(word)
		case label != "" && strings.HasPrefix(word, "-"):
			isInline = inlineFlag.MatchString(word) || word == "-e" && !strings.HasSuffix(label, "sh")
		case label == "env" && strings.Contains(word, "="):
		default:
			if label = storeHash.ReplaceAllString(path.Base(word), ""); !interpreter.MatchString(label) {
				return hive.Printable(label)
			}
		}
	}
	return label
}

var storeFolder = regexp.MustCompile(`/nix/store/[0-9a-z]{32}-(\S*/)?`)

func startOfScript(text string) string {
	letters := []rune(strings.Join(strings.Fields(storeFolder.ReplaceAllString(text, "")), " "))
	if len(letters) > longestInline {
		letters = append(letters[:longestInline], []rune("...")...)
	}
	return fmt.Sprintf("%q", string(letters))
}
