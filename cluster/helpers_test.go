package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/cluster"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

type (
	entity = registry.Entity
	spot   struct{ At mgl32.Vec2 }
	wallet struct {
		Coins  int
		Friend entity
		Notes  []byte
	}
	heldBy struct{ Slot int }
)

const patience = 60 * time.Second

// A rig is a broker, and the configuration of its workers.
type rig struct {
	testing.TB
	config  cluster.Config
	workers []*cluster.Worker
	reports collected[error]
	// These are read by each Setup.
	options func(zone string) []registry.Option
	install func(*cluster.Zone, *system.Scheduler) error
}

// collected is a list for any goroutine.
type collected[T any] struct {
	mu   sync.Mutex
	list []T
}

func (c *collected[T]) add(v T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.list = append(c.list, v)
}

func (c *collected[T]) all() []T {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.list)
}

func (c *collected[T]) len() int { return len(c.all()) }

func newRig(t testing.TB, zones ...string) *rig {
	broker, err := cluster.StartBroker(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(broker.Close)
	r := &rig{TB: t}
	r.config = cluster.Config{
		URL: broker.URL(), Zones: zones, Setup: r.setUp, Tick: 5 * time.Millisecond, Lease: 2 * time.Second, CheckpointEvery: time.Hour,
		OnError: func(zone string, err error) { r.reports.add(fmt.Errorf("%s: %w", zone, err)) },
	}
	t.Cleanup(func() {
		if r.crash(); t.Failed() {
			t.Log("reported:\n", errors.Join(r.reports.all()...))
		}
	})
	return r
}

func (r *rig) setUp(z *cluster.Zone) (*system.Scheduler, error) {
	var options []registry.Option
	if r.options != nil {
		options = r.options(z.Name())
	}
	w := registry.NewWorld(options...)
	s := system.NewScheduler(w)
	err := errors.Join(
		registry.Define[spot](w, "Spot"),
		registry.Define[wallet](w, "Wallet"),
		registry.DefineRelation[heldBy](w, "HeldBy", registry.Cascade()),
	)
	if err == nil && r.install != nil {
		err = r.install(z, s)
	}
	return s, err
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) start() *cluster.Worker {
	r.Helper()
	w, err := cluster.Start(r.Context(), r.config)
	r.check(err)
	r.workers = append(r.workers, w)
	return w
}

func (r *rig) crash() {
	for _, w := range r.workers {
		w.Crash()
	}
	r.workers = nil
}

// restart crashes the workers once all that they have sent is with the broker, and starts one.
func (r *rig) restart() {
	r.Helper()
	for _, zone := range r.config.Zones {
		r.until(zone, "an empty queue", func(z *cluster.Zone) bool { return z.Stats().QueuedBytes == 0 })
	}
	r.crash()
	r.start()
}

func (r *rig) wait(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("gave up waiting for ", what)
		}
	}
}

// in calls f in a zone, on whichever worker has it.
func (r *rig) in(zone string, f func(*cluster.Zone, *registry.World) error) {
	r.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	r.wait("zone "+zone, func() (called bool) {
		for i := 0; i < len(r.workers) && !called; i++ {
			err := r.workers[i].Do(ctx, zone, func(z *cluster.Zone) error { called = true; return f(z, z.World()) })
			if called {
				r.check(err)
			}
		}
		return called
	})
}

func (r *rig) until(zone, what string, done func(*cluster.Zone) bool) {
	r.Helper()
	r.wait(what+" in zone "+zone, func() (ok bool) {
		r.in(zone, func(z *cluster.Zone, _ *registry.World) error { ok = done(z); return nil })
		return ok
	})
}

func (r *rig) reported(causes ...error) (found error) {
	r.Helper()
	r.wait(fmt.Sprint("a report of ", causes), func() bool {
		for _, found = range r.reports.all() {
			if !slices.ContainsFunc(causes, func(cause error) bool { return !errors.Is(found, cause) }) {
				return true
			}
		}
		return false
	})
	return found
}

func (r *rig) countReports(text string) (n int) {
	for _, err := range r.reports.all() {
		if strings.Contains(err.Error(), text) {
			n++
		}
	}
	return n
}

// spawn makes an entity with a wallet, which holds some items. It is the first of the list.
func (r *rig) spawn(zone string, items int) (all []entity) {
	r.Helper()
	r.in(zone, func(_ *cluster.Zone, w *registry.World) (err error) {
		all = []entity{w.Create()}
		registry.Add(w, all[0], wallet{})
		for i := range items {
			all = append(all, w.Create())
			err = errors.Join(err, registry.RelationOf[heldBy](w).Link(all[i+1], all[0], heldBy{i}))
		}
		return err
	})
	return all
}

func (r *rig) send(e entity, from, to string) {
	r.Helper()
	r.in(from, func(z *cluster.Zone, _ *registry.World) error { return z.Handover(e, to) })
}

func (r *rig) move(e entity, from, to string) {
	r.Helper()
	r.send(e, from, to)
	r.until(to, "an arrival", func(z *cluster.Zone) bool { return z.IsLocal(e) })
}

func (r *rig) checkpoint(zone string) {
	r.Helper()
	var before int
	r.in(zone, func(z *cluster.Zone, _ *registry.World) error {
		z.Checkpoint()
		before = z.Stats().Checkpoints
		return nil
	})
	r.until(zone, "a checkpoint", func(z *cluster.Zone) bool { return z.Stats().Checkpoints > before })
}

func (r *rig) coins(zone string, e entity) (coins int) {
	r.Helper()
	r.until(zone, "a wallet", func(z *cluster.Zone) bool {
		if z.IsLocal(e) {
			coins = registry.Get[wallet](z.World(), e).Coins
		}
		return z.IsLocal(e)
	})
	return coins
}

func (r *rig) setCoins(zone string, e entity, coins int) {
	r.Helper()
	r.in(zone, func(_ *cluster.Zone, w *registry.World) error { registry.Get[wallet](w, e).Coins = coins; return nil })
}

// has waits until a zone owns some entities and no others.
func (r *rig) has(zone string, want ...entity) {
	r.Helper()
	r.until(zone, fmt.Sprint("just ", want), func(z *cluster.Zone) bool {
		own := view.Everything(z.World()).Count() - view.Of[cluster.Remote](z.World()).Count()
		return own == len(want) && !slices.ContainsFunc(want, func(e entity) bool { return !z.IsLocal(e) })
	})
}

// operator connects to the broker as no worker.
func (r *rig) operator() (jetstream.JetStream, jetstream.Stream, jetstream.ObjectStore) {
	r.Helper()
	nc, err := nats.Connect(r.config.URL)
	r.check(err)
	r.Cleanup(nc.Close)
	js, err := jetstream.New(nc)
	r.check(err)
	log, err := js.Stream(r.Context(), "muster_world_log")
	r.check(err)
	objects, err := js.ObjectStore(r.Context(), "muster_world_checkpoints")
	r.check(err)
	return js, log, objects
}

func (r *rig) messagesOn(log jetstream.Stream, subject string) uint64 {
	r.Helper()
	info, err := log.Info(r.Context(), jetstream.WithSubjectFilter(subject))
	r.check(err)
	return info.State.Subjects[subject]
}

// checkpointsOf lists a zone's objects, newest first.
func (r *rig) checkpointsOf(objects jetstream.ObjectStore, zone string) []*jetstream.ObjectInfo {
	r.Helper()
	list, err := objects.List(r.Context())
	r.check(err)
	list = slices.DeleteFunc(list, func(o *jetstream.ObjectInfo) bool { return !strings.HasPrefix(o.Name, zone+".") })
	slices.SortFunc(list, func(a, b *jetstream.ObjectInfo) int { return b.ModTime.Compare(a.ModTime) })
	return list
}

func wantError(t testing.TB, err error, causes ...error) {
	t.Helper()
	for _, cause := range causes {
		if !errors.Is(err, cause) {
			t.Errorf("got %v, want %v", err, cause)
		}
	}
}
