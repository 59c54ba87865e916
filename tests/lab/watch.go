package lab

import "os"

// What an event of the kind Changed has as its Action, beside the path of a file.
const (
	RunningLink = "running"
	ProfileLink = "profile"
	DefaultLink = "boot default"
)

// A watch reads one thing on a host.
type watch struct {
	host, name string
	read       func() string
	last       string
}

// Watch adds an event Changed whenever the host's running system, profile or
// boot default, or the content of one of the files, is found to differ, and for
// what they hold now. They are read before every event but a login, so a change
// comes before all that it causes. One that is undone between two events is missed.
func (h *Host) Watch(files ...string) {
	watches := []*watch{
		{host: h.Name, name: RunningLink, read: h.Running},
		{host: h.Name, name: ProfileLink, read: h.Profile},
		{host: h.Name, name: DefaultLink, read: h.BootDefault},
	}
	for _, file := range files {
		watches = append(watches, &watch{host: h.Name, name: file, read: func() string {
			content, _ := os.ReadFile(h.outside(file)) // A missing file counts as empty.
			return string(content)
		}})
	}
	h.lab.events.watch(watches)
}

// WatchLinks does the same for the store paths that links, such as profiles, lead to.
func (h *Host) WatchLinks(links ...string) {
	var watches []*watch
	for _, link := range links {
		watches = append(watches, &watch{host: h.Name, name: link, read: func() string { return h.StorePath(link) }})
	}
	h.lab.events.watch(watches)
}

func (log *eventLog) watch(watches []*watch) {
	log.mu.Lock()
	defer log.mu.Unlock()
	log.watches = append(log.watches, watches...)
	log.readWatches()
}

func (log *eventLog) readWatches() {
	for _, w := range log.watches {
		if now := w.read(); now != w.last {
			w.last = now
			log.list = append(log.list, Event{Host: w.host, Kind: Changed, Action: w.name, Text: now})
		}
	}
}
