package model

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"waggle/codegen"
	"waggle/graph"
	"waggle/plan"
	"waggle/tests/awktest"
)

// programs are the script's own. The two that are pure take many cases at once. The other
// producers need a workspace, so a script runs them, once for each shape of their input.
type programs struct {
	t      *testing.T
	folder string
	mu     sync.Mutex
	aims   map[string]func() string
}

// A pure program is named by the awk files that it is made of, as the script lists them.
type pure string

const (
	decide    pure = "text fields records goals variants nixos-reasons sort contents packages history facts holds commits keys boots trial room upkeep systems objections compare decision"
	byHistory pure = "text fields records goals variants select history actions timeline releases states newest returns by-history"
)

// printsAim ends a script once its producer has given the node an aim.
const printsAim = `need_tools() { :; }
secure_store() { :; }
choose_way_back() { undoes='run 1' && say "$MODEL_INPUT" >"$work/aims" && touch "$work/scope" "$work/unread" "$work/warnings"; }
read_earlier_report() { say "$MODEL_INPUT" >"$work/earlier"; }
gather_inputs() { load_node 1 && say "$node_aim" && exit; }
[ "$1" != unpack ] || { unpack_programs "$2"; trap - EXIT; exit; }
`

func newPrograms(t *testing.T) *programs {
	p := &programs{t: t, folder: t.TempDir(), aims: map[string]func() string{}}
	script, err := codegen.Script(plan.Plan{
		Layers: [][]string{{"node"}}, Nodes: map[string]plan.Node{"node": {System: "/p0"}},
		Logins: []graph.Login{{ID: plan.LoginID("node"), Node: "node", Host: "node.invalid"}},
	}, codegen.Options{})
	if err != nil {
		t.Fatal(err)
	}
	const last = "main \"$@\"\n"
	if err := os.WriteFile(filepath.Join(p.folder, "deploy"), []byte(strings.TrimSuffix(string(script), last)+printsAim+last), 0o644); err != nil {
		t.Fatal(err)
	}
	p.run("", "", "sh", "deploy", "unpack", ".")
	return p
}

func (p *programs) run(input, variable string, words ...string) string {
	cmd := exec.CommandContext(p.t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Env = p.folder, strings.NewReader(input), append(os.Environ(), "LC_ALL=C", "MODEL_INPUT="+variable)
	var errors strings.Builder
	cmd.Stderr = &errors
	output, err := cmd.Output()
	if err != nil {
		p.t.Errorf("%v: %v\n%s", words, err, &errors)
	}
	return string(output)
}

// answer gives the program's output for each case.
func (p *programs) answer(program pure, cases []string) []string {
	awks := awktest.Commands()
	// mawk is the fastest.
	words := strings.Fields(awks[max(0, slices.Index(awks, "mawk"))])
	for name := range strings.FieldsSeq(string(program)) {
		words = append(words, "-f", name+".awk")
	}
	end := "\n"
	if program == byHistory {
		end = "\nend\n"
	}
	answers := strings.Split(p.run(strings.Join(cases, ""), "", words...), end)
	if len(answers) != len(cases)+1 {
		p.t.Errorf("%d answers for %d cases", len(answers)-1, len(cases))
		return make([]string, len(cases))
	}
	return answers
}

var systemPath = regexp.MustCompile(`/s/\w+`)

// produce gives the aim that a script with these arguments has for its node, or nil. The first system in the input is the hive's.
func (p *programs) produce(input string, args ...string) record {
	var systems, back []string
	shape := systemPath.ReplaceAllStringFunc(input, func(system string) string {
		if !slices.Contains(systems, system) {
			back, systems = append(back, fmt.Sprint("/p", len(systems)), system), append(systems, system)
		}
		return fmt.Sprint("/p", slices.Index(systems, system))
	})
	key := shape + strings.Join(args, " ")
	p.mu.Lock()
	if p.aims[key] == nil {
		p.aims[key] = sync.OnceValue(func() string { return p.run("", shape, append([]string{"sh", "deploy"}, args...)...) })
	}
	produced := p.aims[key]
	p.mu.Unlock()
	line := strings.NewReplacer(back...).Replace(strings.TrimSpace(produced()))
	if !strings.HasPrefix(line, "aim\t") {
		return nil
	}
	return readRecord(line)
}

func (p *programs) aimByHive(system string, args []string) record { return p.produce(system, args...) }

func (p *programs) aimByList(chosen record) record {
	replaces := chosen["replaces"]
	chosen["node"], chosen["replaces"] = "node", ""
	aim := p.produce(chosen.line("aim"), "rollback")
	if aim != nil {
		aim["replaces"] = replaces
	}
	return aim
}

type reportEntry struct {
	Status                 string   `json:"status"`
	System                 string   `json:"system"`
	PreviousSystem         string   `json:"previousSystem"`
	PreviousSpecialisation string   `json:"previousSpecialisation"`
	PreviousProfile        string   `json:"previousProfile"`
	PreviousBoot           string   `json:"previousBoot"`
	Steps                  []string `json:"steps"`
}

func (p *programs) aimByReport(goal, reboot string, entry reportEntry) record {
	text, _ := json.Marshal(entry) // It has only strings.
	return p.produce(fmt.Sprintf(`{"version":1,"goal":%q,"reboot":%q,"nodes":{"node":%s}}`, goal, reboot, text), "--rollback", "report")
}

// A broker lets many histories ask in step. Once all are waiting, it has one process answer those of each program.
type broker struct {
	*programs
	turn    sync.Mutex
	players int
	waiting []question
}

type question struct {
	program pure
	text    string
	answer  chan string
}

func newBroker(p *programs, players int) *broker { return &broker{programs: p, players: players} }

func (b *broker) ask(program pure, text string) string {
	q := question{program, text, make(chan string, 1)}
	b.turn.Lock()
	b.waiting = append(b.waiting, q)
	b.answerIfAllWait()
	b.turn.Unlock()
	return <-q.answer
}

func (b *broker) leave() {
	b.turn.Lock()
	defer b.turn.Unlock()
	b.players--
	b.answerIfAllWait()
}

func (b *broker) answerIfAllWait() {
	if len(b.waiting) < b.players {
		return
	}
	var answering sync.WaitGroup
	for _, program := range []pure{decide, byHistory} {
		var cases []string
		asked := slices.DeleteFunc(slices.Clone(b.waiting), func(q question) bool { return q.program != program })
		for _, q := range asked {
			cases = append(cases, q.text)
		}
		if len(cases) > 0 {
			answering.Go(func() {
				answers := b.answer(program, cases)
				for at, q := range asked {
					q.answer <- answers[at]
				}
			})
		}
	}
	answering.Wait()
	b.waiting = nil
}
