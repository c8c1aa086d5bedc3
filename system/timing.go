package system

import "time"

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
	infos := make([]Info, len(s.systems))
	for i, sys := range s.systems {
		infos[i] = Info{Name: sys.Name, Phase: sys.Phase, Priority: sys.Priority, Enabled: sys.enabled, Timing: sys.timing}
	}
	return infos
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
