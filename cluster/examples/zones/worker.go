package main

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muster/muster/cluster"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// An order goes from the main process to a worker's standard input, and a status answers it.
type order struct{ Play, Census bool }

type status struct {
	Zones   []zoneStatus
	Traffic nats.Statistics
	// Handovers has how long each took since the last status. Delayed counts those, not among
	// them, that had to wait for their zone to be taken over.
	Handovers []time.Duration
	Delayed   int
}

type zoneStatus struct {
	Name      string
	Began     time.Time // This is when it ran its first frame on the worker.
	Wanderers int
	Mirrors   int
	Stats     cluster.Stats
	IDs       []registry.Entity // These are only for a census.
}

// A worker is one of the processes that hold the zones.
type worker struct {
	playing atomic.Bool
	conn    atomic.Pointer[nats.Conn]

	mu    sync.Mutex
	news  status
	began map[string]time.Time
}

// runWorker answers orders until there are no more, and then passes its zones on.
func runWorker(o options, in io.Reader, out io.Writer) error {
	w := &worker{began: map[string]time.Time{}}
	host, err := cluster.Start(context.Background(), cluster.Config{
		Name: "zones", URL: o.join, Options: []nats.Option{nats.ConnectHandler(w.conn.Store)},
		Zones: grid.Zones(), Setup: w.setUp,
		Populate: func(z *cluster.Zone) error { return populate(z, o.wanderers, o.seed) },
		Tick:     tick, Lease: o.lease, CheckpointEvery: o.checkpoint,
		OnError: func(zone string, err error) { log.Printf("zone %q: %v", zone, err) },
	})
	if err != nil {
		return err
	}
	orders, answers := gob.NewDecoder(in), gob.NewEncoder(out)
	for err == nil {
		var next order
		if err = orders.Decode(&next); err == nil {
			w.playing.Store(next.Play)
			err = answers.Encode(w.status(host, next.Census))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	return errors.Join(err, host.Stop(ctx))
}

func (w *worker) setUp(z *cluster.Zone) (*system.Scheduler, error) {
	s, err := newGame(z, func(*system.Frame) bool { return w.playing.Load() })
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.began, z.Name())
	var began time.Time
	s.Post(func(*registry.World) {
		began = time.Now()
		w.mu.Lock()
		defer w.mu.Unlock()
		w.began[z.Name()] = began
	})
	z.OnArrive(func(a cluster.Arrival) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if began.IsZero() || a.Sent.Before(began) {
			w.news.Delayed++
		} else {
			w.news.Handovers = append(w.news.Handovers, time.Since(a.Sent))
		}
	})
	return s, err
}

func (w *worker) status(host *cluster.Worker, census bool) status {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	var all sync.WaitGroup
	for _, name := range host.Zones() {
		all.Go(func() {
			_ = host.Do(ctx, name, func(z *cluster.Zone) error { // A zone that has just moved is left out.
				w.add(z, census)
				return nil
			})
		})
	}
	all.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.news
	if w.news = (status{}); w.conn.Load() != nil {
		s.Traffic = w.conn.Load().Stats()
	}
	return s
}

func (w *worker) add(z *cluster.Zone, census bool) {
	world := z.World()
	s := zoneStatus{Name: z.Name(), Stats: z.Stats(), Wanderers: view.Of[velocity](world).Count(), Mirrors: view.Of[cluster.Remote](world).Count()}
	if census {
		for e := range view.Everything(world).Entities() {
			if z.IsLocal(e) {
				s.IDs = append(s.IDs, e)
			}
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	s.Began = w.began[s.Name]
	w.news.Zones = append(w.news.Zones, s)
}
