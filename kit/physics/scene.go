package physics

import (
	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/inplace"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics/internal/solids"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

// A scene is a World's active bodies, colliders and tile layers in world space. It
// multiplies its own matrices, since a Propagate would look at every entity.
type scene struct {
	moving
	before  moving  // A stepper keeps the last step's here.
	carried []int32 // These bodies have a carrier, and come after it.
	scenery scenery
	grids   []solids.Grid
	// solidsOnly allows zones, and bodies with no solid of their own, to be left out.
	solidsOnly bool

	world    *core.World
	inactive life.InactiveSet
	bodyAt   container.Paged[int32] // It is by slot, and right only if the body agrees.
	frames   frames
	nested   []row // These bodies wait until all that may carry them are known.
}

// moving is the part of a scene that is collected afresh each time. The first body
// and the first solid stand for none.
type moving struct {
	bodies []body
	solids []solids.Solid
	arena  solids.Arena
}

// A body is an entity with a RigidBody that moves, or that a moving one carries.
type body struct {
	entity    registry.Entity
	rigid     *RigidBody
	local     *transform.Transform // It is nil if the body is only carried.
	character *Character
	at        vec.V
	slot      uint32
	parent    int32 // This is the frame of its parent.
	carrier   int32 // This is the nearest body among its ancestors.
	solid     int32 // This is the first of its solids.
	was       int32 // This is the same entity's body in the collect before.
}

// A row is an entity with those of its components that place a collider.
type row struct {
	entity   registry.Entity
	slot     uint32
	local    *transform.Transform
	rigid    *RigidBody
	collider *Collider
}

var (
	transformKey = core.KeyFor[transform.Transform]()
	rigidKey     = core.KeyFor[RigidBody]()

	bodyTerms = []core.Term{
		term[RigidBody](core.Column), term[transform.Transform](core.Column), term[Collider](core.Optional),
		term[Character](core.Optional), term[Immovable](core.Without),
	}
	colliderTerms  = colliderQuery(core.Without)
	immovableTerms = colliderQuery(core.With)
	layerTerms     = []core.Term{term[tile.Layer](core.Column), term[transform.Transform](core.Optional)}
)

func term[T any](op core.Op) core.Term { return core.Term{Op: op, Ref: uintptr(core.KeyFor[T]())} }

func colliderQuery(immovable core.Op) []core.Term {
	return []core.Term{
		term[Collider](core.Column), term[transform.Transform](core.Optional), term[RigidBody](core.Optional), term[Immovable](immovable),
	}
}

// value returns the i'th value of a run's column, or nil if that is absent.
func value[T any](run *core.Run, column, i int) *T {
	if run.Base[column] == nil {
		return nil
	}
	return core.As[T](core.Advance(run.Base[column], uintptr(i)*run.Stride[column]))
}

// collect reads w. With settle, searches of the scenery find things in an order that
// does not depend on earlier calls.
func (s *scene) collect(w *registry.World, settle bool) {
	if s.world != (*core.World)(w) {
		*s = scene{world: (*core.World)(w), solidsOnly: s.solidsOnly}
	}
	s.inactive.Collect(w)
	s.bodies, s.solids = append(s.bodies[:0], body{}), append(s.solids[:0], solids.Solid{})
	s.arena.Reset()
	s.carried = s.carried[:0]
	s.frames.reset(s.world)
	s.collectBodies()

	everything := s.scenery.begin(s)
	if s.collectColliders(colliderTerms, false); everything {
		s.collectColliders(immovableTerms, true)
	}
	s.scenery.end(everything, settle)
	s.collectGrids()
}

func (s *scene) collectBodies() {
	var c core.Cursor
	for c.Open(s.world.Select(bodyTerms, nil)); c.Next(); {
		for from := 0; from < c.N; from += batch {
			s.collectBatch(&c.Run, from, min(from+batch, c.N))
		}
	}
	for i := range s.nested {
		if r := &s.nested[i]; r.collider != nil {
			s.addSolid(r, s.frameOf(r.slot))
		} else {
			s.frameOf(r.slot)
		}
	}
	s.nested = container.Emptied(s.nested)
}

// batch is how many entities are looked up by slot before any is used, so that the
// cache misses overlap.
const batch = 32

func (s *scene) collectBatch(run *core.Run, from, to int) {
	var found [batch]struct {
		id           core.ID
		slot, parent uint32
		was          int32
		row          int
	}
	n := 0
	for i := from; i < to; i++ {
		if c := value[Collider](run, 2, i); s.solidsOnly && (c == nil || c.IsTrigger) {
			continue
		}
		e := &found[n]
		n++
		e.row, e.id, e.slot = i, run.ID(i), s.slotOf(run, i)
		e.parent, e.was = s.world.ParentSlot(e.slot), s.bodyAt.Get(e.slot)
	}
	var r row
	var f frame
	for k := range found[:n] {
		e, i := &found[k], found[k].row
		if r.entity, r.slot, r.rigid = registry.Entity(e.id), e.slot, value[RigidBody](run, 0, i); !r.rigid.moves() || s.inactive.Has(r.entity) {
			continue
		}
		r.local, r.collider = value[transform.Transform](run, 1, i), value[Collider](run, 2, i)
		f.body = s.addBody(&r, e.was)
		b := &s.bodies[f.body]
		if b.character = value[Character](run, 3, i); e.parent != 0 {
			s.nested = append(s.nested, r)
			continue
		}
		if b.at = vec.Of(r.local.Position); r.collider != nil {
			f.surface, f.finite = surfaceOf(&r), f.matrix.Root((*affine.Local)(r.local))
			s.addSolid(&r, &f)
		}
	}
}

// slotOf returns the slot of a run's i'th entity. Inside a loop that has changed the
// World, a key may stand for something else.
func (s *scene) slotOf(run *core.Run, i int) uint32 {
	if key := run.Slots()[i]; int32(key) >= 0 && run.InTable() {
		return key
	}
	return s.world.Slot(run.ID(i))
}

// addBody makes a body of r. The one that bodyAt has for its slot is was.
func (s *scene) addBody(r *row, was int32) int32 {
	id, b := int32(len(s.bodies)), inplace.Append(&s.bodies)
	b.entity, b.rigid, b.local, b.slot = r.entity, r.rigid, r.local, r.slot
	if int(was) < len(s.before.bodies) && s.before.bodies[was].entity == r.entity {
		b.was = was
	}
	*s.bodyAt.At(r.slot) = id
	return id
}

// bodyIn returns the body of the entity in a slot, or 0.
func (s *scene) bodyIn(slot uint32) int32 {
	if id := s.bodyAt.Get(slot); int(id) < len(s.bodies) && s.bodies[id].slot == slot {
		return id
	}
	return 0
}

func (s *scene) bodyOf(e registry.Entity) int32 { return s.bodyIn(s.world.Slot(core.ID(e))) }

// carries reports whether the body a is above b in the hierarchy.
func (s *scene) carries(a, b int32) bool {
	for b = s.bodies[b].carrier; b != 0 && b != a; {
		b = s.bodies[b].carrier
	}
	return b != 0
}

// addSolid gives the collider of r to the body of its frame.
func (s *scene) addSolid(r *row, f *frame) {
	b, solid := &s.bodies[f.body], inplace.Append(&s.solids)
	f.describe(&solid.Traits, r.entity)
	solid.Body, solid.Next = f.body, b.solid
	if last := len(s.solids) - 1; f.finite && r.collider.place(solid, &f.matrix, &s.arena) {
		b.solid = int32(last)
	} else {
		s.solids = s.solids[:last]
	}
}

// collectColliders takes the colliders that are not on a moving body's own entity.
func (s *scene) collectColliders(terms []core.Term, immovable bool) {
	var c core.Cursor
	for c.Open(s.world.Select(terms, nil)); c.Next(); {
		for i := range c.N {
			local, rigid := value[transform.Transform](&c.Run, 1, i), value[RigidBody](&c.Run, 2, i)
			if rigid.moves() && local != nil && !immovable {
				continue
			}
			r := row{registry.Entity(c.ID(i)), s.slotOf(&c.Run, i), local, rigid, value[Collider](&c.Run, 0, i)}
			if s.inactive.Has(r.entity) {
				continue
			}
			if parent := s.frameOf(s.world.ParentSlot(r.slot)); parent.body == 0 {
				s.scenery.note(&r, parent, immovable)
			} else {
				s.addSolid(&r, s.frameOf(r.slot))
				s.scenery.promise.broken = s.scenery.promise.broken || immovable
			}
		}
	}
}

func (s *scene) collectGrids() {
	s.grids = container.Emptied(s.grids)
	var c core.Cursor
	for c.Open(s.world.Select(layerTerms, nil)); c.Next(); {
		for i := range c.N {
			e, layer := registry.Entity(c.ID(i)), value[tile.Layer](&c.Run, 0, i)
			if s.inactive.Has(e) {
				continue
			}
			f := s.frameOf(s.slotOf(&c.Run, i))
			g := solids.Grid{Body: f.body}
			f.describe(&g.Traits, e)
			if g.Layer, g.Mask, g.Tile = max(layer.Layer, 1), layersIn(layer.Mask), true; f.finite && g.Place(layer, &f.matrix) {
				s.grids = append(s.grids, g)
			}
		}
	}
}
