package game

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

func wrap(f *system.Frame) error {
	for _, row := range view.Of3[Wrap, transform.Transform, render.Interpolated](f.World, view.Optional[render.Interpolated]()).All() {
		wrap, t, smooth := row.Get()
		for axis, half := range [2]float32{Width / 2, Height / 2} {
			edge, at := half+wrap.Margin, t.Position[axis]
			if at = mgl32.Clamp(at, -edge, edge); at == t.Position[axis] {
				continue
			}
			t.Position[axis] = -at
			if smooth != nil {
				*smooth = render.Interpolated{} // or it would be drawn crossing the field
			}
		}
	}
	return nil
}

func spin(f *system.Frame) error {
	for _, row := range view.Of2[Spin, transform.Transform](f.World).All() {
		if s, t := row.Get(); s.Axis.Len() > 0 {
			turn := mgl32.QuatRotate(mgl32.DegToRad(s.Speed*f.Dt), s.Axis.Normalize())
			t.Rotation = turn.Mul(t.Rotation).Normalize()
		}
	}
	return nil
}

func fade(f *system.Frame) error {
	for _, row := range view.Of4[Fade, life.Lifetime, transform.Transform, render.MeshRenderer](f.World).All() {
		fade, lifetime, t, look := row.Get()
		if lifetime.Remaining < fade.Over {
			look.Color[3] = min(look.Color[3], float32(lifetime.Remaining)/float32(fade.Over))
		}
		t.Scale = t.Scale.Add(mgl32.Vec3{1, 1, 1}.Mul(fade.Growth * f.Dt))
	}
	return nil
}
