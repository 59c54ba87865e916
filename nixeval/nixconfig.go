package nixeval

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"waggle/hive"
)

// readNixConfig gives a flake's nixConfig with each value as text, as nix.conf would hold it.
const readNixConfig = `{ file }: builtins.mapAttrs (_: value: if builtins.isBool value then builtins.toJSON value else toString value)
	(import (/. + file)).nixConfig or { }`

// acceptedSettings gives the settings of a flake's nixConfig that Nix would apply,
// and warns of the others. Nix applies them only in a process that loads the
// flake, and the one that builds does not.
func acceptedSettings(ctx context.Context, folder string, options Options) ([][2]string, error) {
	file := filepath.Join(folder, "flake.nix")
	if text, _ := os.ReadFile(file); !bytes.Contains(text, []byte("nixConfig")) {
		return nil, nil
	}
	unrestricted := []string{"--option", "pure-eval", "false", "--option", "restrict-eval", "false"}
	output, err := options.run(ctx, call{
		program: "nix-instantiate",
		args:    slices.Concat([]string{"--eval", "--strict", "--json", "--argstr", "file", file, "--expr", readNixConfig}, options.flags(), unrestricted),
	})
	if err != nil {
		return nil, err
	}
	acceptsAll, err := acceptsFlakeConfig(ctx, options)
	if err != nil {
		return nil, err
	}
	var accepted [][2]string
	wanted, answers := gjson.ParseBytes(output).Map(), savedAnswers()
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		switch value := wanted[name].Str; {
		case strings.HasPrefix(name, "bash-prompt"), strings.HasPrefix(name, "commit-lock"):
			// Nix accepts these unasked, and they bear on nothing here.
		case acceptsAll || name == "flake-registry" || answers[name].Map()[value].Bool():
			accepted = append(accepted, [2]string{name, value})
		default:
			options.log(fmt.Sprintf("warning: the flake's setting %s is not accepted, so it is ignored; --accept-flake-config accepts it", hive.Printable(name)))
		}
	}
	return accepted, nil
}

func acceptsFlakeConfig(ctx context.Context, options Options) (bool, error) {
	output, err := options.run(ctx, call{
		program: "nix", args: slices.Concat(flakeFlags, []string{"show-config", "--json"}, options.flags()),
		// The command's newer name is one that older versions lack.
		intercept: func(line string) bool { return strings.Contains(line, "deprecated alias") },
	})
	return gjson.GetBytes(output, "accept-flake-config.value").String() == "true", err
}

// savedAnswers gives what the user has told Nix to remember of settings, by name and then value.
func savedAnswers() map[string]gjson.Result {
	home, _ := os.UserHomeDir() // Without one, there are no answers.
	data := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	content, _ := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("NIX_DATA_HOME"), filepath.Join(data, "nix")), "trusted-settings.json"))
	return gjson.ParseBytes(content).Map()
}
