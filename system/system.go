package system

import (
	"context"
	"fmt"
	"runtime/pprof"
	"runtime/trace"
	"time"

	"github.com/muster/muster/internal/pool"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A system is a Spec with its running state.
type system struct {
	Spec
	owner  *Scheduler
	query  view.Query
	labels context.Context
	salt   uint64 // It sets the system's random streams apart.

	transition bool // It is part of a change of state, and in no phase.

	enabled bool // as last set
	active  bool // as it was when this Update began
	timer   timer
	timing  Timing
	history *history

	frame    Frame
	commands registry.Commands
	ran      bool  // whether the last turn reached Run
	err      error // how the last turn ended
}

func (sys *system) declares() bool { return len(sys.Reads)+len(sys.Writes) > 0 }

// run gives a system that runs alone its turn.
func (sys *system) run(b *beat, clock *time.Duration) (ran bool, err error) {
	if !sys.begin(b) {
		return false, nil
	}
	sys.owner.world.Settle()
	if *clock = sys.call(*clock); sys.commands.Len() > 0 {
		*clock = 0
	}
	return sys.ran, sys.finish()
}

// begin reports whether the system has a turn, and if so fills in its Frame.
func (sys *system) begin(b *beat) bool {
	delta, tick, due := b.game, b.tick, sys.active
	if sys.RealTime {
		delta, tick = b.real, sys.owner.ticks.updates
	} else if b.paused && !sys.Phase.draws() {
		due = false
	}
	if due && sys.Every > 0 {
		delta, due = sys.timer.advance(delta, sys.Every)
	}
	if !due {
		return false
	}
	sys.discard() // A runtime.Goexit may have cut the last turn short.
	sys.frame = Frame{
		World:    sys.owner.world,
		Delta:    delta,
		Dt:       float32(float64(delta) / 1e9),
		Alpha:    b.alpha,
		Tick:     tick,
		Commands: &sys.commands,
		Workers:  sys.owner.workers,
		seed:     sys.owner.ticks.Seed,
		system:   sys,
	}
	return true
}

// call runs If and Run, on any goroutine, and leaves the outcome in sys.err.
//
// Reading the clock costs more than the rest of a turn. So call takes the time
// now if the caller knows it, or else 0, and returns the time or 0.
func (sys *system) call(start time.Duration) (end time.Duration) {
	pprof.SetGoroutineLabels(sys.labels)
	if trace.IsEnabled() {
		defer trace.StartRegion(sys.labels, sys.Name).End()
	}
	returned := false
	defer func() {
		if !returned {
			sys.err = pool.Recovered(recover())
		}
	}()
	sys.ran, sys.err = false, nil
	if sys.If == nil || sys.If(&sys.frame) {
		sys.ran = true
		if start == 0 || sys.If != nil {
			start = now()
		}
		sys.err = sys.Run(&sys.frame)
		end = now()
		sys.timing.add(end - start)
	}
	returned = true
	return end
}

// finish ends a turn, with no other system running: it applies or discards the
// commands, and returns the system's error.
func (sys *system) finish() error {
	sys.owner.world.Settle()
	if sys.err == nil && sys.commands.Len() > 0 {
		sys.apply()
	}
	if sys.history.known = true; sys.err == nil {
		sys.history.commit()
		return nil
	}
	if sys.discard(); sys.transition {
		return fmt.Errorf("system: %s: %w", sys.Name, sys.err)
	}
	return fmt.Errorf("system %q in %v: %w", sys.Name, sys.Phase, sys.err)
}

// discard drops a turn's commands, and leaves the changes that it read unseen.
func (sys *system) discard() {
	if sys.commands.Len() > 0 {
		sys.commands.Reset()
	}
	sys.history.abandon()
}

func (sys *system) apply() {
	defer func() {
		if v := recover(); v != nil {
			sys.err = fmt.Errorf("applying its commands: %w", pool.Recovered(v))
		}
		sys.owner.world.Settle()
	}()
	pprof.SetGoroutineLabels(sys.labels)
	sys.err = sys.commands.Apply(sys.owner.world)
}
