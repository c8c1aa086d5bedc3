package system

import (
	"fmt"
	"reflect"
	"slices"
	"weak"

	"github.com/muster/muster/internal/command"
	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
)

const defaultEventLimit = 1 << 16

// Events carries values of type T between the systems of one Scheduler, in two
// separate ways: Send queues one for every [Reader], and SendTo hands one to an
// entity's subscribers at once.
//
// An event is copied by assignment. Once it is sent, do not change what it
// points to.
type Events[T any] struct {
	owner *Scheduler
	limit uint64
	loadWatch
	span
	ring        []T // event n is at n mod len, which is a power of two
	readers     []weak.Pointer[Reader[T]]
	subscribers callbacks[func(registry.Entity, T)]
}

// A span places the events that a queue holds. Events are numbered as sent.
type span struct {
	start, end uint64
	// Where the events of this Update begin, and those of the last one before
	// it that had any.
	current, previous uint64
}

// A loadWatch tells when a load has voided a queue's events. It has no type
// parameter, which makes asking cheaper.
type loadWatch struct {
	world    *core.World // It is nil until ClearOnLoad.
	restarts uint64      // The events are stale once the World's Restarts is not this.
}

func (l *loadWatch) stale() bool { return l.world != nil && l.restarts != l.world.Restarts() }

// queue is an Events of any type.
type queue interface {
	trim()
	clear()
	capture(reuse any) any
	restore(saved any)
}

// EventsOf returns the Scheduler's one queue for the type T, making it if need
// be. Parallel code can only look up a queue that exists.
func EventsOf[T any](s *Scheduler) *Events[T] {
	key := core.KeyFor[T]()
	if q, ok := s.queueOf[key]; ok {
		return q.(*Events[T])
	}
	q := &Events[T]{owner: s, limit: defaultEventLimit}
	q.mustBeAlone("the first EventsOf")
	s.queueOf[key] = q
	s.queues = append(s.queues, q)
	return q
}

// SetLimit sets how far a reader can fall behind before it misses events. The
// default is 65,536. However low it is, events are kept through the Update that
// sent them and the next.
func (q *Events[T]) SetLimit(n int) {
	q.mustBeAlone("SetLimit")
	if n < 0 {
		panic(fmt.Errorf("system: SetLimit for %v: the limit is %d, and must not be negative", reflect.TypeFor[T](), n))
	}
	q.limit = uint64(n)
}

// Send queues v for each reader that exists now. Parallel code uses
// [Events.DeferSend] instead.
func (q *Events[T]) Send(v T) {
	q.mustBeAlone("Send")
	if len(q.readers) == 0 {
		return
	}
	if q.stale() {
		q.clear()
	}
	if q.end-q.start == uint64(len(q.ring)) {
		q.grow()
	}
	*q.at(q.end) = v
	q.end++
}

// Clear drops the events that wait, for every reader. They do not count as missed.
func (q *Events[T]) Clear() {
	q.mustBeAlone("Clear")
	q.clear()
}

// ClearOnLoad makes the queue [Events.Clear] itself whenever a save is loaded in
// place of what the World held, or under its own ids into an empty one. The kit's queues do so.
func (q *Events[T]) ClearOnLoad() {
	q.mustBeAlone("ClearOnLoad")
	q.dropStale()
	q.loadWatch = loadWatch{q.owner.core, q.owner.core.Restarts()}
}

// ClearEvents is [Events.Clear] for every queue, as when a game quits to its title.
func (s *Scheduler) ClearEvents() {
	s.mustBeAlone("ClearEvents")
	for _, q := range s.queues {
		q.clear()
	}
}

func (q *Events[T]) clear() {
	for _, p := range q.readers {
		if r := p.Value(); r != nil {
			r.next = q.end
		}
	}
	q.dropBefore(q.end)
	q.restarts = q.owner.core.Restarts()
}

func (q *Events[T]) dropStale() {
	if q.stale() {
		q.clear()
	}
}

// SendTo calls the subscribers of e with v, in the order that they subscribed,
// before it returns. Readers do not see v. Parallel code uses
// [Events.DeferSendTo] instead.
func (q *Events[T]) SendTo(e registry.Entity, v T) {
	q.mustBeAlone("SendTo")
	last := q.subscribers.serial
	if len(q.subscribers.list) == 0 { // Looking e up would be most of the cost.
		return
	}
	for cb := q.subscribers.bySlot.Get(q.owner.core.Slot(core.ID(e))).first; cb != nil && cb.serial <= last; cb = cb.next {
		if cb.live {
			cb.f(e, v)
		}
	}
}

// Subscribe calls f for each event sent to e, until e is destroyed or cancel is
// called. If e is not alive, nothing happens.
//
// [registry.World.Restore] brings back the subscriptions that there were at the
// snapshot, and ends those made since.
func (q *Events[T]) Subscribe(e registry.Entity, f func(registry.Entity, T)) (cancel func()) {
	q.mustBeAlone("Subscribe")
	if f == nil {
		panic(fmt.Errorf("system: Subscribe for %v: the function is nil", reflect.TypeFor[T]()))
	}
	return q.subscribers.add(q.owner, e, f)
}

// DeferSend records a Send in c.
func (q *Events[T]) DeferSend(c *registry.Commands, v T) {
	command.Record((*command.Buffer)(c), core.ID{}, sendCommand[T]{q, v})
}

// DeferSendTo records a SendTo in c.
func (q *Events[T]) DeferSendTo(c *registry.Commands, e registry.Entity, v T) {
	command.Record((*command.Buffer)(c), core.ID(e), sendToCommand[T]{q, v})
}

type sendCommand[T any] struct {
	queue *Events[T]
	event T
}

func (c *sendCommand[T]) Apply(b *command.Buffer, w *core.World, _ core.ID) error {
	err := c.queue.check(w)
	if err == nil {
		command.ResolveIn(b, &c.event)
		c.queue.Send(c.event)
	}
	return err
}

type sendToCommand[T any] sendCommand[T]

func (c *sendToCommand[T]) Apply(b *command.Buffer, w *core.World, e core.ID) error {
	err := c.queue.check(w)
	if err == nil {
		command.ResolveIn(b, &c.event)
		c.queue.SendTo(registry.Entity(e), c.event)
	}
	return err
}

func (q *Events[T]) mustBeAlone(op string) {
	if q.owner == nil || q.owner.core == nil || q.owner.core.Shared() {
		q.refuse(op)
	}
}

// check returns an error if a command for q is applied to another World.
func (q *Events[T]) check(w *core.World) error {
	if q.mustBeAlone("DeferSend"); q.owner.core != w {
		return fmt.Errorf("system: a deferred %v: the queue belongs to a Scheduler of another World", reflect.TypeFor[T]())
	}
	return nil
}

func (q *Events[T]) refuse(op string) {
	if q.owner == nil {
		panic(fmt.Errorf("system: %s for %v: a zero Events cannot be used; get one from EventsOf", op, reflect.TypeFor[T]()))
	}
	if err := q.owner.alone(); err != nil {
		panic(fmt.Errorf("system: %s for %v: %w", op, reflect.TypeFor[T](), err))
	}
}

func (q *Events[T]) at(n uint64) *T { return &q.ring[n&uint64(len(q.ring)-1)] }

func (q *Events[T]) grow() {
	old := q.ring
	q.ring = make([]T, max(16, 2*len(old)))
	for n := q.start; n < q.end; n++ {
		*q.at(n) = old[n&uint64(len(old)-1)]
	}
}

// trim begins an Update. It drops the events that every reader has seen, and
// the old ones beyond the limit.
func (q *Events[T]) trim() {
	q.dropStale()
	if q.end > q.current {
		q.previous, q.current = q.current, q.end
	}
	oldestKept := min(q.previous, q.end-min(q.limit, q.end))
	needed := q.end
	q.readers = slices.DeleteFunc(q.readers, func(p weak.Pointer[Reader[T]]) bool {
		r := p.Value()
		if r == nil {
			return true
		}
		if r.listed = r.isOpen; !r.listed {
			return true
		}
		if r.next < oldestKept {
			r.missed += oldestKept - r.next
			r.next = oldestKept
		}
		needed = min(needed, r.next)
		return false
	})
	q.dropBefore(needed)
}

func (q *Events[T]) dropBefore(n uint64) {
	var zero T
	for ; q.start < n; q.start++ {
		*q.at(q.start) = zero
	}
}

type savedEvents[T any] struct {
	span
	events  []T
	readers []savedReader[T]
}

type savedReader[T any] struct {
	reader       weak.Pointer[Reader[T]] // A snapshot that is reused must not keep it alive.
	next, missed uint64
}

func (q *Events[T]) capture(reuse any) any {
	q.dropStale()
	saved := container.Reused[savedEvents[T]](reuse)
	saved.span, saved.events, saved.readers = q.span, container.Emptied(saved.events), container.Emptied(saved.readers)
	saved.start = q.end
	for _, p := range q.readers {
		if r := p.Value(); r != nil && r.isOpen {
			saved.readers = append(saved.readers, savedReader[T]{p, r.next, r.missed})
			saved.start = min(saved.start, r.next)
		}
	}
	for n := saved.start; n < q.end; n++ {
		saved.events = append(saved.events, *q.at(n))
	}
	return saved
}

// restore is given nil for a queue that is younger than the snapshot. A reader
// that is younger goes on from the restored moment.
func (q *Events[T]) restore(from any) {
	saved, ok := from.(*savedEvents[T])
	if !ok {
		saved = new(savedEvents[T])
	}
	q.dropBefore(q.end)
	// The ring never shrinks, so what it held once still fits.
	q.span, q.restarts = saved.span, q.owner.core.Restarts()
	for i, v := range saved.events {
		*q.at(q.start + uint64(i)) = v
	}
	for _, p := range q.readers {
		if r := p.Value(); r != nil && r.isOpen {
			r.next, r.missed = q.end, 0
		}
	}
	for _, s := range saved.readers {
		if r := s.reader.Value(); r != nil {
			r.next, r.missed = s.next, s.missed
			r.open()
		}
	}
}
