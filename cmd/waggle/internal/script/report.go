package script

import (
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"waggle/cmd/waggle/internal/files"
	"waggle/cmd/waggle/internal/problems"
	"waggle/cmd/waggle/internal/session"
	"waggle/hive"
)

// maxReport is the size that the script holds a report to.
const maxReport = 32 << 20

// DecodeReport copies a report as UTF-8, decoding it as plan.Decode does a plan, and
// gives the copy's name. The script judges what it says. Without a name it gives none.
func DecodeReport(s *session.Session, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	content, err := files.Read(s.Ctx, "the report "+hive.Printable(name), maxReport, func() (*os.File, error) { return os.Open(name) })
	if err != nil {
		return "", err
	}
	if content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content); err != nil {
		return "", problems.Placed(hive.Printable(name), err)
	}
	dir, err := s.TempDir("")
	if err != nil {
		return "", err
	}
	decoded := filepath.Join(dir, "earlier")
	return decoded, files.Write(decoded, content, 0o600)
}
