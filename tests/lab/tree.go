package lab

import (
	"io/fs"
	"os"
	"path/filepath"
)

// tree is a set of files to be written, by path.
type tree map[string]entry

// entry is a file, a folder or a link, according to its mode.
type entry struct {
	mode fs.FileMode
	// content is a link's target.
	content string
}

func text(content string) entry     { return entry{0o644, content} }
func link(target string) entry      { return entry{fs.ModeSymlink, target} }
func folder(mode fs.FileMode) entry { return entry{mode: fs.ModeDir | mode} }

// write makes the tree under root. No path may lead through one of its links,
// which would be followed on the real machine.
func (t tree) write(root string) error {
	for path, e := range t {
		if err := e.write(filepath.Join(root, path)); err != nil {
			return err
		}
	}
	return nil
}

func (e entry) write(path string) error {
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	switch {
	case err != nil:
	case e.mode.Type() == fs.ModeSymlink:
		return os.Symlink(e.content, path)
	case e.mode.IsDir():
		err = os.MkdirAll(path, 0o755)
	default:
		err = os.WriteFile(path, []byte(e.content), e.mode)
	}
	if err != nil {
		return err
	}
	return os.Chmod(path, e.mode)
}
