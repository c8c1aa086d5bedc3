package system

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/muster/muster/internal/pool"
)

// An Option configures a new Scheduler. The functions that make one panic on
// an argument that makes no sense.
type Option func(*Scheduler)

// WithFixedStep runs the given phases once for each step of game time, however
// long the frames are. With no phases it takes PrePhysics, Physics and
// PostPhysics.
func WithFixedStep(step time.Duration, phases ...Phase) Option {
	if step <= 0 {
		panic(fmt.Errorf("system: WithFixedStep: the step is %v, and must be positive", step))
	}
	if len(phases) == 0 {
		phases = []Phase{PrePhysics, Physics, PostPhysics}
	}
	var fixed [numPhases]bool
	for _, p := range phases {
		if !p.valid() {
			panic(fmt.Errorf("system: WithFixedStep: %v is not a phase", p))
		}
		fixed[p] = true
	}
	return func(s *Scheduler) { s.clock.step, s.fixed = step, fixed }
}

// WithMaxSteps bounds the fixed steps of one Update. Time beyond that is
// dropped, so a slow frame does not make the next one slower. The default is 8.
func WithMaxSteps(n int) Option {
	if n < 1 {
		panic(fmt.Errorf("system: WithMaxSteps: the limit is %d, and must be positive", n))
	}
	return func(s *Scheduler) { s.clock.maxSteps = n }
}

// WithWorkers bounds how many systems run at once, and sets [Frame.Workers].
// Zero, the default, means [runtime.GOMAXPROCS]. Results do not depend on it.
func WithWorkers(n int) Option {
	if n < 0 {
		panic(fmt.Errorf("system: WithWorkers: the number is %d, and must not be negative", n))
	}
	return func(s *Scheduler) { s.workers = pool.Workers(n) }
}

// WithChecks makes it an error for a system with Reads or Writes to use a type
// that it did not declare, or to change one that it only reads. Systems then
// run one at a time, and slowly: it is meant for tests and debug builds.
func WithChecks() Option {
	return func(s *Scheduler) { s.checks = true }
}

// WithContext gives the profiler labels and the trace task that each system's
// are added to. Update leaves its goroutine with the labels of ctx, which by
// default has none. Cancelling ctx has no effect.
func WithContext(ctx context.Context) Option {
	if ctx == nil {
		panic(errors.New("system: WithContext: the context is nil"))
	}
	return func(s *Scheduler) { s.ctx = ctx }
}
