package system

import (
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
)

// ticks numbers a Scheduler's steps and updates.
type ticks struct {
	timeline
	frames  frames
	updates uint64 // This counts the updates, paused or not.

	world *registry.World // It is nil without WithSeed, and otherwise has the true timeline and frames, as resources.
}

// A timeline is what a simulation's random streams follow from.
type timeline struct {
	Seed uint64
	Tick uint64 // It counts the fixed steps or, if there are none, the updates that were not paused.
}

// frames counts the updates that were not paused, if there is a fixed step. Peers
// may draw at different rates, so it is saved but not hashed.
type frames struct{ Count uint64 }

// WithSeed sets the seed of [Frame.Random], which is otherwise 0. It also keeps the
// seed and the ticks in resources of the World, so that a save holds them and a
// loaded game goes on with the same streams.
func WithSeed(seed uint64) Option {
	return func(s *Scheduler) { s.ticks.Seed, s.ticks.world = seed, s.world }
}

func (t *ticks) start() {
	if w := t.world; w != nil {
		keep(w, "muster.Timeline", t.timeline, core.SaveRules{Lasting: true})
		keep(w, "muster.Frames", t.frames, core.SaveRules{Lasting: true, Unhashed: true})
	}
}

func keep[T any](w *registry.World, name string, first T, rules core.SaveRules) {
	if err := registry.RegisterResource[T](w, name); err != nil {
		panic(err)
	}
	core.TypeFor[T]((*core.World)(w)).Saving = rules
	registry.SetResource(w, first)
}

// sync takes the counts from the World, where a load or a Restore may have changed them.
func (t *ticks) sync() {
	if t.world == nil {
		return
	}
	if kept := registry.Resource[timeline](t.world); kept != nil {
		t.timeline = *kept
	}
	if kept := registry.Resource[frames](t.world); kept != nil {
		t.frames = *kept
	}
}

// next begins a further tick of the timeline, and returns it.
func (t *ticks) next() uint64 {
	t.sync()
	if t.Tick++; t.world != nil {
		registry.SetResource(t.world, t.timeline)
	}
	return t.Tick
}

// beginUpdate returns the tick for the phases that are not fixed.
func (t *ticks) beginUpdate(paused, stepped bool) uint64 {
	t.sync()
	switch t.updates++; {
	case !stepped && paused:
		return t.Tick
	case !stepped:
		return t.next()
	case !paused:
		if t.frames.Count++; t.world != nil {
			registry.SetResource(t.world, t.frames)
		}
	}
	return t.frames.Count
}
