package physics

import (
	"errors"
	"reflect"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// Register names RigidBody, Collider, Character and Immovable in w, with the
// components of transform, life and tile, and sets their defaults. It also names
// the resources "Gravity", "TriggerVisits" and "PhysicsMemory", so that saves hold
// them. It can be repeated.
func Register(w *registry.World) error {
	err := errors.Join(
		tile.Register(w),
		stock.Register(w, "RigidBody", RigidBody{
			Type: Dynamic, Mass: 1, Friction: 0.5, Restitution: 0.1, LinearDamping: 0.1, GravityFactor: 1,
		}),
		stock.Register(w, "Collider", Collider{HalfExtents: mgl32.Vec3{0.5, 0.5, 0.5}, Radius: 0.5, Height: 1}),
		stock.RegisterYielding(w, "Character", Character{MaxSlope: defaultSlope},
			reflect.TypeFor[transform.Transform](), reflect.TypeFor[RigidBody]()),
		stock.RegisterYielding(w, "Immovable", Immovable{}),
		registry.RegisterResource[Gravity](w, "Gravity"),
		registry.RegisterResource[triggerVisits](w, "TriggerVisits"),
		stock.RegisterYieldingResource[memory](w, "PhysicsMemory"),
	)
	stock.MergeOnLoad(w, (*triggerVisits).merge)
	stock.MergeOnLoad(w, (*memory).merge)
	stock.RewindForReplay[triggerVisits](w, nil)
	stock.RewindForReplay(w, (*memory).followRiders)
	return err
}

// Install registers the components and adds "physics.step" to the Physics
// phase at priority -100, so a game's system of default priority there sees
// the new positions and events. A frame of no length moves and sends nothing.
func Install(s *system.Scheduler) error {
	if err := Register(s.World()); err != nil {
		return err
	}
	st := &stepper{contactEvents: stock.Events[Contact](s), triggerEvents: stock.Events[Trigger](s)}
	return s.Add(system.Spec{Name: "physics.step", Phase: system.Physics, Priority: -100, Run: st.run})
}
