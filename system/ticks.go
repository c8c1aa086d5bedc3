package system

import "github.com/muster/muster/registry"

// ticks numbers a Scheduler's steps and updates.
type ticks struct {
	timeline
	frames  uint64 // With a fixed step, this counts the updates that were not paused.
	updates uint64 // This counts them all.
	// In a World that has been given the timeline, that is the true one.
	world *registry.World
	saved bool
}

// A timeline is what a simulation's random streams follow from.
type timeline struct {
	Seed uint64
	Tick uint64 // It counts the fixed steps or, if there are none, the updates that were not paused.
}

// WithSeed sets the seed of [Frame.Random], which is otherwise 0. It also keeps the
// seed and the tick in a resource of the World, so that a save holds them and a
// loaded game goes on with the same streams.
func WithSeed(seed uint64) Option {
	return func(s *Scheduler) { s.ticks.Seed, s.ticks.saved = seed, true }
}

func (t *ticks) start(w *registry.World) {
	if !t.saved {
		return
	}
	if err := registry.RegisterResource[timeline](w, "muster.Timeline"); err != nil {
		panic(err)
	}
	t.world = w
	registry.SetResource(w, t.timeline)
}

// sync takes the timeline from the World, where a load or a Restore may have changed it.
func (t *ticks) sync() {
	if !t.saved {
		return
	}
	if kept := registry.Resource[timeline](t.world); kept != nil {
		t.timeline = *kept
	}
}

// next begins a further tick of the timeline, and returns it.
func (t *ticks) next() uint64 {
	t.sync()
	if t.Tick++; t.saved {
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
		t.frames++
	}
	return t.frames
}
