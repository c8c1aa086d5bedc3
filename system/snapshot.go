package system

import (
	"errors"
	"fmt"
	"time"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/registry"
)

// A Snapshot is a moment between two updates of a Scheduler and its World. It
// can be restored any number of times.
type Snapshot struct {
	owner     *Scheduler
	world     *registry.Snapshot `footprint:"own"`
	remainder time.Duration
	scale     float64
	ticks     ticks
	systems   []savedSystem
	queues    []any `footprint:"own"` // by the index in Scheduler.queues
}

type savedSystem struct {
	system  *system
	enabled bool
	timer   timer
}

var errMidFrame = errors.New("called from a system; call it between updates, or from AfterUpdate")

// Snapshot captures the World, as [registry.World.Snapshot] does, and with it
// the ticks, the fixed-step remainder, the time scale, which systems are enabled, their
// Every timers and the unread events. It leaves out pause, timings, and the
// variables that systems close over.
//
// It overwrites and returns reuse, which may be nil. Once reuse is large enough,
// the Scheduler's part allocates nothing. It panics if a system calls it.
func (s *Scheduler) Snapshot(reuse *Snapshot) *Snapshot {
	if s.mustExist(); s.inSystems {
		panic(fmt.Errorf("system: Snapshot: %w", errMidFrame))
	}
	snap := reuse
	if snap == nil {
		snap = new(Snapshot)
	}
	snap.world = s.world.Snapshot(snap.world)
	if snap.owner != s {
		snap.owner, snap.queues = s, nil
	}
	snap.remainder, snap.scale, snap.ticks = s.clock.remainder, s.clock.scale, s.ticks
	snap.systems = container.Emptied(snap.systems)
	for _, sys := range s.roster.byPriority {
		snap.systems = append(snap.systems, savedSystem{sys, sys.enabled, sys.timer})
	}
	for i, q := range s.queues {
		if i == len(snap.queues) {
			snap.queues = append(snap.queues, nil)
		}
		snap.queues[i] = q.capture(snap.queues[i])
	}
	return snap
}

// Restore rewinds the Scheduler and its World to snap, so that equal updates
// give equal results. It does not undo Add or Remove: a system added since
// stays, and starts afresh.
//
// It fails, changing nothing, if snap is nil or another Scheduler's, or if a
// system calls it.
func (s *Scheduler) Restore(snap *Snapshot) error {
	switch {
	case s.inSystems:
		return fmt.Errorf("system: Restore: %w", errMidFrame)
	case snap == nil || snap.owner != s:
		return errors.New("system: Restore: the snapshot was not taken by this Scheduler")
	}
	if err := s.world.Restore(snap.world); err != nil {
		return err
	}
	s.clock.remainder, s.clock.scale, s.ticks = snap.remainder, snap.scale, snap.ticks
	for _, sys := range s.roster.byPriority {
		sys.timer = timer{}
	}
	for _, saved := range snap.systems {
		saved.system.enabled, saved.system.timer = saved.enabled, saved.timer
	}
	for i, q := range s.queues {
		if i < len(snap.queues) {
			q.restore(snap.queues[i])
		} else {
			q.restore(nil)
		}
	}
	return nil
}
