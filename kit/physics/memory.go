package physics

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/solids"
	"github.com/muster/muster/kit/physics/internal/solve"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

// memory is the resource with what a step needs to know of the one before. Its field
// names, and those of the types in it, are part of saves.
type memory struct {
	Dt float32
	// Loads are the first guess for the next step, without which a pile would not settle.
	Loads  []load
	Poses  []pose
	Riders []rider
}

// A load is the answer that the solver found for one contact.
type load struct {
	Body           registry.Entity // The normal points at this one.
	Other          registry.Entity // It is zero for what contacts do not move.
	Normal         vec.V
	Move, Velocity solve.Load
}

// A pose is where a step left a body that contacts do not move.
type pose struct {
	Body   registry.Entity
	Matrix affine.Matrix
}

// A rider is a body that stands on a Kinematic one, directly or on top of others.
type rider struct {
	Body, Platform registry.Entity
	At             mgl32.Vec3
}

// merge adds what a save remembers. A later entry about the same body does no harm.
func (m *memory) merge(loaded *memory) {
	m.Loads, m.Riders = append(m.Loads, loaded.Loads...), append(m.Riders, loaded.Riders...)
	m.Dt, m.Poses = cmp.Or(m.Dt, loaded.Dt), slices.Concat(loaded.Poses, m.Poses)
}

// followRiders keeps riders on their platforms where they are now, after a correction.
func (m *memory) followRiders(w *registry.World) {
	for i := range m.Riders {
		m.Riders[i].At = transform.WorldPosition(w, m.Riders[i].Body)
	}
}

// recall finds the remembered loads of each body.
type recall struct {
	loads []load
	first []int32 // It is by body, and 1 more than a place in loads.
	next  []int32 // It is beside loads.
	// intact means that the loads are the last step's own output, for the same weather.
	intact bool
	scale  float32 // This step is this many times as long as the last.
}

func (r *recall) index(s *stepper, m *memory) {
	if r.loads = nil; m == nil || s.islands.awake == 0 || !(m.Dt > s.dt/8 && m.Dt < s.dt*8) {
		return
	}
	r.loads, r.scale = m.Loads, s.dt/m.Dt
	r.first, r.next = affine.Resize(r.first, len(s.bodies)), affine.Resize(r.next, len(m.Loads))
	clear(r.first)
	for i := range m.Loads {
		id := s.bodyOf(m.Loads[i].Body)
		r.next[i], r.first[id] = r.first[id], int32(i)+1
	}
}

// find returns the loads on a body from another in about the direction of normal.
func (r *recall) find(id int32, other registry.Entity, normal vec.V) (move, velocity solve.Load, ok bool) {
	if len(r.loads) == 0 {
		return move, velocity, false
	}
	for i := r.first[id]; i != 0; i = r.next[i-1] {
		if l := &r.loads[i-1]; l.Other == other && l.Normal.Dot(normal) > parallel {
			return l.Move.Scale(r.scale * r.scale), l.Velocity.Scale(r.scale), true
		}
	}
	return move, velocity, false
}

// An output is what solving some islands gives, apart from their motions.
type output struct {
	contacts []Contact
	loads    []load
	riders   []rider
}

func (o *output) reset() { o.contacts, o.loads, o.riders = o.contacts[:0], o.loads[:0], o.riders[:0] }

// results is the output of a whole step, in the order of the islands.
type results struct {
	output
	before output
	poses  []pose
}

// gather joins the lanes' output, and repeats that of each sleeping island.
func (r *results) gather(s *stepper) {
	r.output, r.before = r.before, r.output
	r.reset()
	for i := range s.islands.list {
		is, from := &s.islands.list[i], &r.before
		if is.lane != nil {
			from = &is.lane.output
		}
		r.contacts, is.contacts = appendSpan(r.contacts, from.contacts, is.contacts)
		r.loads, is.loads = appendSpan(r.loads, from.loads, is.loads)
		r.riders, is.riders = appendSpan(r.riders, from.riders, is.riders)
	}
}

// A span is a part of a slice.
type span struct{ from, to int32 }

func appendSpan[T any](to, from []T, part span) ([]T, span) {
	start := int32(len(to))
	for i := part.from; i < part.to; i++ { // Most parts are too short to be worth a call.
		to = append(to, from[i])
	}
	return to, span{start, int32(len(to))}
}

// remember writes the memory for the next step, once the bodies have moved.
func (r *results) remember(s *stepper, w *registry.World) {
	r.poses = r.poses[:0]
	for id := int32(1); int(id) < len(s.bodies); id++ {
		if b, m := &s.bodies[id], &s.motions[id]; !m.dynamic && (m.size > 0 || (b.solid != 0 || len(s.grids) > 0) && s.length(id) > 0) {
			p := pose{b.entity, s.matrixOf(b)}
			for axis, carry := range m.carry.Vec3() {
				p.Matrix[axis][3] += carry
			}
			r.poses = append(r.poses, p)
		}
	}
	// A loaded game may store its bodies in another order, and must have the same hash.
	slices.SortFunc(r.poses, func(a, b pose) int { return solids.CompareEntities(a.Body, b.Body) })
	if len(r.loads)+len(r.poses) == 0 && registry.Resource[memory](w) == nil {
		return
	}
	m := stock.Resource[memory](w)
	m.Dt, m.Loads, m.Poses, m.Riders = s.dt, append(m.Loads[:0], r.loads...), append(m.Poses[:0], r.poses...), append(m.Riders[:0], r.riders...)
}
