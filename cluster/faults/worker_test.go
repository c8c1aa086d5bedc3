//go:build unix

package faults

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muster/muster/cluster"
	"github.com/muster/muster/cluster/internal/fault"
	"github.com/muster/muster/registry"
)

const tick = 40 * time.Millisecond

type workerConfig struct {
	Name, URL         string
	Index, Seed       uint64
	Lease, Checkpoint time.Duration
	First             order
}

// A worker is a worker process, from the inside.
type worker struct {
	config  workerConfig
	order   atomic.Pointer[order]
	numbers atomic.Uint64

	mu   sync.Mutex
	trap trap
}

func runWorker(c workerConfig) error {
	w, stop := &worker{config: c}, make(chan struct{}, 2)
	w.obey(c.First)
	fault.Hook = w.step
	go func() {
		for orders := json.NewDecoder(os.Stdin); ; {
			var o order
			if orders.Decode(&o) != nil {
				os.Exit(1)
			} else if o.Stop {
				stop <- struct{}{}
			} else {
				w.obey(o)
			}
		}
	}()
	var host *cluster.Worker
	err := poll(func() (err error) { // The node that it tries first may be down.
		host, err = cluster.Start(context.Background(), cluster.Config{
			Name: c.Name, URL: c.URL, Options: []nats.Option{nats.IgnoreDiscoveredServers()},
			Zones: zones, Setup: w.setUp, Populate: populate, OnError: w.report,
			Tick: tick, Lease: c.Lease, CheckpointEvery: c.Checkpoint,
		})
		return err
	})
	if err != nil {
		return err
	}
	<-stop
	if err := host.Stop(context.Background()); !errors.Is(err, cluster.ErrLeaseLost) {
		return err
	}
	for _, zone := range zones { // The error does not say which in a form that a program can use.
		w.say(event{Kind: lostLease, Zone: zone, Text: "while it was stopping"})
	}
	return nil
}

func (w *worker) obey(o order) {
	if o.Trap != nil {
		w.mu.Lock()
		w.trap = *o.Trap
		w.mu.Unlock()
	}
	w.order.Store(&o)
}

// nextNumber returns one that no other worker of the cluster gives.
func (w *worker) nextNumber() uint64 { return w.config.Index*1e9 + w.numbers.Add(1) }

// say writes an event in one call, which os.File keeps apart from the others.
func (w *worker) say(e event) {
	if json.NewEncoder(os.Stdout).Encode(e) != nil {
		os.Exit(1)
	}
}

func (w *worker) report(zone string, err error) {
	kind := wentWrong
	switch {
	case errors.Is(err, cluster.ErrRefused) && errors.Is(err, registry.ErrFull):
		return
	case errors.Is(err, cluster.ErrLeaseLost):
		kind = lostLease
	case errors.Is(err, cluster.ErrOffline), zone == "" && !errors.Is(err, cluster.ErrBadMessage):
		kind = remarked
	}
	w.say(event{Kind: kind, Zone: zone, Text: err.Error()})
}

// step is the fault.Hook.
func (w *worker) step(s fault.Step) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s != w.trap.Step {
		return
	}
	if w.trap.Nth--; w.trap.Nth != 0 {
		return
	}
	woken := make(chan os.Signal, 1)
	signal.Notify(woken, syscall.SIGCONT)
	w.say(event{Kind: trapped, Text: string(s)})
	if err := syscall.Kill(os.Getpid(), w.trap.Signal); err != nil {
		panic(err)
	}
	<-woken // The signal may take a moment to reach this thread.
}
