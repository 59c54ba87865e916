package nixeval

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"waggle/hive"
)

// call is one run of one of Nix's programs.
type call struct {
	program string
	args    []string
	dir     string
	env     []string
	stdin   string
	// decode, if set, turns each line of stderr into the text that it stands for.
	decode func(line string) string
	// intercept sees each line of stderr first, and returns true to keep it
	// from the log.
	intercept func(line string) bool
}

// nixError is a run of Nix that failed, in Nix's own words.
type nixError struct {
	text string
	// starved is true when the process was killed or ran out of memory.
	starved bool
}

func (e *nixError) Error() string { return e.text }

// flakeFlags are needed because users may not have flakes enabled.
var flakeFlags = []string{"--extra-experimental-features", "nix-command flakes"}

func (o Options) flags() []string {
	var flags []string
	for _, option := range o.NixOptions {
		flags = append(flags, "--option", option[0], option[1])
	}
	if o.Refresh {
		// Only the command `nix` has the flag, which stands for these.
		for _, age := range []string{"tarball-ttl", "narinfo-cache-negative-ttl", "narinfo-cache-positive-ttl"} {
			flags = append(flags, "--option", age, "0")
		}
	}
	if o.ShowTrace {
		flags = append(flags, "--show-trace")
	}
	return flags
}

// with gives the options with more settings of nix.conf, which win over theirs.
func (o Options) with(settings ...[2]string) Options {
	o.NixOptions = slices.Concat(o.NixOptions, settings)
	return o
}

// logLock keeps the lines of parallel workers whole.
var logLock sync.Mutex

func (o Options) log(line string) {
	if o.Log == nil {
		return
	}
	logLock.Lock()
	defer logLock.Unlock()
	// A log that cannot be written is no reason to stop a deploy.
	_, _ = io.WriteString(o.Log, line+"\n")
}

// run makes the call and gives its stdout. A failure of Nix is a *nixError.
func (o Options) run(ctx context.Context, c call) ([]byte, error) {
	var stdout bytes.Buffer
	var failure []string
	take := func(line string) {
		if c.intercept != nil && c.intercept(line) {
			return
		}
		line = colours.ReplaceAllString(line, "")
		switch {
		case busyDatabase.MatchString(line):
		case failure != nil || strings.HasPrefix(line, "error:"):
			failure = append(failure, line)
		default:
			o.log(line)
		}
	}
	stderr := lineWriter{each: take}
	if c.decode != nil {
		stderr.each = func(line string) {
			for decoded := range strings.Lines(c.decode(line)) {
				take(strings.TrimSuffix(decoded, "\n"))
			}
		}
	}

	cmd := exec.CommandContext(ctx, c.program, c.args...)
	cmd.Dir = c.dir
	cmd.Env = append(cmd.Environ(), c.env...)
	cmd.Stdin = strings.NewReader(c.stdin)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	// Nix stops its builders and frees its locks when it is interrupted.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 5 * time.Second
	err := cmd.Run()
	stderr.flush()

	text := redact(strings.TrimSpace(strings.Join(failure, "\n")))
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	// An ssh master that Nix started for a builder may keep stderr open.
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		if text != "" {
			o.log(text)
		}
		return stdout.Bytes(), nil
	case errors.As(err, &exit):
		if text == "" {
			text = fmt.Sprintf("%s: %v", c.program, exit)
		}
		status, _ := exit.Sys().(syscall.WaitStatus)
		killed := status.Signaled() && status.Signal() == syscall.SIGKILL
		return nil, &nixError{
			text:    strings.TrimSpace(strings.TrimPrefix(text, "error:")),
			starved: killed || outOfMemory.MatchString(text),
		}
	default:
		return nil, startError(c.program, err)
	}
}

var (
	colours     = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")
	outOfMemory = regexp.MustCompile(`(?m)^error: (out of memory|std::bad_alloc)`)
	// Parallel evaluators contend for Nix's databases. Nix then tries again, or does without a cache.
	busyDatabase = regexp.MustCompile(`^(warning|error \(ignored\)): (error: )?SQLite database .* is busy`)
)

func startError(program string, err error) error {
	if errors.Is(err, exec.ErrNotFound) {
		return hive.Problem{
			Message: fmt.Sprintf("Nix is not installed: there is no %q on PATH", program),
			Hint:    "install Nix 2.8 or later (https://nixos.org/download), or add its bin folder to PATH",
		}
	}
	return fmt.Errorf("running %s: %w", program, err)
}

// lineWriter hands on what is written to it a line at a time.
type lineWriter struct {
	each    func(line string)
	partial []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		w.partial = append(w.partial, piece...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			w.flush()
		}
	}
	return len(data), nil
}

func (w *lineWriter) flush() {
	if len(w.partial) > 0 {
		w.each(strings.TrimSuffix(string(w.partial), "\n"))
		w.partial = w.partial[:0]
	}
}

var nixEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "\r", `\r`)

// nixString is the one door by which text enters a Nix expression.
func nixString(text string) string { return `"` + nixEscapes.Replace(text) + `"` }
