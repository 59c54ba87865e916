package codegen

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

func TestLocalsMeanWhatTheyDoInAShell(t *testing.T) {
	const source = `outer() {
	local n word line
	n=1
	for word in a b; do eval "inner $word"; done
	read -r line <<-END
		$word$n
	END
	echo "$line ${word:+set} $((n + (n * 2))) ${#line} n word"
}
inner() {
	n=$((n + 1))
	apart
}
apart() {
	local word
	word=other
}
n=7 word=mine
outer
echo "$n $word"
`
	posix, err := withoutLocals("source", source)
	if err != nil {
		t.Fatal(err)
	}
	if err := Validate("it", posix); err != nil {
		t.Error(err)
	}
	for _, program := range []string{source, posix} {
		if got, err := exec.CommandContext(t.Context(), "dash", "-uc", program).CombinedOutput(); string(got) != "b3 set 9 2 n word\n7 mine\n" {
			t.Errorf("got %q and %v from:\n%s", got, err, program)
		}
	}
}

func TestALocalCannotStandInText(t *testing.T) {
	for _, command := range []string{`eval "echo \$a_n"`, `eval 'a_n=1'`, `eval "a_$1=1"`, `trap 'echo "${a_n}"' EXIT`} {
		if _, err := withoutLocals("source", "f() {\n\tlocal a_n\n\t"+command+"\n}\n"); err == nil || !strings.Contains(err.Error(), "a_n cannot be local") {
			t.Errorf("%s: got %v", command, err)
		}
	}
}

// A function that uses another's local variable has it only while that one runs.
func TestALocalIsUsedOnlyBelowItsFunction(t *testing.T) {
	for _, p := range allProcesses(t) {
		callers, borrowed := map[string][]string{}, map[string]nameSet{}
		for _, f := range p {
			functions, err := functionsIn(f.file, runtimeSource(t, f.file))
			if err != nil {
				t.Fatal(err)
			}
			for _, function := range functions {
				for word := range wordsIn(function.Body) {
					callers[word] = append(callers[word], function.Name.Value)
				}
				borrowed[function.Name.Value] = ownersIn(function)
			}
		}
		for function, owners := range borrowed {
			for owner := range owners {
				if !isOnlyBelow(function, owner, callers, nameSet{}) {
					t.Errorf("%s uses a local of %s, but can run without it", function, owner)
				}
			}
		}
	}
}

func ownersIn(function *syntax.FuncDecl) nameSet {
	owners := nameSet{}
	for _, use := range variablesIn(function.Body) {
		if _, owner, isLocal := strings.Cut(use.Value, "__"); isLocal {
			owners[owner] = true
		}
	}
	return owners
}

func isOnlyBelow(function, owner string, callers map[string][]string, seen nameSet) bool {
	if function == owner || seen[function] {
		return true
	}
	seen[function] = true
	for _, caller := range callers[function] {
		if !isOnlyBelow(caller, owner, callers, seen) {
			return false
		}
	}
	return len(callers[function]) > 0
}

// Each makes every fork slower, and any function may change it.
func TestTheDeployerHasFewGlobals(t *testing.T) {
	globals := slices.DeleteFunc(slices.Collect(maps.Keys(deployer(t).filesBy(set))), func(name string) bool { return strings.Contains(name, "__") })
	if len(globals) >= 430 {
		t.Errorf("it has %d: make some local", len(globals))
	}
	t.Log(len(globals), "globals")
}
