package stock

import (
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// Events returns the queue for a stock event, which a load over the game clears.
func Events[T any](s *system.Scheduler) *system.Events[T] {
	q := system.EventsOf[T](s)
	q.ClearOnLoad()
	return q
}

// A Sender sends the events of one run of a system. Once a subscriber has loaded
// a save over the game, it drops the rest, which are about a World that has gone.
type Sender[T any] struct {
	queue    *system.Events[T]
	world    *core.World
	restarts uint64
}

// NewSender begins a run.
func NewSender[T any](w *registry.World, q *system.Events[T]) Sender[T] {
	return Sender[T]{q, (*core.World)(w), (*core.World)(w).Restarts()}
}

// Stale reports whether a save has been loaded over the game since the run began.
func (s Sender[T]) Stale() bool { return s.world.Restarts() != s.restarts }

// Send sends an event to the readers, and to the subscribers of some entities.
func (s Sender[T]) Send(event T, to ...registry.Entity) {
	if !s.Stale() {
		s.queue.Send(event)
	}
	for i := 0; i < len(to) && !s.Stale(); i++ {
		s.queue.SendTo(to[i], event)
	}
}
