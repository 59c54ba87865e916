package nixeval

import (
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
)

// freeMemory is the number of bytes that new processes can take.
func freeMemory() int64 { return freeMemoryIn(os.DirFS("/")) }

func freeMemoryIn(root fs.FS) int64 {
	free := int64(4096 * mebibyte)
	if kibibytes, ok := numberAfter(root, "proc/meminfo", "MemAvailable:"); ok {
		free = kibibytes << 10
	}
	// In a container, /proc/meminfo describes the whole machine.
	group, _ := wordAfter(root, "proc/self/cgroup", "0::")
	for group = path.Clean("/" + group); ; group = path.Dir(group) {
		folder := path.Join("sys/fs/cgroup", group)
		if limit, ok := numberAfter(root, folder+"/memory.max", ""); ok {
			// The rest of what the group holds is cache, which gives way.
			used, _ := numberAfter(root, folder+"/memory.stat", "anon ")
			free = min(free, limit-used)
		}
		if group == "/" {
			return max(0, free)
		}
	}
}

func numberAfter(root fs.FS, file, prefix string) (int64, bool) {
	word, found := wordAfter(root, file, prefix)
	number, err := strconv.ParseInt(word, 10, 64)
	return number, found && err == nil
}

// wordAfter gives the first word after prefix on a line that starts with it.
func wordAfter(root fs.FS, file, prefix string) (string, bool) {
	content, err := fs.ReadFile(root, file)
	if err != nil {
		return "", false
	}
	for line := range strings.Lines(string(content)) {
		rest, found := strings.CutPrefix(line, prefix)
		if words := strings.Fields(rest); found && len(words) > 0 {
			return words[0], true
		}
	}
	return "", false
}
