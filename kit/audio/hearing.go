package audio

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/locate"
	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A hearing works out how sounds reach the listener, at one moment of a World.
type hearing struct {
	world    *registry.World
	inactive life.InactiveSet
	finder   locate.Finder
	ear      ear
}

// An ear is the Listener in world space.
type ear struct {
	Listener
	present   bool
	at, right vec.V
}

// begin looks at w afresh, and finds the listener.
func (h *hearing) begin(w *registry.World) {
	h.refresh(w)
	h.ear = ear{Listener: Listener{Volume: 1}}
	for e, l := range view.Of[Listener](w).All() {
		var m affine.Matrix
		if h.finder.Matrix(e, &m) && vec.Of(m.Position()).Usable() && !h.inactive.Has(e) {
			rotation, _ := m.Decompose()
			h.ear = ear{*l, true, vec.Of(m.Position()), vec.Of(rotation.Rotate(mgl32.Vec3{1, 0, 0}))}
			return
		}
	}
}

// refresh is begin, except that the listener stays where it was found.
func (h *hearing) refresh(w *registry.World) {
	h.world = w
	h.finder.Reset(w)
	h.inactive.Collect(w)
}

func (h *hearing) position(e registry.Entity) (vec.V, bool) {
	var m affine.Matrix
	ok := h.finder.Matrix(e, &m)
	return vec.Of(m.Position()), ok
}

// appendSources appends the voices of the playing sources that pass a test.
func (h *hearing) appendSources(voices []Voice, test func(*Source) bool) []Voice {
	for e, s := range view.Of[Source](h.world).All() {
		if s.Playing && !h.inactive.Has(e) && test(s) {
			voices = h.appendSource(voices, e, s)
		}
	}
	return voices
}

// appendSource appends the voice of e's Source, if it can be heard.
func (h *hearing) appendSource(voices []Voice, e registry.Entity, s *Source) []Voice {
	var at vec.V
	if !s.Ambient {
		var ok bool
		if at, ok = h.position(e); !ok {
			return voices
		}
	}
	return h.appendVoice(voices, Voice{Entity: e}, s, at)
}

// appendShots appends the voices of the one-shot sounds. The newest come first,
// and so win over equally loud ones when the listener has few voices.
func (h *hearing) appendShots(voices []Voice, m *mix) []Voice {
	for _, s := range slices.Backward(m.Real.Playing) {
		voices = h.appendVoice(voices, Voice{OneShot: s.ID}, &s.Source, vec.Of(s.Position))
	}
	if !m.Frozen {
		for _, s := range slices.Backward(m.Game.Playing) {
			voices = h.appendVoice(voices, Voice{OneShot: s.ID}, &s.Source, vec.Of(s.Position))
		}
	}
	return voices
}

// appendVoice fills in v for a sound at a place, and appends it if it can be heard.
func (h *hearing) appendVoice(voices []Voice, v Voice, s *Source, at vec.V) []Voice {
	v.Gain = vec.Size(s.Volume) * vec.Size(h.ear.Volume)
	if !s.Ambient {
		if !h.ear.present || !at.Usable() {
			return voices
		}
		dir, dist := at.Sub(h.ear.at).Unit()
		v.Gain *= s.falloff(dist)
		v.Pan = scalar.Clamp(dir.Dot(h.ear.right), -1, 1)
	}
	if !(v.Gain > 0) {
		return voices
	}
	v.ClipPath, v.Time, v.RealTime = s.ClipPath, max(s.Time, 0), s.RealTime
	return append(voices, v)
}

func (s *Source) falloff(dist float32) float32 {
	near, far := vec.Size(s.MinDistance), vec.Size(s.MaxDistance)
	switch {
	case far > 0 && dist >= far:
		return 0
	case dist <= near:
		return 1
	}
	gain := float32(1)
	if near > 0 {
		gain = near / dist
	}
	if far > 0 {
		gain *= (far - dist) / (far - near)
	}
	return gain
}
