package main

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
)

// A process is a worker, as the main process sees it. It ends when its standard input does.
type process struct {
	cmd     *exec.Cmd
	in      io.Closer
	orders  *gob.Encoder
	answers *gob.Decoder
	last    status
}

func startProcess(o options) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self)
	cmd.Env, cmd.Stderr = append(os.Environ(), workerVariable+"="+o.forWorker()), os.Stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &process{cmd: cmd, in: in, orders: gob.NewEncoder(in), answers: gob.NewDecoder(out)}, cmd.Start()
}

func (p *process) ask(o order) error {
	p.last = status{}
	err := p.orders.Encode(o)
	if err == nil {
		err = p.answers.Decode(&p.last)
	}
	if err != nil {
		return fmt.Errorf("worker %d does not answer: %w", p.cmd.Process.Pid, err)
	}
	return nil
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have ended already.
	_ = p.cmd.Wait()
}

// A fleet is the workers that are alive.
type fleet []*process

// each calls f for all the workers at once.
func (all fleet) each(f func(*process) error) error {
	errs := make([]error, len(all))
	var calls sync.WaitGroup
	for i, p := range all {
		calls.Go(func() { errs[i] = f(p) })
	}
	calls.Wait()
	return errors.Join(errs...)
}

// ask returns the zones that are running.
func (all fleet) ask(o order) (zones []zoneStatus, _ error) {
	err := all.each(func(p *process) error { return p.ask(o) })
	for _, p := range all {
		zones = append(zones, p.last.Zones...)
	}
	return zones, err
}

func (all fleet) stop() error {
	return all.each(func(p *process) error { return errors.Join(p.in.Close(), p.cmd.Wait()) })
}
