package system

import (
	"errors"
	"fmt"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"time"

	"github.com/muster/muster/internal/pool"
)

// A plan is what one phase runs.
type plan struct {
	phase  Phase
	fixed  bool
	stages []stage
	timing Timing
}

// A stage is a system that runs alone, or a group. It reports whether it called
// any Run. The clock holds the time at which the last Run ended, or 0 if
// commands or other work have come after it.
type stage interface {
	run(b *beat, clock *time.Duration) (ran bool, err error)
}

// Update runs one frame, which covers the given real time.
//
// It stops at a system's error or panic, and returns that with the system's
// name. The rest of the frame is lost, and the next Update starts afresh.
//
// Before the first phase it runs what was posted, and then changes state.
func (s *Scheduler) Update(elapsed time.Duration) error {
	switch {
	case s.updating:
		return errors.New("system: Update: called from inside an Update")
	case elapsed < 0:
		return fmt.Errorf("system: Update: the elapsed time is negative (%v)", elapsed)
	case s.alone() != nil:
		return fmt.Errorf("system: Update: %w", s.alone())
	}
	s.updating, s.clock.realDelta = true, elapsed
	defer func() { s.updating = false }()
	start := now()
	err := s.runPosted()
	if failure := s.runFrame(elapsed); err == nil {
		err = failure
	} else {
		err = errors.Join(err, failure)
	}
	if s.now == 0 || err != nil {
		s.now = now()
	}
	s.timings.publish(s, s.now-start)
	if o := &s.outcome; err != nil {
		o.Failures, o.Failure, o.FailedAt = o.Failures+1, err, o.Played
	}
	for _, f := range s.afterUpdate {
		if *f == nil {
			continue
		}
		if failure := s.guard("AfterUpdate", *f); failure != nil {
			err = errors.Join(err, failure)
		}
	}
	return err
}

func (s *Scheduler) runFrame(elapsed time.Duration) error {
	s.inSystems = true
	defer func() {
		s.inSystems = false
		pprof.SetGoroutineLabels(s.ctx)
	}()
	if err := s.prepare(); err != nil {
		return err
	}
	s.now = 0
	frame, steps := s.clock.advance(elapsed, s.pausedByState())
	frame.tick = s.ticks.beginUpdate(frame.paused, s.clock.step > 0)
	if !frame.paused {
		s.outcome.Played++
	}
	step := beat{game: s.clock.step, real: elapsed, alpha: 1}
	for i := range s.phases {
		p, b := &s.phases[i], frame
		if p.fixed {
			// The last step keeps its place among the other phases. Those
			// before it run first, each through all the fixed phases.
			for steps > 1 {
				if err := s.runStep(step); err != nil {
					return err
				}
				if steps--; s.pausedByState() {
					steps = 0
				}
			}
			if steps == 0 {
				continue
			}
			if step.tick == 0 {
				step.tick = s.ticks.next()
			}
			b = step
		}
		if err := s.runPhase(p, b); err != nil {
			return err
		}
	}
	return nil
}

// prepare brings in the changes that were asked for since the last frame began.
func (s *Scheduler) prepare() error {
	for _, sys := range s.roster.byPriority {
		// Removals are not kept on the chance that an idle system will ask.
		sys.history.known = sys.history.known || !sys.enabled
	}
	s.updater.history.known = true
	for _, q := range s.queues {
		q.trim()
	}
	s.memory.beginFrame()
	if err := s.refreshIndexes(); err != nil {
		return err
	}
	if s.statesHeld = s.statesHeld && s.clock.paused && s.clock.singles == 0; !s.statesHeld {
		if err := changeStates(s.machines); err != nil {
			return err
		}
	}
	if s.replan {
		if err := s.roster.unknownNames(); err != nil {
			return err
		}
		s.replan = false
		s.makePlans()
	}
	for _, sys := range s.roster.byPriority {
		sys.active = sys.enabled
	}
	return nil
}

func (s *Scheduler) refreshIndexes() error {
	if !s.core.HasIndexes() {
		return nil
	}
	s.world.Settle()
	return s.guard("the key of an index", s.core.RefreshIndexes)
}

func (s *Scheduler) makePlans() {
	for i := range s.phases {
		s.phases[i].stages = nil
	}
	var open *group
	for _, sys := range s.roster.inOrder() {
		p := &s.phases[sys.Phase.rank()]
		if !sys.declares() {
			p.stages, open = append(p.stages, sys), nil
			continue
		}
		if open == nil || len(p.stages) == 0 {
			open = newGroup(s)
			p.stages = append(p.stages, open)
		}
		open.add(sys, s.roster.leaders(&sys.Spec))
	}
}

func (s *Scheduler) runStep(step beat) error {
	step.tick = s.ticks.next()
	for i := range s.phases {
		if p := &s.phases[i]; p.fixed {
			if err := s.runPhase(p, step); err != nil {
				return err
			}
		}
	}
	return changeStates(s.stepMachines)
}

func (s *Scheduler) runPhase(p *plan, b beat) (err error) {
	callbacks := p.phase == Lifecycle && len(s.onUpdate.list) > 0
	if !callbacks && len(p.stages) == 0 {
		return nil
	}
	if trace.IsEnabled() {
		defer trace.StartRegion(s.ctx, p.phase.String()).End()
	}
	if s.now == 0 {
		s.now = now()
	}
	s.beat = b
	start, busy := s.now, false
	if callbacks {
		busy, err = s.updater.run(&s.beat, &s.now)
	}
	for i := 0; i < len(p.stages) && err == nil; i++ {
		var ran bool
		ran, err = p.stages[i].run(&s.beat, &s.now)
		busy = busy || ran
	}
	if s.now == 0 {
		s.now = now()
	}
	if busy {
		p.timing.add(s.now - start)
	}
	return err
}

// AfterUpdate calls f at the end of every Update, on its goroutine, with no
// system running: also while paused, when no fixed step was due, and after a
// system failed. It is the place for tools that inspect or edit a running game.
// A panic in f comes back as an error of Update.
func (s *Scheduler) AfterUpdate(f func()) (cancel func()) {
	s.mustBeAlone("AfterUpdate")
	if f == nil {
		panic(errors.New("system: AfterUpdate: the function is nil"))
	}
	s.afterUpdate = append(s.afterUpdate, &f)
	return func() {
		s.mustBeAlone("cancel AfterUpdate")
		f = nil
		// Update may be ranging over the old slice.
		s.afterUpdate = slices.DeleteFunc(slices.Clone(s.afterUpdate), func(p *func()) bool { return p == &f })
	}
}

// guard calls some of the game's code that is no system, and returns its panic.
func (s *Scheduler) guard(what string, f func()) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("system: %s: %w", what, pool.Recovered(v))
		}
		s.world.Settle()
	}()
	f()
	return nil
}
