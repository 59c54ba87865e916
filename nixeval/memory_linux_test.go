package nixeval

import (
	"testing"
	"testing/fstest"
)

func TestFreeMemoryHeedsTheTightestGroup(t *testing.T) {
	root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal: 9000 kB\nMemAvailable:   8000 kB\n")}}
	equal(t, 8000<<10, freeMemoryIn(root))

	root["proc/self/cgroup"] = &fstest.MapFile{Data: []byte("0::/ci/job\n")}
	root["sys/fs/cgroup/ci/job/memory.max"] = &fstest.MapFile{Data: []byte("max\n")}
	root["sys/fs/cgroup/ci/memory.max"] = &fstest.MapFile{Data: []byte("5000\n")}
	root["sys/fs/cgroup/ci/memory.stat"] = &fstest.MapFile{Data: []byte("anon 1000\nfile 3000\n")}
	equal(t, 4000, freeMemoryIn(root))

	root["proc/self/cgroup"] = &fstest.MapFile{Data: []byte("5:cpu:/\n4:memory:/job\n0::/\n")}
	root["sys/fs/cgroup/memory/memory.limit_in_bytes"] = &fstest.MapFile{Data: []byte("9223372036854771712\n")}
	root["sys/fs/cgroup/memory/job/memory.limit_in_bytes"] = &fstest.MapFile{Data: []byte("3000\n")}
	root["sys/fs/cgroup/memory/job/memory.stat"] = &fstest.MapFile{Data: []byte("rss 100\ntotal_rss 500\n")}
	equal(t, 2500, freeMemoryIn(root))
}
