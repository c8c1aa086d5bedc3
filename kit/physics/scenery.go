package physics

import (
	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/kit/physics/internal/solids"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

// scenery keeps the colliders that no body moves. A game may write to those through
// any pointer, so it learns of a change by comparing each with a copy.
type scenery struct {
	walls, zones solids.Set
	curious      int // This many of the solids are Curious.
	// changes are the places where a solid came or went in the latest collect. Past
	// maxChanges, the last of them is everywhere.
	changes []collide.Bounds
	promise promise

	fixtures  []fixture
	fixtureAt container.Paged[int32] // It is by slot, and right only if the fixture agrees.
	round     uint32
	seen      int // This many fixtures were noted in this round.
	promised  int // This many fixtures are immovable.
	arena     solids.Arena
}

const maxChanges = 256

// A fixture is one collider of the scenery.
type fixture struct {
	source
	slot      uint32
	round     uint32
	solid     int32 // This is its number in walls or zones, or -1 if it is not usable.
	immovable bool
}

// A source is all that a fixture's solid was made from.
type source struct {
	entity   registry.Entity
	parent   uint64
	local    transform.Transform
	collider Collider
	surface  surface
}

// matches reports whether r, under parent, would give the same solid.
func (s *source) matches(r *row, parent *frame) bool {
	surface, local := parent.surface, r.local
	if r.rigid != nil {
		surface = surfaceOf(r)
	}
	if local == nil {
		local = &noTransform
	}
	return s.entity == r.entity && s.parent == parent.digest && s.surface == surface && s.local == *local && s.collider == *r.collider
}

var noTransform transform.Transform

// begin starts a round of notes, and reports whether it must take in the immovable.
func (s *scenery) begin(from *scene) (everything bool) {
	s.round, s.seen, s.changes = s.round+1, 0, s.changes[:0]
	return !s.promise.holds(from, s)
}

func (s *scenery) find(slot uint32) *fixture {
	if i := int(s.fixtureAt.Get(slot)); i < len(s.fixtures) && s.fixtures[i].slot == slot {
		return &s.fixtures[i]
	}
	return nil
}

// note says that a collider is there in this round.
func (s *scenery) note(r *row, parent *frame, immovable bool) {
	f := s.find(r.slot)
	if f == nil {
		*s.fixtureAt.At(r.slot) = int32(len(s.fixtures))
		s.fixtures = append(s.fixtures, fixture{slot: r.slot, solid: -1})
		f = &s.fixtures[len(s.fixtures)-1]
	}
	if s.seen, f.round = s.seen+1, s.round; f.immovable != immovable {
		s.setImmovable(f, immovable)
	}
	if !f.matches(r, parent) {
		s.place(f, r, parent)
	}
}

func (s *scenery) setImmovable(f *fixture, on bool) {
	if f.immovable {
		s.promised--
	}
	if f.immovable = on; on {
		s.promised++
	}
}

func (s *scenery) setOf(f *fixture) *solids.Set {
	if f.collider.IsTrigger {
		return &s.zones
	}
	return &s.walls
}

func (s *scenery) place(f *fixture, r *row, parent *frame) {
	hull := s.drop(f)
	own := parent.below(r)
	f.source = source{entity: r.entity, parent: parent.digest, collider: *r.collider, surface: own.surface}
	if r.local != nil {
		f.local = *r.local
	}
	s.arena.Reset()
	var solid solids.Solid
	own.describe(&solid.Traits, r.entity)
	if !own.finite || !r.collider.place(&solid, &own.matrix, &s.arena) {
		return
	}
	if solid.Hull != nil {
		if hull == nil {
			hull = new(collide.Hull)
		}
		*hull, solid.Hull = *solid.Hull, hull
	}
	f.solid = s.setOf(f).Add(&solid)
	s.noteChange(&solid, 1)
}

// drop takes out a fixture's solid, and returns its Hull for reuse.
func (s *scenery) drop(f *fixture) (hull *collide.Hull) {
	if f.solid >= 0 {
		solid := s.setOf(f).At(f.solid)
		s.noteChange(solid, -1)
		hull = solid.Hull
		s.setOf(f).Remove(f.solid)
		f.solid = -1
	}
	return hull
}

func (s *scenery) noteChange(solid *solids.Solid, count int) {
	if solid.Curious {
		s.curious += count
	}
	if len(s.changes) < maxChanges {
		s.changes = append(s.changes, solid.Bounds())
	} else {
		s.changes[maxChanges-1] = everywhere
	}
}

var everywhere = (&collide.Shape{Kind: collide.Plane}).Bounds()

// end drops what the round did not note, and makes the rest ready to search.
func (s *scenery) end(everything, settle bool) {
	expected := len(s.fixtures)
	if !everything {
		expected -= s.promised
	}
	for i := len(s.fixtures) - 1; s.seen < expected; i-- {
		if f := &s.fixtures[i]; f.round != s.round && (everything || !f.immovable) {
			s.drop(f)
			s.setImmovable(f, false)
			last := len(s.fixtures) - 1
			*f, s.fixtures, expected = s.fixtures[last], s.fixtures[:last], expected-1
			*s.fixtureAt.At(f.slot) = int32(i)
		}
	}
	s.walls.Build(settle)
	s.zones.Build(settle)
}
