package render

import (
	"errors"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// Register names Camera, Light, MeshRenderer, SpriteBatch, CustomDraw and
// Interpolated in w, with the components of transform and life, and sets their
// defaults. It can be repeated.
func Register(w *registry.World) error {
	return errors.Join(
		transform.Register(w),
		life.Register(w),
		stock.Register(w, "Camera", defaultCamera),
		stock.Register(w, "Light", Light{Type: Point, Color: mgl32.Vec3{1, 1, 1}, Intensity: 1, Range: 10, SpotAngle: 45, SpotInnerAngle: 30}),
		stock.Register(w, "MeshRenderer", MeshRenderer{CastShadows: true, ReceiveShadows: true, Visible: true, Color: white}),
		stock.Register(w, "SpriteBatch", SpriteBatch{Visible: true}),
		stock.Register(w, "CustomDraw", CustomDraw{Visible: true}),
		stock.Register(w, "Interpolated", Interpolated{}),
	)
}

// Install registers the components and adds two systems. "render.draw" calls
// r.Draw in the Render phase with the Frame's Alpha; a nil r draws nothing.
// "render.record" fills in [Interpolated] at the very start of each fixed step.
func Install(s *system.Scheduler, r *Renderer) error {
	if err := Register(s.World()); err != nil {
		return err
	}
	draw := func(f *system.Frame) error {
		if r == nil {
			return nil
		}
		return r.Draw(f.World, f.Alpha)
	}
	return errors.Join(
		s.Add(system.Spec{Name: "render.record", Phase: firstFixedPhase(s), Priority: math.MinInt, Run: record}),
		s.Add(system.Spec{Name: "render.draw", Phase: system.Render, Run: draw}),
	)
}

// firstFixedPhase returns the phase that a step begins with, if there is one.
func firstFixedPhase(s *system.Scheduler) system.Phase {
	for p := system.PrePhysics; p <= system.PostRender; p++ {
		if s.IsFixed(p) {
			return p
		}
	}
	if s.IsFixed(system.Unphased) {
		return system.Unphased
	}
	return system.PrePhysics
}
