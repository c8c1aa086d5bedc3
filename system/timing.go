package system

import (
	"math"
	"slices"
	"sync"
	"time"
)

// Timing sums up the runs of a system or a phase, in wall-clock time.
type Timing struct {
	// Runs counts each fixed step apart.
	Runs int64
	// Last and Max are the latest and the longest single run.
	Last, Max time.Duration
	Total     time.Duration
}

func (t *Timing) add(d time.Duration) {
	t.Runs++
	t.Last, t.Max = d, max(t.Max, d)
	t.Total += d
}

var epoch = time.Now()

// now reads only the monotonic clock, which costs half as much as time.Now.
func now() time.Duration { return time.Since(epoch) }

// Info describes a system that was added to a Scheduler.
type Info struct {
	Name     string
	Phase    Phase
	Priority int
	Enabled  bool
	// Timing covers Run, and not If or applying the system's Commands.
	Timing Timing
}

// Systems lists the systems in running order, disabled ones too. During an
// Update it already shows what was added, removed or switched for the next.
func (s *Scheduler) Systems() []Info {
	s.mustBeAlone("Systems")
	systems := s.roster.inOrder()
	infos := make([]Info, len(systems))
	for i, sys := range systems {
		infos[i] = sys.info(sys.enabled, sys.timing)
	}
	return infos
}

// info reads only what never changes.
func (sys *system) info(enabled bool, t Timing) Info {
	return Info{Name: sys.Name, Phase: sys.Phase, Priority: sys.Priority, Enabled: enabled, Timing: t}
}

// PhaseTiming returns the time that a phase took from start to end, commands
// and OnUpdate callbacks included. Where systems ran side by side, that is
// less than the sum of theirs. A pass in which nothing ran is not counted.
func (s *Scheduler) PhaseTiming(p Phase) Timing {
	if !p.valid() {
		return Timing{}
	}
	return s.phases[p.rank()].timing
}

// recentFrames is how many updates the percentiles cover.
const recentFrames = 1024

// Timings is a copy of a Scheduler's times, as they stood at the end of an Update.
type Timings struct {
	// Frame covers whole updates, less their AfterUpdate functions.
	Frame Timing
	// Systems is what [Scheduler.Systems] returned then.
	Systems []Info

	phases [numPhases]Timing // They are by rank.
	recent []time.Duration   // It is sorted.
}

// Phase is [Scheduler.PhaseTiming].
func (t Timings) Phase(p Phase) Timing {
	if !p.valid() {
		return Timing{}
	}
	return t.phases[p.rank()]
}

// Percentile returns the time that p percent of the last 1,024 updates did not
// exceed: 50 gives the median, and 100 the longest. Before the first it is 0.
func (t Timings) Percentile(p float64) time.Duration {
	n := len(t.recent)
	if n == 0 {
		return 0
	}
	if !(p > 0) {
		return t.recent[0]
	}
	return t.recent[max(int(math.Ceil(min(p, 100)*float64(n)/100)), 1)-1]
}

// A timingBoard is where each Update leaves its times for other goroutines.
type timingBoard struct {
	mu      sync.Mutex
	frame   Timing
	phases  [numPhases]Timing
	systems []postedTiming
	recent  []time.Duration // It is a ring.
}

type postedTiming struct {
	system  *system
	enabled bool
	timing  Timing
}

func (b *timingBoard) publish(s *Scheduler, took time.Duration) {
	systems := s.roster.inOrder()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.recent == nil {
		b.recent = make([]time.Duration, recentFrames)
	}
	b.recent[b.frame.Runs%recentFrames] = took
	b.frame.add(took)
	for i := range s.phases {
		b.phases[i] = s.phases[i].timing
	}
	if len(b.systems) != len(systems) {
		b.systems = make([]postedTiming, len(systems))
	}
	for i, sys := range systems {
		b.systems[i] = postedTiming{sys, sys.enabled, sys.timing}
	}
}

// Timings returns the times as of the last Update that has ended. Any goroutine
// may call it, also while an Update runs.
func (s *Scheduler) Timings() Timings {
	s.mustExist()
	t := s.timings.read()
	slices.Sort(t.recent)
	return t
}

func (b *timingBoard) read() Timings {
	b.mu.Lock()
	defer b.mu.Unlock()
	t := Timings{Frame: b.frame, phases: b.phases, recent: slices.Clone(b.recent[:min(b.frame.Runs, recentFrames)])}
	for _, posted := range b.systems {
		t.Systems = append(t.Systems, posted.system.info(posted.enabled, posted.timing))
	}
	return t
}
