package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/muster/muster/cluster/internal/broker"
	"github.com/muster/muster/cluster/internal/finder"
	"github.com/muster/muster/cluster/internal/journal"
	"github.com/muster/muster/cluster/internal/lease"
	"github.com/muster/muster/registry"
)

// A Worker hosts its share of a cluster's zones. Its methods are for any goroutine.
type Worker struct {
	config   Config
	embedded *Broker
	conn     *broker.Conn
	store    *journal.Store
	leases   *lease.Keeper
	finder   *finder.Finder
	door     *door
	running  runningZones

	stopping chan struct{}
	hosted   chan struct{} // It is closed when the last zone has gone, and then hostErr is set.
	hostErr  error
	cancel   context.CancelCauseFunc
	tasks    sync.WaitGroup
	stop     sync.Once
}

// runningZones lists the zones that have begun their frames.
type runningZones struct {
	mu     sync.Mutex
	byName map[string]*Zone
}

func (r *runningZones) get(name string) *Zone {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byName[name]
}

func (r *runningZones) all() (zones []*Zone) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, z := range r.byName {
		zones = append(zones, z)
	}
	return zones
}

// add returns the function that undoes it.
func (r *runningZones) add(z *Zone) (remove func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.byName[z.name] = z
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.byName, z.name)
	}
}

// startTime bounds a Start whose context has no deadline.
const startTime = 30 * time.Second

// Start joins a cluster, and creates its streams if it is the first. Zones then come and go in
// the background until [Worker.Stop]. The context covers only the start, which takes at most 30
// seconds unless that has a deadline.
func Start(ctx context.Context, config Config) (*Worker, error) {
	config, err := config.complete()
	if err != nil {
		return nil, failed("Start", err)
	}
	if _, limited := ctx.Deadline(); !limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, startTime)
		defer cancel()
	}
	w := &Worker{config: config, stopping: make(chan struct{}), hosted: make(chan struct{})}
	w.running.byName = map[string]*Zone{}
	if config.URL == "" {
		if w.embedded, err = StartBroker(config.DataDir); err != nil {
			return nil, err
		}
		w.config.URL = w.embedded.URL()
	}
	if err := w.connect(ctx); err != nil {
		w.disconnect()
		return nil, failed("Start", err)
	}
	life, cancel := context.WithCancelCause(context.Background())
	w.cancel = cancel
	w.tasks.Go(func() { w.leases.Run(life) })
	w.tasks.Go(func() { w.finder.Run(life) })
	w.tasks.Go(func() { w.sweep(life) })
	go func() {
		defer close(w.hosted)
		w.hostErr = newHost(w).run(life)
	}()
	return w, nil
}

func (w *Worker) connect(ctx context.Context) (err error) {
	c, self := &w.config, lease.Member{Lease: w.config.Lease}
	if c.Players != nil {
		self.URL = c.Players.URL
	}
	if w.door, err = newDoor(w); err != nil {
		return err
	}
	if w.conn, err = broker.Connect(c.URL, c.Name, c.Replicas, c.Lease, c.Options, w.report); err != nil {
		return err
	}
	if w.store, err = journal.Open(ctx, w.conn); err != nil {
		return err
	}
	if w.leases, err = lease.Open(ctx, w.conn, c.Zones, self, w.report); err != nil {
		return err
	}
	hear := func(q finder.Question) {
		for _, z := range w.running.all() {
			z.roll.hear(q)
		}
	}
	w.finder, err = finder.Start(w.conn, c.Tick, w.allZones, hear, w.report)
	return err
}

func (w *Worker) disconnect() {
	w.door.close()
	if w.conn != nil {
		w.conn.NATS.Close()
	}
	if w.embedded != nil {
		w.embedded.Close()
	}
}

func (w *Worker) report(err error) { w.config.OnError("", err) }

// allZones returns those that could have an entity, some twice. Only other workers may list some.
func (w *Worker) allZones() []string {
	return slices.DeleteFunc(append(w.leases.Zones(), w.config.Zones...), func(zone string) bool {
		_, held := w.leases.Holder(zone)
		return !held && slices.Contains(w.config.Retired, zone)
	})
}

// sweep drops what dead workers have left with the broker.
func (w *Worker) sweep(ctx context.Context) {
	const every = time.Hour
	for wait := time.Minute; broker.Sleep(ctx, wait) == nil; wait = every {
		limited, cancel := context.WithTimeout(ctx, time.Minute)
		if err := errors.Join(w.store.Sweep(limited, every), w.leases.Sweep(limited)); err != nil && ctx.Err() == nil {
			w.report(fmt.Errorf("%w: clearing up after dead workers: %w", ErrOffline, err))
		}
		cancel()
	}
}

// URL returns Config.URL, or that of the embedded server.
func (w *Worker) URL() string { return w.config.URL }

// Zones returns the names of the zones that are running here, sorted.
func (w *Worker) Zones() (names []string) {
	for _, z := range w.running.all() {
		names = append(names, z.name)
	}
	slices.Sort(names)
	return names
}

// Do calls f on a zone's goroutine, in its next frame and before its systems, and returns f's
// error. It fails with [ErrNotHere] unless the zone is running here. If ctx ends before f has
// begun, f is not called. Never call Do from a zone's own code.
func (w *Worker) Do(ctx context.Context, zone string, f func(*Zone) error) error {
	if z := w.running.get(zone); z != nil {
		result := make(chan error, 1)
		select {
		case z.calls <- func() { result <- guard(func() error { return f(z) }) }:
			return <-result
		case <-ctx.Done():
			return failed("Do", context.Cause(ctx))
		case <-z.ended:
		}
	}
	return failed("Do", cmp.Or(w.config.checkZone(zone), fmt.Errorf("%w: %q", ErrNotHere, zone)))
}

// ZoneOf asks the zones for an entity, and returns the one that had it a moment ago. It fails with
// [ErrNoEntity] once all have said that they lack it, so it waits while one is down.
func (w *Worker) ZoneOf(ctx context.Context, e registry.Entity) (zone string, _ error) {
	search := w.finder.Client()
	search.Find(e)
	defer search.Cancel(e)
	search.Flush()
	select {
	case <-search.Ready:
		if zone = search.Results()[0].Zone; zone == "" {
			return "", failed("ZoneOf", fmt.Errorf("%v: %w", e, ErrNoEntity))
		}
		return zone, nil
	case <-ctx.Done():
		return "", failed("ZoneOf", context.Cause(ctx))
	case <-w.hosted:
		return "", failed("ZoneOf", errStopped)
	}
}

// ServeHTTP serves the clients that [Config.Players] describes. Without that, it answers 404.
func (w *Worker) ServeHTTP(rw http.ResponseWriter, r *http.Request) { w.door.serve(rw, r) }

var errStopped = errors.New("the worker has stopped")

// Stop takes a last checkpoint of each zone, passes it on and disconnects. Nothing is lost if it
// returns nil. If ctx ends first, or a World cannot be saved, the error names the zones that will
// resume as after a crash. It waits for frames that are running. Stopping again gives the same result.
func (w *Worker) Stop(ctx context.Context) error {
	w.stop.Do(func() {
		close(w.stopping)
		select {
		case <-w.hosted:
		case <-ctx.Done():
			w.cancel(context.Cause(ctx))
			<-w.hosted
		}
		w.cancel(errStopped)
		w.tasks.Wait()
		w.leases.Leave(context.WithoutCancel(ctx))
		w.disconnect()
	})
	return failed("Stop", w.hostErr)
}
