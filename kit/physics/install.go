package physics

import (
	"errors"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// Register names RigidBody and Collider in w, with the components of transform
// and life, and sets their defaults. It also names the resources "Gravity" and
// "TriggerVisits", so that saves hold them. It can be repeated.
func Register(w *registry.World) error {
	return errors.Join(
		transform.Register(w),
		life.Register(w),
		stock.Register(w, "RigidBody", RigidBody{
			Type: Dynamic, Mass: 1, Friction: 0.5, Restitution: 0.1, LinearDamping: 0.1, GravityFactor: 1,
		}),
		stock.Register(w, "Collider", Collider{HalfExtents: mgl32.Vec3{0.5, 0.5, 0.5}, Radius: 0.5, Height: 1}),
		registry.RegisterResource[Gravity](w, "Gravity"),
		registry.RegisterResource[triggerVisits](w, "TriggerVisits"),
	)
}

// Install registers the components and adds "physics.step" to the Physics
// phase at priority -100, so a game's system of default priority there sees
// the new positions and events. A frame of no length moves and sends nothing.
func Install(s *system.Scheduler) error {
	if err := Register(s.World()); err != nil {
		return err
	}
	st := &stepper{contactEvents: stock.Events[Contact](s), zones: zones{events: stock.Events[Trigger](s)}}
	return s.Add(system.Spec{Name: "physics.step", Phase: system.Physics, Priority: -100, Run: st.run})
}
