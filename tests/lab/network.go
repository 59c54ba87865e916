package lab

import (
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"
)

// network is a bridge with machines on it. The top network's bridge is in the
// world, and any other is in its router. Routers forward nothing, so only ssh
// leads from one network to the next. Lab.mu guards all of it.
type network struct {
	number  int
	router  *Machine
	members []*Machine
	// chosen holds the addresses that tests picked. They lie outside the
	// network's prefixes, so each needs a route of its own.
	chosen []netip.Addr
}

// addresses gives the IPv4 and IPv6 address of the network's nth member. Its
// router has 1.
func (n *network) addresses(nth int) (v4, v6 netip.Addr) {
	return netip.AddrFrom4([4]byte{10, byte(n.number), byte(nth >> 8), byte(nth)}),
		netip.MustParseAddr(fmt.Sprintf("fd00:%x::%x", n.number, nth))
}

// ip gives a shell command that runs ip(8) commands in a machine's network
// namespace, or for nil in the world's.
func ip(m *Machine, commands ...string) string {
	return m.enter() + "ip -batch - <<EOF\n" + strings.Join(commands, "\n") + "\nEOF\n"
}

// enter is the start of a shell command that is to run on the machine's
// network, with the world's files.
func (m *Machine) enter() string {
	if m == nil {
		return ""
	}
	return "nsenter --net=" + m.namespace() + " "
}

func (m *Machine) namespace() string { return fmt.Sprintf("/run/netns/m%d", m.number) }

func (l *Lab) newNetwork(router *Machine) (*network, error) {
	n := &network{number: l.networks, router: router}
	l.networks++
	// A bridge with no address of its own takes a port's, and changes it as ports come.
	commands := []string{
		fmt.Sprintf("link add name lan address 02:00:00:00:%02x:01 type bridge mcast_snooping 0", n.number),
		"link set dev lan up",
	}
	if router != nil {
		v4, v6 := n.addresses(1)
		commands = append(commands, fmt.Sprintf("address add %s/16 dev lan", v4), fmt.Sprintf("address add %s/64 dev lan nodad", v6))
	}
	return n, l.inWorld(ip(router, commands...))
}

// connect plugs m into the network behind router, or for nil into the top one.
func (l *Lab) connect(m, router *Machine, chosen string) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	n := l.top
	if router != nil {
		if router.lan == nil {
			if router.lan, err = l.newNetwork(router); err != nil {
				return err
			}
		}
		n = router.lan
	}
	v4, v6 := n.addresses(len(n.members) + 2)
	m.network, m.Address, m.IPv6 = n, v4.String(), v6.String()

	// The kernel announces a new link at once only if its two ends differ in index.
	port := fmt.Sprintf("port%d", m.number)
	bridge := []string{
		fmt.Sprintf("link add name %s index %d type veth peer name eth0 index 2 netns %s", port, 1000+m.number, m.namespace()),
		"link set dev " + port + " master lan up",
	}
	own := []string{
		"link set dev lo up",
		"link set dev eth0 up",
		fmt.Sprintf("address add %s/16 dev eth0", v4),
		fmt.Sprintf("address add %s/64 dev eth0 nodad", v6),
	}
	for _, address := range n.chosen {
		own = append(own, fmt.Sprintf("route add %s dev eth0", address))
	}
	var neighbours string
	if chosen != "" {
		address, err := netip.ParseAddr(chosen)
		if err != nil {
			return err
		}
		m.Address, n.chosen = chosen, append(n.chosen, address)
		if address.Is6() {
			m.IPv6 = chosen
			own = append(own, fmt.Sprintf("address add %s dev eth0 nodad", address))
		} else {
			own = append(own, fmt.Sprintf("address add %s dev eth0", address))
		}
		if router != nil {
			bridge = append(bridge, fmt.Sprintf("route add %s dev lan", address))
		}
		for _, member := range n.members {
			neighbours += ip(member, fmt.Sprintf("route add %s dev eth0", address))
		}
	}
	n.members = append(n.members, m)
	script := fmt.Sprintf("ip netns add m%d\n", m.number) + ip(router, bridge...) + ip(m, own...) + neighbours +
		// Asking for a link makes the kernel act on its new carrier now, not in a second.
		ip(router, "link show dev "+port, "link show dev lan")
	if err := l.inWorld(script); err != nil {
		return err
	}
	return n.publishNames()
}

// publishNames rewrites /etc/hosts on every machine that is on the network.
func (n *network) publishNames() error {
	machines := n.members
	if n.router != nil {
		machines = append(slices.Clip(machines), n.router)
	}
	for _, m := range machines {
		var table strings.Builder
		table.WriteString("127.0.0.1 localhost\n::1 localhost\n")
		for _, seen := range []*network{m.network, m.lan} {
			if seen == nil {
				continue
			}
			for _, member := range seen.members {
				if !strings.ContainsAny(member.Name, " \t\n#") {
					fmt.Fprintf(&table, "%s %s\n", member.Address, member.Name)
				}
			}
		}
		// By rename, since the machine may be resolving a name just now.
		path := m.outside("/etc/hosts")
		if err := os.WriteFile(path+".new", []byte(table.String()), 0o644); err != nil {
			return err
		}
		if err := os.Rename(path+".new", path); err != nil {
			return err
		}
	}
	return nil
}

// setLink takes the machine's cable out, or puts it back. It works at the
// bridge's end, where the machine's addresses and routes are not lost by it.
func (m *Machine) setLink(up bool) error {
	state := "down"
	if up {
		state = "up"
	}
	port := fmt.Sprintf("port%d", m.number)
	return m.lab.inWorld(ip(m.network.router, "link set dev "+port+" "+state, "link show dev "+port, "link show dev lan"))
}
