package audio

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/registry"
)

const (
	// defaultShotLength is how long a one-shot sound lasts if nothing ends it sooner.
	defaultShotLength = 10 * time.Second
	// maxShots bounds the one-shot sounds in game time, and those in real time.
	maxShots = 1024
)

// A OneShot identifies a sound that [Play] started. It is never zero.
type OneShot uint64

// A PlayOption changes how [Play] plays a sound. The zero value changes nothing.
type PlayOption struct{ apply func(shot) shot }

// WithPosition puts the sound at a place in the world. The distances are those of a [Source].
func WithPosition(position mgl32.Vec3, minDistance, maxDistance float32) PlayOption {
	return PlayOption{func(s shot) shot {
		s.Position, s.Source.Ambient = position, false
		s.Source.MinDistance, s.Source.MaxDistance = minDistance, maxDistance
		return s
	}}
}

// WithVolume multiplies the sound's gain. The default is 1.
func WithVolume(volume float32) PlayOption {
	return PlayOption{func(s shot) shot {
		s.Source.Volume = volume
		return s
	}}
}

// WithLength sets how long the sound is listed. The default, which also stands in
// for a length that is not positive, is ten seconds.
func WithLength(length time.Duration) PlayOption {
	return PlayOption{func(s shot) shot {
		s.Source.Length = length
		return s
	}}
}

// RealTime makes the sound ignore pause and time scale, as a menu's click should.
// It also plays on when a save is loaded.
func RealTime() PlayOption {
	return PlayOption{func(s shot) shot {
		s.Source.RealTime = true
		return s
	}}
}

// Play plays a clip once, over whatever else is playing. The sound belongs to no
// entity, and without [WithPosition] it is ambient. [Voices] lists it from the end of this
// Update, or else of the next, until its length has passed or [Stop] is called. An
// engine that knows when the clip ends should call Stop then.
//
// If 1,024 are playing already, the oldest stops. From parallel code, put the call
// in [registry.Commands.Do].
func Play(w *registry.World, clipPath string, opts ...PlayOption) OneShot {
	s := shot{Source: Source{ClipPath: clipPath, Volume: 1, Playing: true, Ambient: true}}
	for _, opt := range opts {
		if opt.apply != nil {
			s = opt.apply(s)
		}
	}
	if s.Source.Length <= 0 {
		s.Source.Length = defaultShotLength
	}
	m := ownMix(w, "Play")
	if s.Source.RealTime {
		return m.Real.add(s, 1)
	}
	id := m.Game.add(s, 0)
	if saved := registry.Resource[savedShots](w); saved != nil && saved.Started+1 == m.Game.Started {
		(*shots)(saved).add(s, 0) // This spares copying the whole list.
	} else {
		m.saveShots(w)
	}
	return id
}

// Stop ends a one-shot sound, from the next list of voices on. It does nothing if
// the sound has ended.
func Stop(w *registry.World, id OneShot) {
	m := ownMix(w, "Stop")
	if m.Real.remove(id); m.Game.remove(id) {
		m.saveShots(w)
	}
}

func ownMix(w *registry.World, op string) *mix {
	if (*core.World)(w).Shared() {
		panic(fmt.Errorf("audio: %s: %w", op, registry.ErrShared))
	}
	return mixOf(w)
}

// A shot is the state of a one-shot sound.
type shot struct {
	ID       OneShot
	Source   Source
	Position mgl32.Vec3
}

// shots is a list of one-shot sounds, oldest first.
type shots struct {
	Playing []shot
	Started uint64
}

// add gives s an id that ends in the given bit, which keeps two lists' ids apart.
func (l *shots) add(s shot, bit uint64) OneShot {
	l.Started++
	s.ID = OneShot(l.Started<<1 | bit)
	if over := len(l.Playing) + 1 - maxShots; over > 0 {
		l.Playing = slices.Delete(l.Playing, 0, over)
	}
	l.Playing = append(l.Playing, s)
	return s.ID
}

func (l *shots) remove(id OneShot) bool {
	i, found := slices.BinarySearchFunc(l.Playing, id, func(s shot, id OneShot) int { return cmp.Compare(s.ID, id) })
	if found {
		l.Playing = slices.Delete(l.Playing, i, i+1)
	}
	return found
}

func (l *shots) advance(by time.Duration) {
	for i := range l.Playing {
		l.Playing[i].Source.advance(by)
	}
	l.Playing = slices.DeleteFunc(l.Playing, func(s shot) bool { return !s.Source.Playing })
}

func (l *shots) set(from *shots) {
	l.Playing, l.Started = append(l.Playing[:0], from.Playing...), from.Started
}

// savedShots is a copy of mix.Game for saves. It is read only after a load over the
// game, so a file that is added to the World neither starts nor stops a sound.
type savedShots shots

func registerSavedShots(w *registry.World) error {
	err := stock.RegisterYieldingResource[savedShots](w, "AudioOneShots")
	if err == nil {
		// The sounds advance by frames, and peers may draw at different rates.
		core.TypeFor[savedShots]((*core.World)(w)).Saving.Unhashed = true
		stock.MergeOnLoad(w, func(_, _ *savedShots) {})
	}
	return err
}

func (m *mix) hasShots() bool { return len(m.Game.Playing)+len(m.Real.Playing) > 0 }

func (m *mix) advanceShots(w *registry.World, gameTime, realTime time.Duration) {
	m.Real.advance(realTime)
	if len(m.Game.Playing) > 0 {
		m.Game.advance(gameTime)
		m.saveShots(w)
	}
}

func (m *mix) saveShots(w *registry.World) { (*shots)(stock.Resource[savedShots](w)).set(&m.Game) }

func (m *mix) loadShots(w *registry.World) {
	m.Game.Playing = m.Game.Playing[:0]
	if saved := registry.Resource[savedShots](w); saved != nil {
		m.Game.set((*shots)(saved))
	}
}
