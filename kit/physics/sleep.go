package physics

import (
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/kit/physics/internal/solids"
)

// sleep leaves out the islands that a step would not change. An island is still when a
// step ends with just what it began with. It sleeps for as long as nothing that it was
// solved from differs, and its events are repeated. So no game can tell that a body
// sleeps, and waking one needlessly is never wrong.
type sleep struct {
	any bool // Some island was still.
	// These are from the last step.
	weather weather
	motions []motion
	islands []sleeper
	of      []int32 // It is islands.of.

	in    []int32 // It is by body of this step, and 1 more than the place of a still island.
	arena solids.Arena
}

// A sleeper is an island of the last step.
type sleeper struct {
	contacts, loads span
	size, found     int32 // It had this many bodies, and this many of those are unchanged.
	tiles, now      uint64
	leader          int32 // This is its first body in this step.
}

// review finds which of the last step's still islands have the same bodies now.
func (z *sleep) review(s *stepper, remembered *memory) {
	z.of, s.islands.of = s.islands.of, z.of
	z.islands, z.any = affine.Resize(z.islands, len(s.islands.list)), false
	for i := range s.islands.list {
		is, old := &s.islands.list[i], &z.islands[i]
		old.contacts, old.loads, old.size, old.tiles = is.contacts, is.loads, is.bodies.to-is.bodies.from, is.tiles
		old.found, old.now, old.leader = 0, 0, 0
		if z.any = z.any || is.still; !is.still {
			old.found = -old.size - 1
		}
	}
	var loads []load
	if remembered != nil && remembered.Dt == s.dt {
		loads = remembered.Loads
	}
	s.recall.intact = s.weather == z.weather && slices.Equal(loads, s.results.loads)
	if z.weather, z.any = s.weather, z.any && s.recall.intact; !z.any {
		return
	}
	z.in = affine.Resize(z.in, len(s.bodies))
	clear(z.in)
	for id := int32(1); int(id) < len(s.bodies); id++ {
		if old := z.before(s, id); old != nil && old.found >= 0 && z.unchanged(s, id) {
			z.in[id] = z.of[s.bodies[id].was]
			old.found++
			old.now += s.tilesAbout(id, &z.arena)
		}
	}
}

// before returns the island that a body was in, or nil.
func (z *sleep) before(s *stepper, id int32) *sleeper {
	if was := s.bodies[id].was; was != 0 && z.of[was] != 0 {
		return &z.islands[z.of[was]-1]
	}
	return nil
}

func (z *sleep) unchanged(s *stepper, id int32) bool {
	b, m := &s.bodies[id], &s.motions[id]
	was := &s.before.bodies[b.was]
	if m.course != z.motions[b.was].course || m.move != m.flown || b.at != was.at || b.character != nil || b.carrier != 0 {
		return false
	}
	i, j := b.solid, was.solid
	for i != 0 && j != 0 && s.solids[i].Same(&s.before.solids[j]) {
		i, j = s.solids[i].Next, s.before.solids[j].Next
	}
	return i == 0 && j == 0
}

// islandOf returns the island that a body sleeps in, or nil if it is awake.
func (z *sleep) islandOf(id int32) *sleeper {
	if !z.any || z.in[id] == 0 {
		return nil
	}
	if old := &z.islands[z.in[id]-1]; old.found == old.size && old.now == old.tiles {
		return old
	}
	return nil
}

// wake wakes a body's island.
func (z *sleep) wake(id int32) {
	if old := z.islandOf(id); old != nil {
		old.found = -1
	}
}

// disturb wakes what is near a platform, or near a change in the scenery.
func (z *sleep) disturb(s *stepper) {
	if !z.any {
		return
	}
	wakeIn := func(room collide.Bounds) {
		s.islands.index.Near(&room, ^uint32(0), func(solid *solids.Solid) { z.wake(solid.Body) })
	}
	for _, room := range s.scenery.changes {
		wakeIn(room)
	}
	for id := 1; id < len(s.solids) && s.platforms.Len() > 0; id++ {
		if solid := &s.solids[id]; !solid.Zone && !s.yields(solid) {
			wakeIn(s.path(solid))
		}
	}
}

// tilesAbout returns a digest of the tiles within a body's reach. Cells can be written
// at any time, so there is no other way to learn of a change.
func (s *stepper) tilesAbout(id int32, arena *solids.Arena) (digest uint64) {
	if len(s.grids) == 0 {
		return 0
	}
	reach := s.motions[id].reach()
	for i := s.bodies[id].solid; i != 0; i = s.solids[i].Next {
		bounds := s.solids[i].Bounds()
		bounds = bounds.Plus(&reach)
		arena.Reset()
		s.eachTile(&s.solids[i], &bounds, arena, func(t *solids.Solid) {
			hi, lo := core.ID(t.Entity).Halves()
			d := mix(hi^lo+uint64(t.Group)<<32+uint64(t.Body), t.Center.X, t.Center.Y, t.Center.Z, t.Extent.X, t.Extent.Y, t.Extent.Z,
				t.Up.X, t.Up.Y, t.Up.Z, t.Friction, t.Restitution)
			if t.Hull != nil {
				for _, p := range t.Hull.Points {
					d = mix(d, p.X, p.Y, p.Z)
				}
			}
			digest += d
		})
	}
	return digest
}
