package physics

import (
	"math"
	"slices"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/solids"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

// A frame is what an entity passes on to its collider and its children.
type frame struct {
	matrix affine.Matrix
	surface
	digest uint64 // Frames with equal digests have equal matrices.
	slot   uint32
	body   int32 // This is the moving body that it belongs to.
	finite bool  // The entity's own Transform is usable.
}

// A surface is what a collider takes from its nearest RigidBody.
type surface struct {
	group                 uint32 // This is that entity's slot, or 0 if there is none.
	friction, restitution float32
}

func surfaceOf(r *row) surface {
	return surface{r.slot, vec.Size(r.rigid.Friction), min(vec.Size(r.rigid.Restitution), 1)}
}

func (s *surface) describe(t *solids.Traits, e registry.Entity) {
	t.Entity, t.Group, t.Friction, t.Restitution = e, s.group, s.friction, s.restitution
}

// below returns the frame of a child.
func (f *frame) below(r *row) frame {
	child := frame{matrix: f.matrix, surface: f.surface, slot: r.slot, body: f.body, finite: true}
	if r.local != nil {
		child.finite = child.matrix.Compose(&f.matrix, (*affine.Local)(r.local))
	}
	if r.rigid != nil {
		child.surface = surfaceOf(r)
	}
	return child
}

// frames holds those that one collect has needed, so that a deep chain is walked once.
type frames struct {
	list           []frame                // The first is the world's.
	at             container.Paged[int32] // It is by slot, and right only if the frame agrees.
	locals, rigids *core.Type
	climbed        []uint32
}

func (f *frames) reset(w *core.World) {
	f.list = append(f.list[:0], frame{matrix: affine.Identity, finite: true})
	f.locals, f.rigids = w.Lookup(transformKey), w.Lookup(rigidKey)
}

func (f *frames) find(slot uint32) (int32, bool) {
	id := f.at.Get(slot)
	return id, int(id) < len(f.list) && f.list[id].slot == slot
}

func valueAt[T any](t *core.Type, slot uint32) *T {
	if t == nil {
		return nil
	}
	return core.As[T](t.At(slot))
}

// rowIn returns the entity in a slot, without its collider.
func (s *scene) rowIn(slot uint32) row {
	return row{
		entity: registry.Entity(s.world.IDAt(slot)), slot: slot,
		local: valueAt[transform.Transform](s.frames.locals, slot), rigid: valueAt[RigidBody](s.frames.rigids, slot),
	}
}

// frameOf returns the frame of the entity in a slot, which is good until the next call.
func (s *scene) frameOf(slot uint32) *frame {
	if slot == 0 {
		return &s.frames.list[0]
	}
	return s.climb(slot)
}

func (s *scene) climb(slot uint32) *frame {
	f := &s.frames
	f.climbed = f.climbed[:0]
	id, known := f.find(slot)
	for ; !known; id, known = f.find(slot) {
		f.climbed, slot = append(f.climbed, slot), s.world.ParentSlot(slot)
	}
	for _, slot := range slices.Backward(f.climbed) {
		r := s.rowIn(slot)
		child := f.list[id].below(&r)
		s.adopt(&r, &child, id)
		for _, line := range &child.matrix {
			child.digest = mix(child.digest, line[:]...)
		}
		id, f.list = int32(len(f.list)), append(f.list, child)
		*f.at.At(slot) = id
	}
	return &f.list[id]
}

// adopt ties the body of r, if it has one, to what is above it.
func (s *scene) adopt(r *row, f *frame, parent int32) {
	id, carrier := s.bodyIn(r.slot), f.body
	if id == 0 && (r.rigid == nil || carrier == 0 && !s.leftOut(r)) {
		return
	}
	if id == 0 {
		id = s.addBody(&row{entity: r.entity, slot: r.slot, rigid: r.rigid}, s.bodyAt.Get(r.slot))
	}
	b := &s.bodies[id]
	if f.body, b.parent, b.carrier = id, parent, carrier; parent != 0 {
		b.at = column(&f.matrix, 3)
	}
	if carrier != 0 {
		s.carried = append(s.carried, id)
	}
}

// leftOut reports whether r is a moving body that had no solid to be collected for. What
// is under it would otherwise be indexed as scenery, again and again.
func (s *scene) leftOut(r *row) bool { return s.solidsOnly && r.local != nil && r.rigid.moves() }

// matrixOf returns a body's world matrix, by its Transform as that is now.
func (s *scene) matrixOf(b *body) (m affine.Matrix) {
	if m = s.frames.list[b.parent].matrix; b.local != nil {
		m.Compose(&m, (*affine.Local)(b.local))
	} else if id, known := s.frames.find(b.slot); known {
		m = s.frames.list[id].matrix
	}
	return m
}

// mix folds numbers into a digest.
func mix(digest uint64, numbers ...float32) uint64 {
	for _, x := range numbers {
		digest = (digest ^ uint64(math.Float32bits(x)) + 1) * 0x9e3779b97f4a7c15
		digest ^= digest >> 29
	}
	return digest
}
