package inspect

import (
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/core/links"
	"github.com/muster/muster/registry"
)

// A seat is where an entity is: its parent, and the child after it there. Each may be zero.
type seat struct{ entity, parent, next registry.Entity }

func (g *game) seatOf(e registry.Entity) seat {
	s, family := seat{entity: e}, g.core.Family()
	if own := family.First(g.core.Slot(core.ID(e)), links.Source); own != 0 {
		s.parent = g.world.Parent(e)
		if next := family.Next(own, links.Target); next != 0 {
			s.next = registry.Entity(g.core.IDAt(family.Slot(next, links.Source)))
		}
	}
	return s
}

// reseat puts entities back, each before its next, or last if that has left. One
// whose parent has died stays where it is. Each parent's children are ordered once.
func (g *game) reseat(seats []seat) {
	var parents []registry.Entity
	seen, before, follows := map[registry.Entity]bool{}, map[registry.Entity]registry.Entity{}, map[registry.Entity]bool{}
	for _, s := range seats {
		if g.world.SetParent(s.entity, s.parent) == nil && !s.parent.IsZero() && !seen[s.parent] {
			parents, seen[s.parent] = append(parents, s.parent), true
		}
	}
	for _, s := range seats {
		if seen[s.parent] && g.world.Parent(s.entity) == s.parent && g.world.Parent(s.next) == s.parent {
			before[s.next], follows[s.entity] = s.entity, true
		}
	}
	for _, parent := range parents {
		var reversed []registry.Entity
		for _, child := range slices.Backward(slices.Collect(g.world.Children(parent))) {
			for e := child; !follows[child] && !e.IsZero(); e = before[e] {
				reversed = append(reversed, e)
			}
		}
		for _, child := range slices.Backward(reversed) {
			g.core.MakeLastChild(g.core.Slot(core.ID(child)))
		}
	}
}
