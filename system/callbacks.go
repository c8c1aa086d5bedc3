package system

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"weak"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/pool"
	"github.com/muster/muster/registry"
)

// callbacks holds functions that last as long as their entity. They come and go
// with the entities on a Restore.
//
// An ended callback leaves its entity's chain at once, and is swept out of list
// later. It stays whole, with its forward pointer, since a snapshot may bring it
// back and a loop may be standing on it.
type callbacks[F any] struct {
	list   []*callback[F] // They are in order of serial.
	bySlot container.Paged[chain[F]]
	ended  int    // This many of list have ended.
	serial uint64 // This is the last one given out. It never rewinds.

	self weak.Pointer[callbacks[F]] // It is all that the World holds, and is zero before the first add.
}

type callback[F any] struct {
	entity     registry.Entity
	slot       uint32
	f          F
	serial     uint64
	live       bool
	prev, next *callback[F] // These are of the same entity.
}

type chain[F any] struct{ first, last *callback[F] }

func (c *callbacks[F]) add(s *Scheduler, e registry.Entity, f F) (cancel func()) {
	if !s.core.Changeable(core.ID(e)) {
		return func() {}
	}
	if c.serial++; c.serial == 1 {
		c.self = weak.Make(c)
		s.memory.callbacks = append(s.memory.callbacks, c)
	}
	self, slot, serial := c.self, s.core.Slot(core.ID(e)), c.serial
	cb := &callback[F]{entity: e, slot: slot, f: f, serial: serial}
	c.link(cb)
	handle := s.core.OnDispose(core.ID(e), s.memory.disposers, func(core.ID) {
		// An entity's callbacks are disposed of in the order added.
		if c := self.Value(); c != nil {
			if first := c.bySlot.Get(slot).first; first != nil && first.serial == serial {
				c.end(first)
			}
		}
	})
	return func() {
		s.mustBeAlone("cancel")
		s.core.CancelDispose(handle)
		c.end(cb)
	}
}

func (c *callbacks[F]) link(cb *callback[F]) {
	ch := c.bySlot.At(cb.slot)
	if cb.live, cb.prev, cb.next = true, ch.last, nil; ch.last == nil {
		ch.first = cb
	} else {
		ch.last.next = cb
	}
	ch.last, c.list = cb, append(c.list, cb)
}

func (c *callbacks[F]) end(cb *callback[F]) {
	if !cb.live {
		return
	}
	ch := c.bySlot.At(cb.slot)
	if cb.prev == nil {
		ch.first = cb.next
	} else {
		cb.prev.next = cb.next
	}
	if cb.next == nil {
		ch.last = cb.prev
	} else {
		cb.next.prev = cb.prev
	}
	cb.live, cb.prev = false, nil
	if c.ended++; 2*c.ended > len(c.list) {
		c.sweep()
	}
}

func (c *callbacks[F]) sweep() {
	c.list, c.ended = slices.DeleteFunc(c.list, func(cb *callback[F]) bool { return !cb.live }), 0
}

// after returns the index in list of the first callback added after cb, which
// was at index i before user code ran.
func (c *callbacks[F]) after(cb *callback[F], i int) int {
	if i < len(c.list) && c.list[i] == cb {
		return i + 1
	}
	i, _ = slices.BinarySearchFunc(c.list, cb.serial+1, func(other *callback[F], serial uint64) int {
		return cmp.Compare(other.serial, serial)
	})
	return i
}

func (c *callbacks[F]) capture(reuse any) any {
	saved := container.Reused[[]*callback[F]](reuse)
	*saved = container.Emptied(*saved)
	for _, cb := range c.list {
		if cb.live {
			*saved = append(*saved, cb)
		}
	}
	return saved
}

// restore makes exactly the saved callbacks live, or with nil none.
func (c *callbacks[F]) restore(from any) {
	var live []*callback[F]
	if saved, ok := from.(*[]*callback[F]); ok {
		live = *saved
	}
	if c.ended == 0 && slices.Equal(live, c.list) {
		return
	}
	for _, cb := range c.list {
		cb.live, *c.bySlot.At(cb.slot) = false, chain[F]{}
	}
	c.list, c.ended = container.Emptied(c.list), 0
	for _, cb := range live {
		c.link(cb)
	}
}

func (c *callbacks[F]) shrink() {
	c.sweep()
	c.list = container.Trimmed(c.list)
	c.bySlot.Shrink()
}

// OnUpdate calls f at the start of each Lifecycle phase, until e is destroyed or
// cancel is called. Callbacks run in the order added, and one that is added by
// another first runs in the next pass. If e is not alive, nothing happens.
// While e is [registry.Disabled], f is skipped.
//
// [registry.World.Restore] brings back the callbacks that there were at the
// snapshot, and ends those added since.
func (s *Scheduler) OnUpdate(e registry.Entity, f func(*Frame, registry.Entity)) (cancel func()) {
	s.mustBeAlone("OnUpdate")
	if f == nil {
		panic(errors.New("system: OnUpdate: the function is nil"))
	}
	return s.onUpdate.add(s, e, f)
}

func (s *Scheduler) runOnUpdate(f *Frame) (err error) {
	c := &s.onUpdate
	var cb *callback[func(*Frame, registry.Entity)]
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("entity %v: %w", cb.entity, pool.Recovered(v))
		}
	}()
	for i, last := 0, c.serial; i < len(c.list) && c.list[i].serial <= last; i = c.after(cb, i) {
		if cb = c.list[i]; cb.live && (!s.core.AnyDisabled() || !s.core.IsDisabled(core.Place{}, core.ID(cb.entity))) {
			cb.f(f, cb.entity)
		}
	}
	return nil
}
