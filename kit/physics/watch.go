package physics

import (
	"cmp"
	"slices"

	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/kit/physics/internal/solids"
)

// watch finds the meetings that move nothing: those with zones, and those that
// AllContacts asks for. It runs once every body's move is known.
type watch struct {
	sights
	zones
	watchers []*solids.Solid // Each of these looks about itself.
	moving   solids.Index    // It has the moving zones, if any zone notices others.

	// These are about the scenery, and are kept until that changes.
	fixedSightings []sighting
	fixedCurious   []*solids.Solid
}

// sights are what some watchers saw.
type sights struct {
	sightings []sighting
	contacts  []Contact
	arena     solids.Arena
	deepest   float32 // This is the width of the gap of the latest contact.
}

func (v *sights) reset() { v.sightings, v.contacts = v.sightings[:0], v.contacts[:0] }

// A sighting is a solid in a zone.
type sighting struct {
	visit
	zoneAt, otherAt vec.V
	time            float32 // This share of the step was over when they met.
	passing         bool    // They are apart again by the end of the step.
}

func compareSightings(a, b sighting) int {
	if a.zoneAt != b.zoneAt {
		return solids.ComparePoints(a.zoneAt, b.zoneAt)
	}
	return cmp.Or(solids.CompareEntities(a.Zone, b.Zone), cmp.Compare(a.time, b.time),
		solids.ComparePoints(a.otherAt, b.otherAt), solids.CompareEntities(a.Other, b.Other))
}

// prepare lists the watchers, and brings what they search up to date.
func (w *watch) prepare(s *stepper) {
	if len(s.scenery.changes) > 0 {
		w.surveyScenery(s)
	}
	w.chooseWatchers(s)
	if len(w.watchers) > 0 {
		s.islands.refit()
	}
}

// gather joins all that was seen, in an order that depends on place alone.
func (w *watch) gather(s *stepper) {
	w.sightings, w.contacts = append(w.sightings[:0], w.fixedSightings...), w.contacts[:0]
	for _, l := range s.lanes {
		w.sightings, w.contacts = append(w.sightings, l.sights.sightings...), append(w.contacts, l.sights.contacts...)
	}
	if len(s.grids) > 0 {
		for zone := range s.scenery.zones.All() {
			w.noticeTiles(s, zone)
		}
	}
	slices.SortFunc(w.sightings, compareSightings)
	slices.SortFunc(w.contacts, func(a, b Contact) int {
		return cmp.Or(solids.ComparePoints(vec.Of(a.Point), vec.Of(b.Point)), solids.CompareEntities(a.A, b.A), solids.CompareEntities(a.B, b.B))
	})
}

func (w *watch) surveyScenery(s *stepper) {
	w.sightings, w.fixedCurious = w.sightings[:0], w.fixedCurious[:0]
	for zone := range s.scenery.zones.All() {
		room := zone.Bounds()
		s.scenery.walls.Near(&room, zone.Mask, func(other *solids.Solid) { w.notice(s, zone, other) })
	}
	w.fixedSightings = append(w.fixedSightings[:0], w.sightings...)
	for _, set := range []*solids.Set{&s.scenery.walls, &s.scenery.zones} {
		if s.scenery.curious == 0 {
			break
		}
		for solid := range set.All() {
			if solid.Curious {
				w.fixedCurious = append(w.fixedCurious, solid)
			}
		}
	}
}

func (w *watch) chooseWatchers(s *stepper) {
	w.watchers = append(w.watchers[:0], w.fixedCurious...)
	fixedZones, curious := s.scenery.zones.Len() > 0, len(w.fixedCurious) > 0
	for id := 1; id < len(s.solids); id++ {
		if solid := &s.solids[id]; solid.Zone || solid.Curious || fixedZones {
			w.watchers, curious = append(w.watchers, solid), curious || solid.Curious
		}
	}
	w.moving.Clear(s.solids)
	for id := int32(1); int(id) < len(s.solids) && curious; id++ {
		if s.solids[id].Zone {
			w.moving.Add(id, s.path(&s.solids[id]))
		}
	}
	w.moving.Build()
	if len(s.carried) > 0 && len(w.watchers) > 0 {
		s.indexPlatforms()
	}
}

func (v *sights) lookAbout(s *stepper, own *solids.Solid) {
	room := s.path(own)
	inOwn := func(other *solids.Solid) { v.notice(s, own, other) }
	switch {
	case own.Zone && own.Body != 0:
		s.islands.index.Near(&room, own.Mask, inOwn)
		s.eachCollider(own, &room, unmatched, inOwn)
		v.noticeTiles(s, own)
	case !own.Zone && own.Body != 0:
		s.scenery.zones.Near(&room, own.Mask, func(zone *solids.Solid) { v.notice(s, zone, own) })
	}
	switch {
	case own.Curious && own.Zone:
		s.scenery.zones.Near(&room, own.Mask, inOwn)
		s.watch.moving.Near(&room, own.Mask, inOwn)
	case own.Curious && !s.yields(own):
		first := len(v.contacts)
		s.eachCollider(own, &room, unmatched, func(other *solids.Solid) { v.brush(s, own, other, first) })
		s.searchTiles(own, &v.arena, func(tile *solids.Solid) bool {
			v.brush(s, own, tile, first)
			return true
		})
	}
}

// An encounter is how two solids meet in a step.
type encounter struct {
	collide.Impact
	passing bool
}

// encounterOf follows two solids along their moves, in straight lines.
func (s *stepper) encounterOf(a, b *solids.Solid) (encounter, bool) {
	way := s.motions[b.Body].move.Sub(s.motions[a.Body].move)
	start := collide.Separate(&a.Shape, &b.Shape, collide.AllWays)
	met := encounter{Impact: collide.Impact{Gap: start}}
	if start.Width > 0 && start.After(way) > 0 || way == (vec.V{}) {
		return met, start.Width <= 0
	}
	end := b.Moved(way)
	if met.passing = !collide.Touch(&a.Shape, end); start.Width <= 0 {
		return met, true
	}
	size := min(thickness(a.HalfSize(), collide.AllWays), thickness(b.HalfSize(), collide.AllWays))
	sweep := collide.Sweep{A: &a.Shape, B: &b.Shape, Free: collide.AllWays, Slop: slopBetween(size, a.Center, b.Center)}
	impact, hit := sweep.Run(start, way)
	if met.Time = 1; hit {
		met.Impact = impact
	}
	return met, hit || !met.passing
}

// notice adds a sighting if a solid is in a zone during the step. The tiles of one layer
// come one after another, and count as one.
func (v *sights) notice(s *stepper, zone, other *solids.Solid) {
	if zone == other || !zone.Meets(other) {
		return
	}
	met, ok := s.encounterOf(zone, other)
	if !ok {
		return
	}
	seen := sighting{visit{zone.Entity, other.Entity}, zone.Center, other.Center, met.Time, met.passing}
	if n := len(v.sightings); other.Tile && n > 0 && v.sightings[n-1].visit == seen.visit {
		last := &v.sightings[n-1]
		last.time, last.passing = min(last.time, seen.time), last.passing && seen.passing
		return
	}
	v.sightings = append(v.sightings, seen)
}

// noticeTiles looks no further in a layer than a tile that is in the zone throughout.
func (v *sights) noticeTiles(s *stepper, zone *solids.Solid) {
	s.searchTiles(zone, &v.arena, func(tile *solids.Solid) bool {
		v.notice(s, zone, tile)
		n := len(v.sightings) - 1
		return n < 0 || v.sightings[n].visit != visit{zone.Entity, tile.Entity} || v.sightings[n].passing || v.sightings[n].time > 0
	})
}

// brush adds a Contact if two solids that neither yields meet during the step. Those
// of own begin at first.
func (v *sights) brush(s *stepper, own, other *solids.Solid, first int) {
	if own == other || other.Curious && solids.Compare(other, own) < 0 || s.carries(own.Body, other.Body) || s.carries(other.Body, own.Body) {
		return
	}
	met, ok := s.encounterOf(other, own)
	if !ok || met.passing && met.Width <= 0 || !other.Stops(met.Normal) {
		return
	}
	time := float32(1)
	if met.Width > 0 {
		time = met.Time
	}
	a, b := other.Moved(s.motions[other.Body].move.Scale(time)), own.Moved(s.motions[own.Body].move.Scale(time))
	made := Contact{A: other.Entity, B: own.Entity, Point: collide.Meeting(a, b, met.Normal).Vec3(), Normal: met.Normal.Vec3()}
	if met.Width > 0 {
		made.Time = time
	}
	if n := len(v.contacts); n == first || v.contacts[n-1].A != made.A {
		v.contacts, v.deepest = append(v.contacts, made), met.Width
	} else if last := v.contacts[n-1].Time; made.Time < last || made.Time == last && met.Width < v.deepest { // A layer gives one event, for the tile that is met first or deepest.
		v.contacts[n-1], v.deepest = made, met.Width
	}
}
