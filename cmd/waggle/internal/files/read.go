package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"waggle/hive"
)

const mebibyte = 1 << 20

// Read reads a file of at most limit bytes. It may be a pipe that stays silent,
// so an interrupt does not wait for it.
func Read(ctx context.Context, what string, limit int, open func() (*os.File, error)) ([]byte, error) {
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
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-ended:
		if errors.Is(err, errTooLarge) {
			return nil, tooLarge(what, limit, "check that this is the file that a run of waggle wrote")
		} else if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", what, reasonOf(err))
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
