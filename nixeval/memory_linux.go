package nixeval

import (
	"io/fs"
	"math"
	"os"
	"path"
	"regexp"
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
	for _, version := range cgroupVersions {
		free = min(free, version.room(root))
	}
	return max(0, free)
}

// A cgroupVersion says where one version of cgroups keeps its figures for memory.
type cgroupVersion struct {
	// group finds the process's group in /proc/self/cgroup.
	group *regexp.Regexp
	// used is a line of memory.stat. The rest of what a group holds is cache, which gives way.
	mount, limit, used string
}

var cgroupVersions = []cgroupVersion{
	{regexp.MustCompile(`(?m)^0::(.*)`), "sys/fs/cgroup", "memory.max", "anon "},
	{regexp.MustCompile(`(?m)^\d+:memory:(.*)`), "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "},
}

// room is what the tightest of the process's groups has left.
func (v cgroupVersion) room(root fs.FS) int64 {
	room, group := int64(math.MaxInt64), "/"
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup") // Without it, only the top group counts.
	if found := v.group.FindSubmatch(memberships); found != nil {
		group = path.Clean("/" + string(found[1]))
	}
	for ; ; group = path.Dir(group) {
		if limit, ok := numberAfter(root, path.Join(v.mount, group, v.limit), ""); ok {
			used, _ := numberAfter(root, path.Join(v.mount, group, "memory.stat"), v.used)
			room = min(room, limit-used)
		}
		if group == "/" {
			return room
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
