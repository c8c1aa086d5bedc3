package physics

import (
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/kit/physics/internal/solids"
)

// matches holds the walls within the first reach of each solid that seeks. They are
// found for all at once, by laying one tree over the other.
type matches struct {
	of    []matchList // It is by solid.
	links []match
}

// A matchList is a place in links, or one of the two constants.
type matchList int32

const (
	unmatched matchList = iota // Nothing has been looked up.
	noMatch
)

type match struct {
	wall *solids.Solid
	next matchList
}

func (m *matches) find(s *stepper, seekers *collide.Tree) {
	m.of, m.links = affine.Resize(m.of, len(s.solids)), append(m.links[:0], match{}, match{})
	clear(m.of)
	for i := range seekers.Items {
		if it := &seekers.Items[i]; it.Seeks {
			m.of[it.ID] = noMatch
		}
	}
	s.scenery.walls.Match(seekers, func(id int32, wall *solids.Solid) {
		m.links = append(m.links, match{wall, m.of[id]})
		m.of[id] = matchList(len(m.links) - 1)
	})
}

func (m *matches) each(list matchList, found func(*solids.Solid)) {
	for ; list != noMatch; list = m.links[list].next {
		found(m.links[list].wall)
	}
}
