package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"waggle/cmd/waggle/internal/files"
	"waggle/hive"
	"waggle/plan"
)

// The largest files that are read. The script holds a report to the same size.
const (
	mebibyte  = 1 << 20
	maxPlan   = 256 * mebibyte
	maxReport = 32 * mebibyte
)

// readPlan reads a saved plan, from standard input if its name is "-".
func (s *session) readPlan(name string) (plan.Plan, error) {
	open := func() (*os.File, error) { return os.Open(name) }
	if name == "-" {
		open = func() (*os.File, error) { return os.Stdin, nil }
	}
	content, err := s.readInput("the plan "+hive.Printable(name), maxPlan, open)
	if err != nil {
		return plan.Plan{}, err
	}
	p, err := plan.Decode(content)
	return p, placed(hive.Printable(name), err)
}

// readReport copies a report as UTF-8, decoding it as plan.Decode does a plan, and
// gives the copy's name. The script judges what it says. Without a name it gives none.
func (s *session) readReport(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	content, err := s.readInput("the report "+hive.Printable(name), maxReport, func() (*os.File, error) { return os.Open(name) })
	if err != nil {
		return "", err
	}
	if content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content); err != nil {
		return "", placed(hive.Printable(name), err)
	}
	dir, err := s.tempDir("")
	if err != nil {
		return "", err
	}
	decoded := filepath.Join(dir, "earlier")
	return decoded, files.Write(decoded, content, 0o600)
}

// readInput reads a file of at most limit bytes. It may be a pipe that stays silent,
// so an interrupt does not wait for it.
func (s *session) readInput(what string, limit int, open func() (*os.File, error)) ([]byte, error) {
	var content []byte
	ended := make(chan error, 1)
	go func() {
		file, err := open()
		if err == nil {
			content, err = readAtMost(file, int64(limit))
		}
		ended <- err
	}()
	select {
	case <-s.ctx.Done():
		return nil, s.ctx.Err()
	case err := <-ended:
		if errors.Is(err, errTooLarge) {
			return nil, tooLarge(what, limit, "check that this is the file that a run of waggle wrote")
		} else if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", what, files.Reason(err))
		}
		return content, nil
	}
}

var errTooLarge = errors.New("the file is too large")

func readAtMost(file *os.File, limit int64) ([]byte, error) {
	// The script is given standard input after this.
	if file != os.Stdin {
		defer func() { _ = file.Close() }()
	}
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, errTooLarge
	}
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(content)) > limit {
		return nil, errTooLarge
	}
	return content, err
}

func tooLarge(what string, limit int, hint string) error {
	return hive.Problem{Message: fmt.Sprintf("%s is larger than %d MiB, the most that one may be", what, limit/mebibyte), Hint: hint}
}
