package lab

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

// LinkSpec describes a long link. The zero value only counts bytes.
type LinkSpec struct {
	RoundTrip time.Duration
	// Megabits is the rate of each direction, per second, which all connections share.
	Megabits float64
	// CutAfter drops every connection once, when so many bytes have gone towards the host.
	CutAfter int
	// CutAtChunk does that in the place of the write with this number, counted over both directions. So it can lose one request, or one answer.
	CutAtChunk int
}

// A Link is a proxy on a deployer through which its ssh reaches one host, and so all behind
// that host. It has no packet loss and no slow start.
type Link struct {
	deployer *Deployer
	counter  string
}

// linkSetup is what the proxy's process is told.
type linkSetup struct {
	LinkSpec
	Target, Counter string
}

// Link puts a link between the deployer and a host, by the deployer's ssh config.
func (d *Deployer) Link(h *Host, spec LinkSpec) Link {
	d.lab.t.Helper()
	link := Link{d, fmt.Sprintf("/run/link-%d", h.number)}
	setup, err := json.Marshal(linkSetup{spec, net.JoinHostPort(h.Address, strconv.Itoa(h.Port)), link.counter})
	d.lab.must(err)
	proxy := d.Start(Cmd{Args: []string{selfPath, roleFlag, roleLink, string(setup)}})
	proxy.AwaitOutput("\n")
	d.Sh(`printf 'Host %s\nHostName 127.0.0.1\nPort %s\nHostKeyAlias %s\n' "$1" "$2" "$1" >>~/.ssh/config`, h.Name, strings.TrimSpace(proxy.Output()))
	return link
}

// Sent counts the bytes that have gone towards the host.
func (l Link) Sent() int {
	l.deployer.lab.t.Helper()
	sent, err := strconv.Atoi(strings.TrimSpace(l.deployer.ReadFile(l.counter)))
	l.deployer.lab.must(err)
	return sent
}

// A proxy is the process of a Link.
type proxy struct {
	linkSetup
	counter *os.File

	mu           sync.Mutex
	sent, chunks int
	// free is when each direction will have carried all that it has been given.
	free [2]time.Time
	open []net.Conn
}

func runLink(setup string) (err error) {
	var p proxy
	if err := json.Unmarshal([]byte(setup), &p.linkSetup); err != nil {
		return err
	}
	if p.counter, err = os.Create(p.Counter); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	p.admit(0, 0)
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	for {
		near, err := listener.Accept()
		if err != nil {
			return err
		}
		go p.serve(near)
	}
}

func (p *proxy) serve(near net.Conn) {
	defer discard(near)
	time.Sleep(p.RoundTrip)
	far, err := net.Dial("tcp", p.Target)
	if err != nil {
		return
	}
	defer discard(far)
	if p.CutAfter+p.CutAtChunk > 0 {
		p.mu.Lock()
		p.open = append(p.open, near, far)
		p.mu.Unlock()
	}
	var directions sync.WaitGroup
	directions.Go(func() { p.carry(0, near, far) })
	directions.Go(func() { p.carry(1, far, near) })
	directions.Wait()
}

// carry reads no faster than the link takes bytes, and writes each chunk half a round trip later.
func (p *proxy) carry(direction int, from, to net.Conn) {
	type chunk struct {
		data    []byte
		arrives time.Time
	}
	underWay := make(chan chunk, 1024)
	go func() {
		defer close(underWay)
		buffer := make([]byte, 32<<10)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			left := p.admit(direction, n)
			underWay <- chunk{append([]byte(nil), buffer[:n]...), left.Add(p.RoundTrip / 2)}
			// A short queue keeps the link busy while this process wakes up.
			time.Sleep(time.Until(left) - 10*time.Millisecond)
		}
	}()
	for c := range underWay {
		time.Sleep(time.Until(c.arrives))
		if _, err := to.Write(c.data); err != nil {
			discard(from)
		}
	}
	_ = to.(*net.TCPConn).CloseWrite()
}

// admit counts a chunk, and gives the time at which the link has taken all of it.
func (p *proxy) admit(direction, size int) time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.chunks++
	if p.chunks == p.CutAtChunk || direction == 0 && p.sent < p.CutAfter && p.sent+size >= p.CutAfter {
		for _, connection := range p.open {
			discard(connection)
		}
	}
	if direction == 0 {
		p.sent += size
		_, _ = p.counter.WriteAt(fmt.Appendf(nil, "%20d", p.sent), 0)
	}
	if now := time.Now(); p.free[direction].Before(now) {
		p.free[direction] = now
	}
	if p.Megabits > 0 {
		p.free[direction] = p.free[direction].Add(time.Duration(float64(size) * 8 / p.Megabits * float64(time.Microsecond)))
	}
	return p.free[direction]
}
