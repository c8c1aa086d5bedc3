package render

import (
	"errors"
	"math"
	"reflect"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/smooth"
	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// Register names Camera, Light, MeshRenderer, SpriteBatch, CustomDraw, Interpolated,
// YSort, DrawGroup and Parallax in w, with the components of transform, life and tile,
// and sets their defaults. It can be repeated.
func Register(w *registry.World) error {
	return errors.Join(
		tile.Register(w),
		stock.Register(w, "Camera", defaultCamera),
		stock.Register(w, "Light", Light{Type: Point, Color: mgl32.Vec3{1, 1, 1}, Intensity: 1, Range: 10, SpotAngle: 45, SpotInnerAngle: 30}),
		stock.Register(w, "MeshRenderer", MeshRenderer{CastShadows: true, ReceiveShadows: true, Visible: true, Color: white}),
		stock.Register(w, "SpriteBatch", SpriteBatch{Visible: true}),
		stock.Register(w, "CustomDraw", CustomDraw{Visible: true}),
		stock.Register(w, "Interpolated", Interpolated{}),
		stock.RegisterYielding(w, "YSort", YSort{}),
		stock.RegisterYielding(w, "DrawGroup", DrawGroup{}),
		stock.RegisterYielding(w, "Parallax", Parallax{Factor: mgl32.Vec2{1, 1}}, reflect.TypeFor[transform.Transform]()),
	)
}

// Install registers the components and adds two systems. "render.draw" calls
// r.Draw in the Render phase with the Frame's Alpha, and culls a large scene on the
// Frame's Workers; a nil r draws nothing.
// "render.record" fills in [Interpolated] at the very start of each fixed step.
func Install(s *system.Scheduler, r *Renderer) error {
	if err := Register(s.World()); err != nil {
		return err
	}
	smooth.SetStore(s.World(), stateStore{s.World()})
	draw := func(f *system.Frame) error {
		if r == nil {
			return nil
		}
		return r.drawFrame(f.World, f.Alpha, f.Workers)
	}
	return errors.Join(
		s.Add(system.Spec{Name: "render.record", Phase: firstFixedPhase(s), Priority: math.MinInt, Run: new(recordSystem).run}),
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
