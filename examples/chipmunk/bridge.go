package main

import (
	"errors"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/jakecoffman/cp/v2"

	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// A Box is a body in the XY plane, on a root entity that has a Transform already.
// One with no Mass stays where it is.
type Box struct {
	Size     cp.Vector
	Mass     float64
	Velocity cp.Vector
	Spin     float64 // in radians a second, anticlockwise
}

// A Hinge is a relation that pins a point of one Box to a point of another. Each
// point is measured from its own box's centre.
type Hinge struct{ OnSource, OnTarget cp.Vector }

// A bridge keeps a Chipmunk space in step with a World. The World has the lasting
// state, and the space can be made again from it.
type bridge struct {
	world  *registry.World
	hinges *registry.Relation[Hinge]
	space  *cp.Space
	shapes map[registry.Entity]*cp.Shape
	joints map[[2]registry.Entity]*cp.Constraint
}

func install(s *system.Scheduler) (*bridge, error) {
	w := s.World()
	boxes, err := registry.Register[Box](w, "Box")
	hinges, hingeErr := registry.RegisterRelation[Hinge](w, "Hinge")
	if err = errors.Join(err, hingeErr, transform.Register(w)); err != nil {
		return nil, err
	}
	b := &bridge{world: w, hinges: hinges}
	b.rebuild()
	boxes.OnAdd(b.addBox)
	boxes.OnRemove(b.removeBox)
	b.hinges.OnLink(b.addHinge)
	b.hinges.OnUnlink(func(source, target registry.Entity, _ *Hinge) { b.removeHinge(source, target) })
	return b, s.Add(system.Spec{Name: "chipmunk.step", Phase: system.Physics, Run: b.step})
}

func (b *bridge) addBox(e registry.Entity, box *Box) {
	body := cp.NewStaticBody()
	if box.Mass > 0 {
		body = cp.NewBody(box.Mass, cp.MomentForBox(box.Mass, box.Size.X, box.Size.Y))
		body.SetVelocityVector(box.Velocity)
		body.SetAngularVelocity(box.Spin)
	}
	at, turn := transform.WorldPosition(b.world, e), transform.WorldRotation(b.world, e)
	body.SetPosition(cp.Vector{X: float64(at.X()), Y: float64(at.Y())})
	body.SetAngle(2 * math.Atan2(float64(turn.Z()), float64(turn.W)))
	b.shapes[e] = b.space.AddShape(cp.NewBox(b.space.AddBody(body), box.Size.X, box.Size.Y, 0))
	b.shapes[e].SetFriction(0.7)
}

func (b *bridge) removeBox(e registry.Entity, _ *Box) {
	if shape := b.shapes[e]; shape != nil {
		body := shape.Body()
		body.EachConstraint(b.space.RemoveConstraint)
		b.space.RemoveShape(shape)
		b.space.RemoveBody(body)
		delete(b.shapes, e)
	}
}

func (b *bridge) addHinge(source, target registry.Entity, h *Hinge) {
	if from, to := b.shapes[source], b.shapes[target]; from != nil && to != nil {
		joint := cp.NewPivotJoint2(from.Body(), to.Body(), h.OnSource, h.OnTarget)
		joint.SetCollideBodies(false)
		b.joints[[2]registry.Entity{source, target}] = b.space.AddConstraint(joint)
	}
}

func (b *bridge) removeHinge(source, target registry.Entity) {
	ends := [2]registry.Entity{source, target}
	if joint := b.joints[ends]; joint != nil && b.space.ContainsConstraint(joint) {
		b.space.RemoveConstraint(joint)
	}
	delete(b.joints, ends)
}

func (b *bridge) step(f *system.Frame) error {
	b.space.Step(f.Delta.Seconds())
	for e, row := range view.Of2[Box, transform.Transform](f.World).All() {
		box, t := row.Get()
		body := b.shapes[e].Body()
		box.Velocity, box.Spin = body.Velocity(), body.AngularVelocity()
		t.Position[0], t.Position[1] = float32(body.Position().X), float32(body.Position().Y)
		t.Rotation = mgl32.QuatRotate(float32(body.Angle()), mgl32.Vec3{0, 0, 1})
	}
	return nil
}

// rebuild makes the space afresh from the World. Call it after a Restore, which runs
// no hooks.
func (b *bridge) rebuild() {
	b.space = cp.NewSpace()
	b.space.SetGravity(cp.Vector{Y: -9.81})
	b.shapes, b.joints = map[registry.Entity]*cp.Shape{}, map[[2]registry.Entity]*cp.Constraint{}
	boxes := view.Of[Box](b.world, view.IncludeDisabled())
	for e, box := range boxes.All() {
		b.addBox(e, box)
	}
	for e := range boxes.Entities() {
		for target, h := range b.hinges.Targets(e) {
			b.addHinge(e, target, h)
		}
	}
}
