package lab

import (
	"encoding/base64"
	"slices"
	"strings"
	"time"
)

// A BootFault is how a system's boot goes wrong.
type BootFault string

const (
	// Panics ends the boot at once. The host boots again if the kernel has the parameter panic, and else stays off.
	Panics BootFault = "panics"
	// Freezes leaves the host off, whatever the parameters are.
	Freezes BootFault = "freezes"
	// StaysOffline starts the system without its sshd.
	StaysOffline BootFault = "stays offline"
)

// BreakBoot has every boot of the systems with that version go wrong. With no fault, it mends them.
func (h *Host) BreakBoot(version string, fault BootFault) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.brokenVersion, h.bootFault = version, fault
}

func (h *Host) faultOf(system string) BootFault {
	h.mu.Lock()
	defer h.mu.Unlock()
	if disk(h.outside("")).read(system+"/nixos-version") == h.brokenVersion {
		return h.bootFault
	}
	return ""
}

// bootByLoader starts what the boot loader chooses.
func (h *Host) bootByLoader() error {
	d := disk(h.outside(""))
	// The second try ends a loop that a real machine would stay in.
	for range 2 {
		chosen, err := d.takeEntry()
		if err != nil {
			return err
		}
		system, parameters := d.systemOf(chosen), chosen.parameters()
		if system == "" || d.has(otherLoader) {
			system = h.BootDefault()
		}
		fault := h.faultOf(system)
		if fault == "" || fault == StaysOffline {
			return h.comeUpAs(system, fault, timerIn(parameters))
		}
		h.lab.events.add(Event{Host: h.Name, Kind: BootFailed, System: system, Text: string(fault)})
		if fault != Panics || numberIn(parameter(parameters, "panic=")) == 0 {
			break
		}
	}
	return nil
}

func parameter(parameters []string, prefix string) string {
	if at := slices.IndexFunc(parameters, func(word string) bool { return strings.HasPrefix(word, prefix) }); at >= 0 {
		return parameters[at][len(prefix):]
	}
	return ""
}

// A bootTimer reboots a host so long after its boot, unless a file is there.
type bootTimer struct {
	after  time.Duration
	unless string
	// early are the commands of the services that are wanted beside it, and last is that of its own service.
	early [][]string
	last  []string
}

// unitIn gives the lines of a unit that is passed to systemd as a credential.
func unitIn(parameters []string, name string) []string {
	content, _ := base64.StdEncoding.DecodeString(parameter(parameters, "systemd.set_credential_binary=systemd.extra-unit."+name+":")) // systemd ignores a bad one.
	return strings.Split(string(content), "\n")
}

// timerIn reads the timer that systemd would make of the kernel's parameters: one that is wanted, and is passed as a credential,
// as is its service. It gives nil for any other.
func timerIn(parameters []string) *bootTimer {
	var timer bootTimer
	for _, word := range parameters {
		wanted, isWanted := strings.CutPrefix(word, "systemd.wants=")
		name, isTimer := strings.CutSuffix(wanted, ".timer")
		if service := unitIn(parameters, name+".service"); isWanted && isTimer && parameter(service, "SuccessAction=") == "reboot-force" {
			timer.after = time.Duration(numberIn(parameter(unitIn(parameters, wanted), "OnBootSec="))) * time.Second
			timer.unless, timer.last = parameter(service, "ConditionPathExists=!"), strings.Fields(parameter(service, "ExecStart="))
		} else if command := parameter(unitIn(parameters, wanted), "ExecStart="); isWanted && command != "" {
			timer.early = append(timer.early, strings.Fields(command))
		}
	}
	if timer.after == 0 {
		return nil
	}
	return &timer
}

// runService lets the command fail, as systemd does.
func (h *Host) runService(command []string) {
	if len(command) > 0 {
		_, _ = h.output("", command...)
	}
}

// startTimer is called with the power held.
func (h *Host) startTimer(timer *bootTimer, fault BootFault) {
	if h.timer = timer; timer != nil && (!h.spec.SteadyTimers || fault != "") {
		h.lab.spawn(func() error {
			if !h.spec.SteadyTimers {
				h.lab.sleep(timer.after)
			}
			h.expire(timer)
			return nil
		})
	}
}

// ExpireTimer has the deadline of this boot's timer come now, if there is one. It reports whether that reboots the host.
func (h *Host) ExpireTimer() bool {
	h.power.Lock()
	timer := h.timer
	h.power.Unlock()
	return h.expire(timer)
}

func (h *Host) expire(timer *bootTimer) bool {
	h.power.Lock()
	isDue := timer != nil && timer == h.timer && !closed(h.lab.ended) && !disk(h.outside("")).has(timer.unless)
	if isDue {
		h.timer = nil
		h.lab.events.add(Event{Host: h.Name, Kind: TimedOut})
		h.runService(timer.last)
	}
	h.power.Unlock()
	if isDue {
		h.beginReboot()
	}
	return isDue
}
