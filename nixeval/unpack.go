package nixeval

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"io/fs"
	"os"
	"path"

	"waggle/nix"
)

// unpackEvaluator writes the embedded Nix files to a new folder. Pure evaluation
// reads a folder only if it is told the hash, so that is given too.
func unpackEvaluator() (folder, narHash string, err error) {
	archive, err := appendArchive(appendWords(nil, "nix-archive-1"), nix.Evaluator, ".", true)
	if err != nil {
		return "", "", err
	}
	sum := sha256.Sum256(archive)

	// Newer versions of Nix refuse a link on the way, and macOS's /tmp is one.
	parent, err := realPath(os.TempDir())
	if err != nil {
		return "", "", err
	}
	if folder, err = os.MkdirTemp(parent, "waggle-eval-"); err != nil {
		return "", "", err
	}
	if err := os.CopyFS(folder, nix.Evaluator); err != nil {
		_ = os.RemoveAll(folder)
		return "", "", err
	}
	return folder, "sha256-" + base64.StdEncoding.EncodeToString(sum[:]), nil
}

// appendArchive adds a folder or a plain file in Nix's archive format.
func appendArchive(archive []byte, files fs.FS, name string, isDir bool) ([]byte, error) {
	if !isDir {
		content, err := fs.ReadFile(files, name)
		return appendWords(archive, "(", "type", "regular", "contents", string(content), ")"), err
	}
	entries, err := fs.ReadDir(files, name)
	if err != nil {
		return nil, err
	}
	archive = appendWords(archive, "(", "type", "directory")
	for _, entry := range entries {
		archive = appendWords(archive, "entry", "(", "name", entry.Name(), "node")
		if archive, err = appendArchive(archive, files, path.Join(name, entry.Name()), entry.IsDir()); err != nil {
			return nil, err
		}
		archive = appendWords(archive, ")")
	}
	return appendWords(archive, ")"), nil
}

// appendWords adds each word's length, then the word, padded to eight bytes.
func appendWords(archive []byte, words ...string) []byte {
	for _, word := range words {
		archive = binary.LittleEndian.AppendUint64(archive, uint64(len(word)))
		archive = append(archive, word...)
		archive = append(archive, make([]byte, -len(word)&7)...)
	}
	return archive
}
