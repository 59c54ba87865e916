package files

import (
	"context"
	"errors"
	"os"
	"testing"
)

func TestAnInterruptDoesNotWaitForASilentPipe(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	_, err = Read(ctx, "the plan", maxPlan, func() (*os.File, error) {
		interrupt()
		return reader, nil
	})
	if err := errors.Join(err, writer.Close()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
