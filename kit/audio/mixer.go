package audio

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// A mixer holds the scratch memory of the system.
type mixer struct {
	inactive life.InactiveSet
}

// An ear is the Listener in world space.
type ear struct {
	Listener
	present   bool
	at, right vec.V
}

func (m *mixer) run(f *system.Frame) error {
	w := f.World
	out, sources := stock.Resource[mix](w), view.Of[Source](w)
	out.Voices = out.Voices[:0]
	if sources.Count() == 0 {
		return nil
	}
	m.inactive.Collect(w)
	poses := transform.Propagated(w)
	ear := m.findEar(w, poses)
	for e, s := range sources.All() {
		if !s.Playing || m.inactive.Has(e) {
			continue
		}
		v := Voice{Entity: e, ClipPath: s.ClipPath, Gain: vec.Size(s.Volume) * vec.Size(ear.Volume), Time: s.advance(f.Delta)}
		if !s.Ambient {
			at, ok := poses.Position(e)
			if !ok || !ear.present || !vec.Of(at).Usable() {
				continue
			}
			dir, dist := vec.Of(at).Sub(ear.at).Unit()
			v.Gain *= s.falloff(dist)
			v.Pan = scalar.Clamp(dir.Dot(ear.right), -1, 1)
		}
		if v.Gain > 0 {
			out.Voices = append(out.Voices, v)
		}
	}
	slices.SortFunc(out.Voices, func(a, b Voice) int { return cmp.Compare(b.Gain, a.Gain) })
	if most := int(ear.MaxVoices); most > 0 && most < len(out.Voices) {
		out.Voices = out.Voices[:most]
	}
	return nil
}

func (m *mixer) findEar(w *registry.World, poses transform.Poses) ear {
	for e, l := range view.Of[Listener](w).All() {
		if world, ok := poses.Matrix(e); ok && vec.Column(&world, 3).Usable() && !m.inactive.Has(e) {
			right, _ := vec.Column(&world, 0).Unit()
			return ear{*l, true, vec.Column(&world, 3), right}
		}
	}
	return ear{Listener: Listener{Volume: 1}}
}

// advance plays s for a frame, and returns where in the clip that began.
func (s *Source) advance(by time.Duration) time.Duration {
	from := max(s.Time, 0)
	s.Time = from + scalar.Clamp(by, 0, math.MaxInt64-from)
	switch {
	case s.Length <= 0 || s.Time < s.Length:
	case s.Loop:
		s.Time %= s.Length
	default:
		s.Playing, s.Time = false, 0
	}
	return from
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
