package system

import (
	"fmt"
	"math"
	"time"
)

// A clock turns the real time of each frame into game time and fixed steps.
type clock struct {
	step      time.Duration // 0 if there is no fixed step
	maxSteps  int
	remainder time.Duration // game time not yet simulated; less than step
	delta     time.Duration // game time of the latest Update
	scale     float64
	paused    bool
	singles   int           // single steps asked for and not yet taken
	realDelta time.Duration // the real time of the latest Update
}

// A beat is the time that one pass over a phase covers.
type beat struct {
	game, real time.Duration
	alpha      float32
	paused     bool
	tick       uint64
}

// advance returns the beat for the phases that are not fixed, and how many
// fixed steps are due. With held it acts as if paused.
func (c *clock) advance(elapsed time.Duration, held bool) (b beat, steps int) {
	b = beat{game: scaled(elapsed, c.scale), real: elapsed}
	switch {
	case c.singles > 0:
		c.singles--
		if c.step > 0 {
			b.game, steps = c.step, 1
		}
	case c.paused || held:
		b.game, b.paused = 0, true
	case c.step > 0:
		total := uint64(c.remainder) + uint64(b.game)
		steps = int(min(total/uint64(c.step), uint64(c.maxSteps)))
		c.remainder = time.Duration(total % uint64(c.step))
	}
	b.alpha, c.delta = c.alpha(), b.game
	return b, steps
}

func (c *clock) alpha() float32 {
	if c.step == 0 {
		return 1
	}
	return float32(float64(c.remainder) / float64(c.step))
}

func scaled(d time.Duration, scale float64) time.Duration {
	if scale == 1 {
		return d
	}
	if product := math.Round(float64(d) * scale); product < math.MaxInt64 {
		return time.Duration(product)
	}
	return math.MaxInt64
}

// A timer counts game time for a system with Every.
type timer struct {
	progress time.Duration // towards the next turn; less than the period
	elapsed  time.Duration // since the last turn
}

// advance reports whether a turn is due, and the time since the last one. What
// is left over counts towards the next, so the rate does not drift.
func (t *timer) advance(d, period time.Duration) (elapsed time.Duration, due bool) {
	total := uint64(t.progress) + uint64(d)
	t.progress = time.Duration(total % uint64(period))
	t.elapsed += min(d, math.MaxInt64-t.elapsed)
	if total < uint64(period) {
		return 0, false
	}
	elapsed, t.elapsed = t.elapsed, 0
	return elapsed, true
}

// IsFixed reports whether p runs at a fixed step.
func (s *Scheduler) IsFixed(p Phase) bool { return p.valid() && s.fixed[p] }

// Delta returns the game time that one run of a phase covers: the step if the phase is
// fixed, and otherwise that of the running or latest Update.
func (s *Scheduler) Delta(p Phase) time.Duration {
	if s.IsFixed(p) {
		return s.clock.step
	}
	return s.clock.delta
}

// Alpha returns [Frame.Alpha] as the phases that are not fixed last saw it, for
// an engine that draws between updates. It is 1 when there is no fixed step.
func (s *Scheduler) Alpha() float32 { return s.clock.alpha() }

// Remainder returns the game time that has passed but that no fixed step has covered yet.
// A save does not hold it, so a game that must resume frame for frame keeps it in a
// resource, and calls [Scheduler.SetRemainder] after a load.
func (s *Scheduler) Remainder() time.Duration { return s.clock.remainder }

// SetRemainder sets what [Scheduler.Remainder] returns. It is an error unless d is zero,
// or above zero and less than the fixed step.
func (s *Scheduler) SetRemainder(d time.Duration) error {
	if err := s.alone(); err != nil {
		return fmt.Errorf("system: SetRemainder: %w", err)
	}
	if d != 0 && (d < 0 || d >= s.clock.step) {
		return fmt.Errorf("system: SetRemainder: %v is not a part of the fixed step, which is %v", d, s.clock.step)
	}
	s.clock.remainder = d
	return nil
}

// RealDelta returns the real time that the running Update was given, or else the
// latest one. It is for [Scheduler.AfterUpdate] functions, which have no Frame.
func (s *Scheduler) RealDelta() time.Duration { return s.clock.realDelta }

// SetPaused stops or resumes game time, from the next Update on. While paused,
// Update runs only systems with RealTime and, with a Delta of zero, those of
// PreRender, Render and PostRender that are not at a fixed step.
func (s *Scheduler) SetPaused(paused bool) {
	s.mustBeAlone("SetPaused")
	s.clock.paused = paused
	if !paused {
		s.clock.singles = 0
	}
}

// Paused reports whether game time is stopped, by SetPaused or by [States.PauseIn].
func (s *Scheduler) Paused() bool { return s.clock.paused || s.pausedByState() }

// Step pauses the game and lets one more Update run in full. With a fixed step,
// that Update covers exactly one step, whatever its argument. Calls add up.
func (s *Scheduler) Step() {
	s.mustBeAlone("Step")
	s.clock.paused = true
	s.clock.singles++
}

// SetTimeScale sets how fast game time passes, from the next Update on: 1 is
// real time and 0.5 is slow motion. It changes how often fixed steps come,
// never their length. A negative or non-finite scale is an error.
func (s *Scheduler) SetTimeScale(scale float64) error {
	if err := s.alone(); err != nil {
		return fmt.Errorf("system: SetTimeScale: %w", err)
	}
	if scale < 0 || math.IsNaN(scale) || math.IsInf(scale, 0) {
		return fmt.Errorf("system: SetTimeScale: the scale is %v, and must be finite and not negative", scale)
	}
	s.clock.scale = scale
	return nil
}

// TimeScale returns how fast game time passes. It starts at 1.
func (s *Scheduler) TimeScale() float64 { return s.clock.scale }
