package physics

import (
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/kit/physics/internal/solids"
)

// eachCollider calls found with the walls and platforms that may be in room and meet own.
// It searches for the walls unless it is given them.
func (s *stepper) eachCollider(own *solids.Solid, room *collide.Bounds, walls matchList, found func(*solids.Solid)) {
	try := func(other *solids.Solid) {
		if own.Meets(other) {
			found(other)
		}
	}
	if walls == unmatched {
		s.scenery.walls.Near(room, own.Mask, try)
	} else {
		s.scenery.walls.Planes(own.Mask, try)
		s.islands.walls.each(walls, try)
	}
	if s.platforms.Len() > 0 {
		s.platforms.Near(room, own.Mask, try)
	}
}

// eachGrid calls found with each layer that meets own, and with where the cells that
// pass through room in this step are now.
func (s *stepper) eachGrid(own *solids.Solid, room *collide.Bounds, found func(*solids.Grid, collide.Bounds)) {
	for i := range s.grids {
		if g := &s.grids[i]; own.Meets(&solids.Solid{Traits: g.Traits}) {
			m := &s.motions[g.Body]
			moves := collide.Span(m.moved, m.moved.Sub(m.move), 0)
			found(g, room.Plus(&moves))
		}
	}
}

// eachTile calls found with the tiles that may be in room and meet own. They are kept in
// the arena.
func (s *stepper) eachTile(own *solids.Solid, room *collide.Bounds, arena *solids.Arena, found func(*solids.Solid)) {
	s.eachGrid(own, room, func(g *solids.Grid, wide collide.Bounds) {
		tiles := g.Near(&wide, arena)
		for i := range tiles {
			tiles[i].Center = tiles[i].Center.Sub(s.motions[g.Body].moved)
			found(&tiles[i])
		}
	})
}

// searchTiles is eachTile for a solid that may be large or fast, once its move is known.
// It keeps no tile, and goes on to the next layer when found returns false.
func (s *stepper) searchTiles(own *solids.Solid, arena *solids.Arena, found func(*solids.Solid) bool) {
	if len(s.grids) == 0 {
		return
	}
	room := s.path(own)
	s.eachGrid(own, &room, func(g *solids.Grid, wide collide.Bounds) {
		moved := s.motions[g.Body].moved
		g.Search(&wide, arena, func(box collide.Shape) bool {
			_, met := s.encounterOf(own, &solids.Solid{Shape: *box.Moved(moved.Negated()), Body: g.Body})
			return met
		}, func(tile *solids.Solid) bool {
			tile.Center = tile.Center.Sub(moved)
			return found(tile)
		})
	})
}
