//go:build unix

package faults

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"syscall"
)

const roleVariable = "MUSTER_FAULTS_ROLE"

// A role says what a process is. The zero role is the reaper's.
type role struct {
	Node   *nodeConfig
	Worker *workerConfig
}

// reaper leads the process group of all the others, and kills that when its standard input ends.
// So none outlives the test, not even one that is stopped.
var reaper *process

func playRole(description string) error {
	var r role
	switch err := json.Unmarshal([]byte(description), &r); {
	case err != nil:
		return err
	case r.Node != nil:
		return runNode(*r.Node)
	case r.Worker != nil:
		return runWorker(*r.Worker)
	}
	awaitEndOfInput()
	return syscall.Kill(-os.Getpid(), syscall.SIGKILL)
}

func awaitEndOfInput() { _, _ = io.Copy(io.Discard, os.Stdin) }

// A process is the test binary in some role.
type process struct {
	cmd   *exec.Cmd
	in    io.WriteCloser
	ended chan struct{} // It is closed once the process has gone, and all its events have been heard.
}

// startProcess has hear called with each event that the process writes.
func startProcess(r role, hear func(event)) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	description, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(self), ended: make(chan struct{})}
	p.cmd.Env = append(os.Environ(), roleVariable+"="+string(description), "GORACE=halt_on_error=1 atexit_sleep_ms=0")
	p.cmd.Stderr, p.cmd.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Setpgid: true}
	if reaper != nil {
		p.cmd.SysProcAttr.Pgid = reaper.cmd.Process.Pid
	}
	if p.in, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(p.ended)
		for events := json.NewDecoder(out); ; {
			var e event
			if events.Decode(&e) != nil {
				break
			}
			hear(e)
		}
		_ = p.cmd.Wait() // ProcessState has the result.
	}()
	return p, nil
}

// tell and signal do nothing to a process that has gone.
func (p *process) tell(o order)            { _ = json.NewEncoder(p.in).Encode(o) }
func (p *process) signal(s syscall.Signal) { _ = p.cmd.Process.Signal(s) }

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.ended
}

func (p *process) close() {
	_ = p.in.Close() // It is closed already if the process has gone.
	<-p.ended
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *process) wasKilled() bool {
	return p.hasEnded() && p.cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL
}
