package audio

import (
	"math"
	"time"

	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// A mixer plays the sounds forward. Sources in game time advance in the Audio
// phase, which may run any number of times in a frame. All else advances once, at
// the frame's end. Nothing in a mixer matters after that.
type mixer struct {
	scheduler *system.Scheduler
	hearing   hearing

	// These describe the runs of the Audio phase in this frame.
	runs     int
	delta    time.Duration
	restarts uint64  // This is mix.Restarts at the latest run.
	realTime bool    // It is true if the latest run met a playing Source in real time.
	heard    []Voice // These are the sources in game time that any run heard.

	latest  []Voice                 // These are the ones that the latest run heard.
	indexOf map[registry.Entity]int // It finds an entity in heard.
}

func (m *mixer) run(f *system.Frame) error {
	w, h := f.World, &m.hearing
	out := mixOf(w)
	if m.runs == 0 || m.restarts != out.Restarts {
		m.heard = m.heard[:0]
	}
	m.runs++
	m.delta, m.restarts, m.realTime = m.delta+f.Delta, out.Restarts, false
	out.Voices, out.Frozen = out.Voices[:0], f.Delta == 0 && m.scheduler.TimeScale() == 0
	sources := view.Of[Source](w)
	if sources.Count() == 0 && !out.hasShots() {
		h.world = nil // endFrame has to find the listener itself.
		return nil
	}
	h.begin(w)
	out.Voices, m.latest = h.appendShots(out.Voices, out), m.latest[:0]
	for e, s := range sources.All() {
		switch {
		case !s.Playing || h.inactive.Has(e):
		case s.RealTime:
			out.Voices, m.realTime = h.appendSource(out.Voices, e, s), true
		case !out.Frozen:
			m.latest = h.appendSource(m.latest, e, s)
			s.advance(f.Delta)
		}
	}
	out.Voices = append(out.Voices, m.latest...)
	out.rank(h.ear.MaxVoices)
	m.merge()
	return nil
}

// merge adds latest to heard. A voice has its latest gain and pan, and the earliest
// Time at which a step found it, so that neither a start nor a short clip is missed.
func (m *mixer) merge() {
	if len(m.heard) == 0 {
		m.heard, m.latest = m.latest, m.heard
		return
	}
	if m.indexOf == nil {
		m.indexOf = map[registry.Entity]int{}
	}
	clear(m.indexOf)
	for i := range m.heard {
		m.indexOf[m.heard[i].Entity] = i
	}
	for _, v := range m.latest {
		i, ok := m.indexOf[v.Entity]
		if !ok {
			m.heard = append(m.heard, v)
			continue
		}
		if before := &m.heard[i]; before.ClipPath == v.ClipPath && (v.Time >= before.Time || m.loops(v.Entity)) {
			v.Time = before.Time
		}
		m.heard[i] = v
	}
}

func (m *mixer) loops(e registry.Entity) bool {
	return registry.Get[Source](m.scheduler.World(), e).Loop
}

// endFrame lists the voices of the whole frame, and advances what run does not.
func (m *mixer) endFrame() {
	w, h := m.scheduler.World(), &m.hearing
	runs := m.runs
	delta, frozen := m.gameTime()
	m.runs, m.delta = 0, 0
	out := mixOf(w)
	out.Frozen = frozen
	if m.restarts != out.Restarts { // The runs were of a World that has gone.
		runs = 0
	}
	switch {
	case out.hasShots():
	case runs == 1 && !m.realTime && !frozen:
		return // That run's list is the frame's.
	case runs == 0 && view.Of[Source](w).Count() == 0:
		out.Voices = out.Voices[:0]
		return
	}
	if runs > 0 && h.world != nil {
		h.refresh(w)
	} else {
		h.begin(w)
	}

	out.Voices = h.appendShots(out.Voices[:0], out)
	out.advanceShots(w, delta, m.scheduler.RealDelta())
	for e, s := range view.Of[Source](w).All() {
		switch {
		case !s.Playing || h.inactive.Has(e):
		case s.RealTime:
			out.Voices = h.appendSource(out.Voices, e, s)
			s.advance(m.scheduler.RealDelta())
		case runs == 0 && !frozen && (s.Time > 0 || s.Loop):
			// Between two steps a sound goes on. One that has yet to start waits for its step.
			out.Voices = h.appendSource(out.Voices, e, s)
		}
	}
	if runs > 0 && !frozen {
		for _, v := range m.heard {
			if s := registry.Get[Source](w, v.Entity); s == nil || !s.RealTime {
				out.Voices = append(out.Voices, v)
			}
		}
	}
	out.rank(h.ear.MaxVoices)
}

// gameTime returns the game time that this frame covered, and whether it stood still.
func (m *mixer) gameTime() (delta time.Duration, frozen bool) {
	s := m.scheduler
	if s.IsFixed(system.Audio) && !s.Paused() {
		return time.Duration(min(float64(s.RealDelta())*s.TimeScale(), math.MaxInt64/2)), s.TimeScale() == 0
	}
	return m.delta, m.runs == 0 || m.delta == 0 && s.TimeScale() == 0
}

// advance plays s for some time.
func (s *Source) advance(by time.Duration) {
	from := max(s.Time, 0)
	s.Time = from + scalar.Clamp(by, 0, math.MaxInt64-from)
	switch {
	case s.Length <= 0 || s.Time < s.Length:
	case s.Loop:
		s.Time %= s.Length
	default:
		s.Playing, s.Time = false, 0
	}
}
