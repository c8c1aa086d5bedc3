package system

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/pool"
	"github.com/muster/muster/registry"
)

// callbacks holds functions that last as long as their entity. It rides in the
// World's snapshots, so they come and go with the entities on a Restore.
//
// An ended callback is only marked, and swept out later. It stays whole, since
// a snapshot may bring it back and a loop may be standing on it.
type callbacks[F any] struct {
	list     []*callback[F] // by serial
	spare    []*callback[F] // empty; room for a sweep
	byEntity map[registry.Entity]chain[F]
	ended    int    // in list
	serial   uint64 // the last one given out; never rewound
}

type callback[F any] struct {
	entity registry.Entity
	f      F
	serial uint64
	live   bool
	next   *callback[F] // of the same entity
}

type chain[F any] struct{ first, last *callback[F] }

func (c *callbacks[F]) add(s *Scheduler, e registry.Entity, f F) (cancel func()) {
	if !s.core.Changeable(core.ID(e)) {
		return func() {}
	}
	if c.byEntity == nil {
		c.byEntity = map[registry.Entity]chain[F]{}
		s.core.Carry(c)
	}
	c.serial++
	cb := &callback[F]{entity: e, f: f, serial: c.serial}
	c.link(cb)
	unhook := s.world.OnDispose(e, func(registry.Entity) { c.end(cb) })
	return func() {
		s.mustBeAlone("cancel")
		unhook()
		c.end(cb)
	}
}

func (c *callbacks[F]) link(cb *callback[F]) {
	cb.live, cb.next = true, nil
	c.list = append(c.list, cb)
	ch := c.byEntity[cb.entity]
	if ch.first == nil {
		ch.first = cb
	} else {
		ch.last.next = cb
	}
	ch.last = cb
	c.byEntity[cb.entity] = ch
}

func (c *callbacks[F]) end(cb *callback[F]) {
	if !cb.live {
		return
	}
	cb.live = false
	if c.ended++; 2*c.ended > len(c.list) {
		c.spare = c.appendLive(c.spare)
		c.rebuild(c.spare)
		c.spare = emptied(c.spare)
	}
}

func (c *callbacks[F]) appendLive(to []*callback[F]) []*callback[F] {
	for _, cb := range c.list {
		if cb.live {
			to = append(to, cb)
		}
	}
	return to
}

// rebuild makes exactly the given callbacks live.
func (c *callbacks[F]) rebuild(live []*callback[F]) {
	for _, cb := range c.list {
		cb.live = false
		delete(c.byEntity, cb.entity)
	}
	c.list, c.ended = emptied(c.list), 0
	for _, cb := range live {
		c.link(cb)
	}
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

type savedCallbacks[F any] struct {
	owner *callbacks[F]
	live  []*callback[F]
}

// Capture implements core.Part.
func (c *callbacks[F]) Capture(reuse any) any {
	saved := reused[savedCallbacks[F]](reuse)
	saved.owner, saved.live = c, c.appendLive(emptied(saved.live))
	return saved
}

// Restore implements core.Part.
func (c *callbacks[F]) Restore(from any) {
	var live []*callback[F]
	if saved, ok := from.(*savedCallbacks[F]); ok && saved.owner == c {
		live = saved.live
	}
	if c.ended > 0 || !slices.Equal(live, c.list) {
		c.rebuild(live)
	}
}

// OnUpdate calls f at the start of each Lifecycle phase, until e is destroyed or
// cancel is called. Callbacks run in the order added, and one that is added by
// another first runs in the next pass. If e is not alive, nothing happens.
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
		if cb = c.list[i]; cb.live {
			cb.f(f, cb.entity)
		}
	}
	return nil
}
