// Package bench measures Waggle, and a colmena on PATH beside it. Each figure is
// the median over the rounds. docs/performance.md holds the results.
package bench

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"waggle/nixeval/nixtest"
)

// samples holds each round's value of each figure, by its unit.
type samples map[string][]float64

func (s samples) add(unit string, value float64) { s[unit] = append(s[unit], value) }

func (s samples) median(unit string) float64 {
	sorted := slices.Sorted(slices.Values(s[unit]))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

// ratio adds a figure, if both of its parts were measured.
func (s samples) ratio(unit, part, whole string) {
	if len(s[part]) > 0 && len(s[whole]) > 0 {
		s.add(unit, s.median(part)/s.median(whole))
	}
}

func (s samples) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for unit := range s {
		b.ReportMetric(s.median(unit), unit)
	}
}

func seconds(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

// colmena is the path of the one on PATH, or empty.
func colmena() string {
	path, _ := exec.LookPath("colmena")
	return path
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// buildWaggle comes before nixtest.Isolate, which hides Go's caches.
func buildWaggle(b *testing.B) string {
	file := filepath.Join(b.TempDir(), "waggle")
	nixtest.Run(b, nixtest.Checkout(), "go", "build", "-buildvcs=false", "-o", file, "./cmd/waggle")
	return file
}

// A cost is what a command took, with all of its processes.
type cost struct {
	seconds, mebibytes float64
	stdout             string
}

// measure runs a command to its end or, if until is set, until it logs that.
func measure(b *testing.B, dir, until string, command ...string) cost {
	b.Helper()
	var stdout bytes.Buffer
	stderr := &watcher{until: until, seen: make(chan struct{}, 1)}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	start := time.Now()
	must(b, cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	var c cost
	for tick := time.Tick(50 * time.Millisecond); ; {
		select {
		case <-tick:
			c.mebibytes = max(c.mebibytes, residentOf(cmd.Process.Pid))
		case <-stderr.seen:
			c.seconds = time.Since(start).Seconds()
			// It may have ended by itself, just now.
			_, _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), <-ended
			return c
		case err := <-ended:
			c.seconds, c.stdout = time.Since(start).Seconds(), stdout.String()
			if err != nil && len(stderr.seen) == 0 {
				b.Fatalf("%q: %v\n%s", command, err, &stderr.text)
			}
			return c
		}
	}
}

type watcher struct {
	text  bytes.Buffer
	until string
	seen  chan struct{}
}

func (w *watcher) Write(text []byte) (int, error) {
	w.text.Write(text)
	if w.until != "" && bytes.Contains(w.text.Bytes(), []byte(w.until)) {
		w.until = ""
		w.seen <- struct{}{}
	}
	return len(text), nil
}

// residentOf sums the resident MiB of a process and its descendants. One that
// ends meanwhile counts for nothing.
func residentOf(pid int) float64 {
	var sum float64
	dir := "/proc/" + strconv.Itoa(pid)
	statm, _ := os.ReadFile(dir + "/statm")
	if fields := strings.Fields(string(statm)); len(fields) > 1 {
		pages, _ := strconv.ParseFloat(fields[1], 64)
		sum = pages * float64(os.Getpagesize()) / (1 << 20)
	}
	lists, _ := filepath.Glob(dir + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			id, _ := strconv.Atoi(child)
			sum += residentOf(id)
		}
	}
	return sum
}
