package cluster

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/muster/muster/cluster/internal/journal"
	"github.com/muster/muster/cluster/internal/lease"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/system"
)

// A Zone is one World of a cluster, from when a worker takes it until it moves on.
//
// Use it from the zone's own goroutine: in Setup, in systems and hooks, in the functions given to
// it, or through [Worker.Do]. Systems that run side by side may call Handover, DestroyDurably,
// IsLocal, Offline and [Messages.Send].
type Zone struct {
	name    string
	worker  *Worker
	session *lease.Session

	scheduler *system.Scheduler
	world     *registry.World
	remote    *registry.Component[Remote]
	pinned    *registry.Component[Pinned]
	log       *journal.Log
	outbox    *journal.Outbox

	inbox       inbox
	handovers   handovers
	mail        mail
	whereabouts whereabouts
	roll        roll
	borders     borders
	checkpoints checkpoints
	seats       seats
	afterUpdate []func()
	onStop      []func()

	calls      chan func()
	stopWish   atomic.Int32
	ended      chan struct{}
	tasks      sync.WaitGroup
	started    bool
	populating bool
	loadTime   time.Duration
}

func newZone(w *Worker, name string, s *lease.Session) *Zone {
	z := &Zone{name: name, worker: w, session: s, calls: make(chan func()), ended: make(chan struct{})}
	z.log = w.store.Log(name, z.report)
	z.inbox.init(z)
	z.handovers.init(z)
	z.mail.init(z)
	z.roll.init(z)
	z.borders.init(z)
	z.checkpoints.zone, z.seats.zone = z, z
	return z
}

// Name returns the zone's name.
func (z *Zone) Name() string { return z.name }

var errInSetup = errors.New("the zone has no World until Setup has returned")

// World returns the World of the Scheduler that Setup made. It panics inside Setup.
func (z *Zone) World() *registry.World {
	if z.world == nil {
		panic(failed("World", errInSetup))
	}
	return z.world
}

// IsLocal reports whether e is alive here, and not a mirror of another zone's.
func (z *Zone) IsLocal(e registry.Entity) bool {
	return z.world != nil && z.world.Alive(e) && !z.remote.Has(e)
}

func (z *Zone) checkOwn(e registry.Entity) error {
	switch {
	case z.IsLocal(e):
		return nil
	case z.world == nil:
		return errInSetup
	case !z.world.Alive(e):
		return fmt.Errorf("%v: %w", e, registry.ErrDead)
	}
	return fmt.Errorf("%v: %w", e, ErrRemote)
}

// Offline reports whether the worker is failing to renew its leases. The zone runs on for up to a
// lease time, and then waits. Config.OnError is told why.
func (z *Zone) Offline() bool { return z.worker.leases.Offline() }

// OnStop has f called when the zone has left this worker for any reason, also if it has failed to
// start. It is the place to release what Setup has opened. Changes to the World are not kept.
func (z *Zone) OnStop(f func()) { z.onStop = append(z.onStop, f) }

// Checkpoint has a checkpoint begin at the end of this frame, or as soon as the one before is stored.
func (z *Zone) Checkpoint() { z.checkpoints.due = time.Time{} }

// Server returns the zone's Server for [Config.Players], or nil if there are none or Setup has
// not returned. Use it to say what each client sees, and for events. The zone calls its Tick.
func (z *Zone) Server() *replicate.Server { return z.seats.server }

// Stats are a zone's figures since it came to this worker.
type Stats struct {
	// LoadTime is how long it took from the claim of the lease to the first frame.
	LoadTime time.Duration
	// Checkpoints counts those that are stored, and CheckpointPause is how long the last held up its frame.
	Checkpoints     int
	CheckpointPause time.Duration
	// QueuedBytes wait for the broker. WaitingHandovers have come back and cannot be loaded yet.
	// WaitingMessages are for entities that have not been found yet.
	QueuedBytes, WaitingHandovers, WaitingMessages int
	// These count what the zone has sent to the broker, without the headers of NATS.
	JournalBytes, CheckpointBytes, BorderBytes uint64
}

// Stats returns the present figures.
func (z *Zone) Stats() Stats {
	if z.outbox == nil {
		return Stats{}
	}
	p, c := z.outbox.Progress(), &z.checkpoints
	return Stats{
		LoadTime: z.loadTime, Checkpoints: c.count, CheckpointPause: c.pause,
		QueuedBytes: p.Queued, WaitingHandovers: len(z.handovers.waiting), WaitingMessages: z.mail.heldCount,
		JournalBytes: p.Bytes, CheckpointBytes: c.bytes, BorderBytes: z.borders.bytes,
	}
}

func (z *Zone) report(err error) {
	if err != nil {
		z.worker.config.OnError(z.name, err)
	}
}

// reportIfNew leaves out an error that comes in frame after frame. It keeps the text in last.
func (z *Zone) reportIfNew(last *string, err error) {
	if err != nil && err.Error() != *last {
		*last = err.Error()
		z.report(err)
	}
}

// call runs some of the game's code, and reports a panic.
func (z *Zone) call(f func()) { z.report(guard(func() error { f(); return nil })) }

// checkQueue returns an error if the game must not add to the outbox.
func (z *Zone) checkQueue() error {
	if z.outbox == nil {
		return errInSetup
	}
	if queued, limit := z.outbox.Progress().Queued, z.worker.config.QueueLimit; queued >= limit {
		return full("%d bytes wait for the broker, and Config.QueueLimit is %d", queued, limit)
	}
	return nil
}

// checkSize returns an error for an Item that the broker could not carry.
func (z *Zone) checkSize(it *journal.Item) error {
	if size, room := it.Size(), z.outbox.Room(); size > room {
		return fmt.Errorf("%w: it takes %d bytes, and the broker's max_payload leaves room for %d", ErrTooLarge, size, room)
	}
	return nil
}

// put queues an Item, and returns its number.
func (z *Zone) put(it journal.Item) uint64 {
	it.Read = z.inbox.ledger.Read
	return z.outbox.Put(it)
}

// passOn queues an Item that has been received, in place of dealing with it here.
func (z *Zone) passOn(r *journal.Received, to string) uint64 {
	it := r.Item
	it.To, it.Settles, it.Answers = to, r.Ref(), journal.Ref{}
	it.Hops++
	return z.put(it)
}

// sendBack returns an Item to the zone that first sent it.
func (z *Zone) sendBack(r *journal.Received, cause error) uint64 {
	r.Refusal, r.Answered = refusalOf(z.name, cause), 0
	return z.passOn(r, r.Origin)
}

// setAside keeps an Item where an operator can find it.
func (z *Zone) setAside(r *journal.Received, cause error) {
	r.Aside = true
	z.passOn(r, "")
	z.report(fmt.Errorf("%w: item %d from zone %q is set aside: %w", ErrBadMessage, r.Number, r.From, cause))
}
