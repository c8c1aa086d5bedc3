package physics

import (
	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// skin is how far apart two solids may be and still reach the solver, in case
// one is pushed into the other, as in a stack that falls as a whole.
const skin = 0.02

// A stepper holds the scratch memory of "physics.step". Nothing in it carries
// over from one step to the next, so saves and snapshots need none of it.
//
//	gather ─► fly freely ─► find pairs ─► solve ─► write back ─► send events
type stepper struct {
	solver
	index    index
	zones    zones
	links    []link // the first is the scenery's
	inactive life.InactiveSet
	owners   map[registry.Entity]int32 // the link that carries an entity; filled on demand
	path     []registry.Entity

	contactEvents *system.Events[Contact]
}

// A link joins an entity's RigidBody to the solver.
type link struct {
	body   body  // after free flight
	slot   int32 // its copy in solver.bodies once it has a contact, else 0
	entity registry.Entity
	rigid  *RigidBody
	local  *transform.Transform // nil if the body cannot move
	flown  vec.V                // the move before contacts
}

func (s *stepper) run(f *system.Frame) error {
	if !(f.Dt > 0) {
		return nil
	}
	w := f.World
	poses := transform.Propagated(w)
	s.inactive.Collect(w)
	s.begin(gravityOf(w), f.Dt)
	s.index.clear()
	s.gatherBodies(w, poses)
	s.gatherBareColliders(w, poses)
	s.index.build()
	s.index.pairs(s.meet)
	s.solve()
	s.writeBack(poses)
	contacts, triggers := stock.NewSender(w, s.contactEvents), stock.NewSender(w, s.zones.events)
	s.sendContacts(contacts)
	s.zones.report(w, s.index.solids, s.pushed, triggers)
	clear(s.links) // lets go of the World's memory
	return nil
}

func gravityOf(w *registry.World) vec.V {
	if g := registry.Resource[Gravity](w); g != nil {
		if v := (vec.V{X: g[0], Y: g[1], Z: g[2]}); v.Usable() {
			return v
		}
	}
	return vec.V{Y: -9.81}
}

func (s *stepper) gatherBodies(w *registry.World, poses transform.Poses) {
	s.links = append(s.links[:0], link{}) // scenery
	var air flight
	rows := view.Of3[RigidBody, transform.Transform, Collider](w,
		view.Optional[transform.Transform](), view.Optional[Collider]())
	for e, row := range rows.All() {
		rigid, local, collider := row.Get()
		if s.inactive.Has(e) {
			continue
		}
		s.links = append(s.links, link{body: restingBody(rigid), entity: e, rigid: rigid})
		l := &s.links[len(s.links)-1]
		if local != nil && (rigid.Type == Dynamic || rigid.Type == Kinematic) {
			l.local, l.flown = local, air.fly(&l.body, rigid, s.gravity, s.dt)
		}
		if collider != nil {
			s.addSolid(e, collider, int32(len(s.links)-1), poses)
		}
	}
}

func (s *stepper) gatherBareColliders(w *registry.World, poses transform.Poses) {
	clear(s.owners)
	for e, c := range view.Of[Collider](w, view.Without[RigidBody]()).All() {
		if !s.inactive.Has(e) {
			s.addSolid(e, c, s.ownerOf(w, w.Parent(e)), poses)
		}
	}
}

// ownerOf returns the link of e or of its nearest ancestor with a body. It
// remembers the entities it passes, so a deep chain is walked once.
func (s *stepper) ownerOf(w *registry.World, e registry.Entity) int32 {
	if e.IsZero() {
		return scenery
	}
	if len(s.owners) == 0 {
		if s.owners == nil {
			s.owners = map[registry.Entity]int32{}
		}
		for i := range s.links { // scenery's is the zero entity, where every walk ends
			s.owners[s.links[i].entity] = int32(i)
		}
	}
	s.path = s.path[:0]
	owner, known := s.owners[e]
	for !known {
		s.path = append(s.path, e)
		e = w.Parent(e)
		owner, known = s.owners[e]
	}
	for _, passed := range s.path {
		s.owners[passed] = owner
	}
	return owner
}

func (s *stepper) addSolid(e registry.Entity, c *Collider, owner int32, poses transform.Poses) {
	found := solid{entity: e, owner: owner, trigger: c.IsTrigger}
	if m, ok := poses.Matrix(e); !ok || !c.place(&found.Shape, &m) {
		return
	}
	if found.Center = found.Center.Add(s.links[owner].flown); found.Center.Usable() {
		s.index.add(&found, c.filter(c.IsTrigger || s.links[owner].body.invMass > 0), skin/2)
	}
}

// meet is the narrow phase for one pair from the broad one.
func (s *stepper) meet(i, j int32) {
	a, b := &s.index.solids[i], &s.index.solids[j]
	switch {
	case a.owner == b.owner && a.owner != scenery, a.trigger && b.trigger:
	case a.trigger:
		s.zones.near = append(s.zones.near, [2]int32{i, j})
	case b.trigger:
		s.zones.near = append(s.zones.near, [2]int32{j, i})
	default:
		wide := a.Grown(skin)
		if o, ok := collide.Touch(&wide, &b.Shape); ok {
			s.contacts = append(s.contacts, contact{a: s.enrol(a.owner), b: s.enrol(b.owner), normal: o.Normal, depth: o.Depth - skin})
			s.meetings = append(s.meetings, meeting{i, j, o.Point.Sub(o.Normal.Scale(skin / 2))})
		}
	}
}

// enrol gives the solver an owner's body, if it lacks it, and returns its
// index there. The solver so holds only what touches, in the order it is met.
func (s *stepper) enrol(owner int32) int32 {
	l := &s.links[owner]
	if l.slot == 0 && owner != scenery {
		l.slot = int32(len(s.bodies))
		s.bodies = append(s.bodies, l.body)
	}
	return l.slot
}

func (s *stepper) writeBack(poses transform.Poses) {
	for i := range s.links {
		l := &s.links[i]
		if l.local == nil {
			continue
		}
		b := &l.body
		if l.slot != 0 {
			b = &s.bodies[l.slot]
		}
		if !b.velocity.Usable() {
			b.velocity = vec.V{}
		}
		l.rigid.Velocity = b.velocity.Vec3()
		if offset, ok := poses.LocalOffset(l.entity, l.flown.Add(b.pushed).Vec3()); ok {
			if to := vec.Of(l.local.Position).Add(vec.Of(offset)); to.Usable() {
				l.local.Position = to.Vec3()
			}
		}
	}
}

func (s *stepper) pushed(x *solid) vec.V { return s.bodies[s.links[x.owner].slot].pushed }

func (s *stepper) sendContacts(events stock.Sender[Contact]) {
	for i := range s.contacts {
		if c, m := &s.contacts[i], &s.meetings[i]; c.touching {
			event := Contact{
				A: s.index.solids[m.a].entity, B: s.index.solids[m.b].entity,
				Point: m.point.Vec3(), Normal: c.normal.Vec3(), Impulse: c.impulse,
			}
			events.Send(event, event.A, event.B)
		}
	}
}
