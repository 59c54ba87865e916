package nixeval

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"os"
	"strings"

	"waggle/nix"
)

// unpackEvaluator writes the embedded Nix files to a new folder.
func unpackEvaluator() (folder string, err error) {
	// Newer versions of Nix refuse a link on the way, and macOS's /tmp is one.
	parent, err := realPath(os.TempDir())
	if err != nil {
		return "", err
	}
	if folder, err = os.MkdirTemp(parent, "waggle-eval-"); err != nil {
		return "", err
	}
	if err := os.CopyFS(folder, nix.Evaluator); err != nil {
		_ = os.RemoveAll(folder)
		return "", err
	}
	return folder, nil
}

// narHash gives the hash without which pure evaluation reads no folder. Older
// versions of nix-hash have no --sri.
func (o Options) narHash(ctx context.Context, folder string) (string, error) {
	output, err := o.run(ctx, call{program: "nix-hash", args: []string{"--type", "sha256", folder}})
	if err != nil {
		return "", fmt.Errorf("hashing the evaluator: %w", err)
	}
	sum, err := hex.DecodeString(strings.TrimSpace(string(output)))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum), err
}
