package lab

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
)

// agent is the test's handle on an init, which runs commands in its namespaces.
// The init ends, and takes all its processes along, when the socket closes, so
// nothing outlives even a test that is killed.
//
// Each message on the socket carries a connection for one request, and the
// command's three standard streams.
type agent struct {
	socket *net.UnixConn
}

// request is what an init is asked to do. Each part is optional, and they are
// done in this order.
type request struct {
	Mounts []mount
	// Root becomes the root of the file system.
	Root     string
	Hostname string

	Args, Env []string
	Dir       string
	// Terminal makes standard input the controlling terminal.
	Terminal bool
	// Machine gives the command mount, PID, UTS and IPC namespaces of its own.
	Machine bool
	// Cgroup makes the command take the init's place as process 1, in that cgroup
	// of the world. A new process takes over the init's requests.
	Cgroup string
}

// mount is a file system to mount, on a target that is made if it is missing.
type mount struct {
	// Type is a file system's, or "bind", "bind-ro", or "private" to stop mounts
	// from spreading to the real machine.
	Type                    string
	Source, Target, Options string
}

// reply comes once when a request is done or its command has started, and again
// when the command has ended.
type reply struct {
	Error string
	PID   int
	Exit  int
}

// signalRequest may follow a request any number of times.
type signalRequest struct {
	Signal syscall.Signal
	Group  bool
}

// job is a command that an init has started.
type job struct {
	pid        int
	connection *os.File
	// exit is set when done closes.
	exit int
	done chan struct{}
}

// killed is the exit code of a command whose machine went down under it.
const killed = 128 + int(syscall.SIGKILL)

// newAgent makes an agent, and the file that its init takes as standard input.
func newAgent() (*agent, *os.File, error) {
	ours, theirs, err := socketPair(syscall.SOCK_SEQPACKET)
	if err != nil {
		return nil, nil, err
	}
	defer discard(ours)
	socket, err := unixConn(ours)
	if err != nil {
		discard(theirs)
		return nil, nil, err
	}
	return &agent{socket}, theirs, nil
}

func unixConn(file *os.File) (*net.UnixConn, error) {
	connection, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return connection.(*net.UnixConn), nil
}

// start sends a request. A nil stream stands for /dev/null.
func (a *agent) start(r request, streams [3]*os.File) (*job, error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer discard(null)
	ours, theirs, err := socketPair(syscall.SOCK_STREAM)
	if err != nil {
		return nil, err
	}
	descriptors := []int{int(theirs.Fd())}
	for _, stream := range streams {
		if stream == nil {
			stream = null
		}
		descriptors = append(descriptors, int(stream.Fd()))
	}
	_, _, err = a.socket.WriteMsgUnix([]byte{0}, syscall.UnixRights(descriptors...), nil)
	discard(theirs)

	var started reply
	replies := json.NewDecoder(ours)
	if err == nil {
		err = json.NewEncoder(ours).Encode(r)
	}
	if err == nil {
		err = replies.Decode(&started)
	}
	if err == nil && started.Error != "" {
		err = errors.New(started.Error)
	}
	if err != nil {
		discard(ours)
		return nil, err
	}
	j := &job{pid: started.PID, connection: ours, done: make(chan struct{})}
	go func() {
		ended := reply{Exit: killed}
		_ = replies.Decode(&ended) // No reply means that the machine went down.
		j.exit = ended.Exit
		discard(ours)
		close(j.done)
	}()
	return j, nil
}

// do makes a request that has no command.
func (a *agent) do(r request) error {
	_, err := a.start(r, [3]*os.File{})
	return err
}

// output runs a command that must succeed, and gives its standard output.
func (a *agent) output(env []string, stdin string, args ...string) (string, error) {
	p, err := a.launch(Cmd{Args: args, Env: env, Stdin: stdin}, "")
	if err != nil {
		return "", err
	}
	result := p.result()
	if result.Exit != 0 {
		return "", fmt.Errorf("%s: exit %d: %s", strings.Join(args, " "), result.Exit, result.Stderr)
	}
	return result.Stdout, nil
}

// signal does nothing once the command has ended.
func (j *job) signal(signal syscall.Signal, group bool) {
	_ = json.NewEncoder(j.connection).Encode(signalRequest{signal, group})
}

// discard closes something that holds no data which could be lost.
func discard(c io.Closer) { _ = c.Close() }
