package audio

import (
	"errors"
	"time"

	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// Source plays a clip at its entity's world position. Its registered name is
// "AudioSource", and the defaults below are the registered ones. A number that
// is negative or NaN counts as zero.
type Source struct {
	// ClipPath names the sound for the game's engine.
	ClipPath string
	// Volume multiplies the gain. The default is 1.
	Volume float32
	// Playing is true by default. It is cleared when the clip ends; clearing
	// it earlier pauses.
	Playing bool
	// Loop starts again after Length.
	Loop bool
	// Length is that of the clip. With zero it plays until stopped.
	Length time.Duration
	// MinDistance is how far the gain stays full, 1 by default. Beyond it the
	// gain is MinDistance/distance, times a linear fade that reaches silence at
	// MaxDistance, 100 by default. A zero MinDistance leaves only the fade, and
	// a zero MaxDistance means no fade.
	MinDistance, MaxDistance float32
	// Ambient ignores position, as music does, and needs no Listener.
	Ambient bool
	// Time is how much of the clip has been played.
	Time time.Duration
	// RealTime makes the sound ignore pause and time scale, as music may. Its
	// Time then follows the frames, also if the Audio phase is fixed.
	RealTime bool `prefab:"optional"`
}

// Play starts the clip from its beginning.
func (s *Source) Play() { s.Playing, s.Time = true, 0 }

// Listener hears from its entity's world position, with +X to its right. As
// with a camera, a mirror counts as a negative X scale and swaps no sides. The
// first active one is used. Its registered name is "AudioListener".
type Listener struct {
	// Volume multiplies every gain. The registered default is 1.
	Volume float32
	// MaxVoices keeps only that many of the loudest. Zero keeps all.
	MaxVoices int32
}

// Register names Source and Listener in w, with the components of transform
// and life, and sets their defaults. It can be repeated.
func Register(w *registry.World) error {
	return errors.Join(
		transform.Register(w),
		life.Register(w),
		stock.Register(w, "AudioSource", Source{Volume: 1, Playing: true, MinDistance: 1, MaxDistance: 100}),
		stock.Register(w, "AudioListener", Listener{Volume: 1}),
		registerSavedShots(w),
	)
}

// Install registers the components and adds "audio.mix" to the Audio phase at
// priority 100, so a game's system of default priority starts sounds first.
//
// The list of voices is completed at the end of each Update, paused or not.
func Install(s *system.Scheduler) error {
	if err := Register(s.World()); err != nil {
		return err
	}
	m := &mixer{scheduler: s}
	if err := s.Add(system.Spec{Name: "audio.mix", Phase: system.Audio, Priority: 100, Run: m.run}); err != nil {
		return err
	}
	s.AfterUpdate(m.endFrame)
	return nil
}
