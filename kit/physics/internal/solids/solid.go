// Package solids finds colliders by place: those that stay where they are, those
// that move, and the cells of tile layers.
package solids

import (
	"cmp"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/registry"
)

// A Solid is a collider, or part of a tile, in world space.
type Solid struct {
	collide.Shape
	Traits
	// Body is the moving body that it belongs to, and Next that body's next Solid.
	// Both are 0 for none.
	Body, Next int32
}

// Traits are what a Solid is apart from its place.
type Traits struct {
	Entity      registry.Entity
	Layer, Mask uint32
	// Up is the side from which a one-way solid stops things, or zero.
	Up vec.V
	// Group is the slot of the entity whose RigidBody it belongs to. If that is 0,
	// it has no Friction or Restitution of its own.
	Group                 uint32
	Friction, Restitution float32
	Zone                  bool
	// Curious asks for events that are not sent by default: about zones if it is a
	// Zone, and otherwise about solids that no contact moves.
	Curious bool
	Tile    bool
}

// Meets reports whether s and t are on layers that meet, and on different bodies.
func (s *Solid) Meets(t *Solid) bool {
	return s.Layer&t.Mask != 0 && t.Layer&s.Mask != 0 && (s.Group != t.Group || s.Group == 0)
}

// Same reports whether s and t are the same collider, unchanged.
func (s *Solid) Same(t *Solid) bool { return s.Shape.Same(&t.Shape) && s.Traits == t.Traits }

// Stops reports whether s stops what comes at it through a plane with this normal.
func (s *Solid) Stops(normal vec.V) bool { return s.Up == vec.V{} || normal.Dot(s.Up) > 0.5 }

// Compare orders solids by place, and those in one place by id.
func Compare(a, b *Solid) int {
	if a.Center != b.Center {
		return ComparePoints(a.Center, b.Center)
	}
	return cmp.Or(ComparePoints(a.Extent, b.Extent), CompareEntities(a.Entity, b.Entity))
}

// ComparePoints orders points as [vec.V.Before] does.
func ComparePoints(a, b vec.V) int {
	switch {
	case a == b:
		return 0
	case a.Before(b):
		return -1
	}
	return 1
}

// CompareEntities orders entities by id.
func CompareEntities(a, b registry.Entity) int { return core.ID(a).Compare(core.ID(b)) }

// An Arena holds solids and their parts until it is Reset. Pointers into it stay
// good as it grows.
type Arena struct {
	solids []Solid
	hulls  []collide.Hull
	points []vec.V
}

// Reset empties the Arena and keeps its memory.
func (a *Arena) Reset() { a.solids, a.hulls, a.points = a.solids[:0], a.hulls[:0], a.points[:0] }

// Keep returns a copy of h.
func (a *Arena) Keep(h collide.Hull) *collide.Hull {
	a.hulls = append(a.hulls, h)
	return &a.hulls[len(a.hulls)-1]
}
