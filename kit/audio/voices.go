package audio

import (
	"cmp"
	"slices"
	"time"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/registry"
)

// A Voice is a [Source] or a one-shot sound that can be heard in this frame.
// Entity and OneShot together identify it from frame to frame.
type Voice struct {
	// Entity has the Source. It is zero for a one-shot sound.
	Entity   registry.Entity
	ClipPath string
	// Gain is a linear amplitude above zero.
	Gain float32
	// Pan runs from -1 on the listener's left to 1 on its right.
	Pan float32
	// Time is the place in the clip at the start of the frame.
	Time time.Duration
	// OneShot is what [Play] returned. It is zero for a Source.
	OneShot OneShot
	// RealTime is false if Time passes at the Scheduler's time scale.
	RealTime bool
}

// mix is the resource behind Voices. It has no name, so it is in snapshots
// and not in saves.
type mix struct {
	Voices []Voice
	// Frozen is true if game time stood still in the latest frame.
	Frozen bool
	// Restarts is the World's count of loads over the game, as last seen.
	Restarts uint64
	// Game and Real are the one-shot sounds that follow game time and real time.
	Game, Real shots
}

// Voices lists what can be heard in the latest frame, loudest first. Read it
// after Update. A system that follows "audio.mix" gets what that run found, which
// in a fixed phase covers one step. The next Update reuses the slice.
//
// While game time stands still, only sounds in real time are listed. After a save
// is loaded over the game, the list is that of the loaded World.
func Voices(w *registry.World) []Voice {
	m := registry.Resource[mix](w)
	if c := (*core.World)(w); m == nil && c.Restarts() != 0 || m != nil && m.Restarts != c.Restarts() {
		if c.Shared() { // Parallel code may not write the new list.
			return nil
		}
		m = mixOf(w)
	}
	if m == nil {
		return nil
	}
	return m.Voices
}

// mixOf returns w's mix, first bringing it up to date with any load over the game.
func mixOf(w *registry.World) *mix {
	m := stock.Resource[mix](w)
	if restarts := (*core.World)(w).Restarts(); m.Restarts != restarts {
		m.Restarts = restarts
		m.loadShots(w)
		var h hearing
		h.begin(w)
		m.Voices = h.appendShots(m.Voices[:0], m)
		m.Voices = h.appendSources(m.Voices, func(s *Source) bool { return s.RealTime || !m.Frozen })
		m.rank(h.ear.MaxVoices)
	}
	return m
}

// rank sorts the voices, and keeps the loudest if most is above zero.
func (m *mix) rank(most int32) {
	slices.SortStableFunc(m.Voices, func(a, b Voice) int { return cmp.Compare(b.Gain, a.Gain) })
	if most > 0 && int(most) < len(m.Voices) {
		m.Voices = m.Voices[:most]
	}
}
