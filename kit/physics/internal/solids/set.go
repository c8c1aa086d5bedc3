package solids

import (
	"iter"
	"slices"

	"github.com/muster/muster/kit/physics/internal/collide"
)

// A Set keeps solids from step to step, and does no work while none changes.
//
//	list     [ a  b  ·  d | e  f ]     · was removed, and has no Layer
//	           settled      recent     each with its own Index
//
// A change costs only a new Index of the recent ones. They are all settled once
// that has cost as much as one Index of everything.
type Set struct {
	list            []Solid
	settled, recent Index
	recentIDs       []int32
	isRecent        []bool  // This is beside list.
	free            []int32 // These places in list are in neither Index.
	removed         int     // This many places in settled are empty.
	spent           int     // This many items were indexed as recent since settled was built.
	changed         bool
}

// Add takes a copy of a solid, and returns a number for it.
func (s *Set) Add(solid *Solid) int32 {
	id := int32(len(s.list))
	if n := len(s.free); n > 0 {
		id, s.free = s.free[n-1], s.free[:n-1]
	} else {
		s.list, s.isRecent = append(s.list, Solid{}), append(s.isRecent, false)
	}
	if !s.isRecent[id] {
		s.recentIDs, s.isRecent[id] = append(s.recentIDs, id), true
	}
	s.list[id], s.changed = *solid, true
	return id
}

// At returns the solid that Add gave a number.
func (s *Set) At(id int32) *Solid { return &s.list[id] }

// Remove takes a solid out.
func (s *Set) Remove(id int32) {
	if s.list[id], s.changed = (Solid{}), true; s.isRecent[id] {
		s.free = append(s.free, id)
	} else {
		s.removed++
	}
}

// Len returns the number of solids.
func (s *Set) Len() int { return len(s.list) - len(s.free) - s.removed }

// Build makes s ready to search. With settle, the order of results depends only on
// the solids, and not on when they came.
func (s *Set) Build(settle bool) {
	if !s.changed {
		return
	}
	s.changed, s.spent = false, s.spent+len(s.recentIDs)
	if settle || s.spent+2*s.removed > s.settled.Len() {
		s.settle()
	}
	s.recentIDs = slices.DeleteFunc(s.recentIDs, func(id int32) bool {
		s.isRecent[id] = s.list[id].Layer != 0
		return !s.isRecent[id]
	})
	s.settled.list = s.list
	s.recent.Clear(s.list)
	for _, id := range s.recentIDs {
		s.recent.Add(id, s.list[id].Bounds())
	}
	s.recent.Build()
}

func (s *Set) settle() {
	s.settled.Clear(s.list)
	clear(s.isRecent)
	s.recentIDs, s.free, s.removed, s.spent = s.recentIDs[:0], s.free[:0], 0, 0
	for id := range int32(len(s.list)) {
		if solid := &s.list[id]; solid.Layer != 0 {
			s.settled.Add(id, solid.Bounds())
		} else {
			s.free = append(s.free, id)
		}
	}
	s.settled.Build()
}

// All yields every solid.
func (s *Set) All() iter.Seq[*Solid] {
	return func(yield func(*Solid) bool) {
		for i := range s.list {
			if s.list[i].Layer != 0 && !yield(&s.list[i]) {
				return
			}
		}
	}
}

// Near is [Index.Near].
func (s *Set) Near(b *collide.Bounds, mask uint32, found func(*Solid)) {
	if s.settled.Near(b, mask, found); len(s.recentIDs) > 0 {
		s.recent.Near(b, mask, found)
	}
}

// Match calls found with each seeker of a tree and each solid but a plane that it may
// meet. That is quicker than a search for each.
func (s *Set) Match(seekers *collide.Tree, found func(seeker int32, solid *Solid)) {
	pair := func(seeker, id int32) {
		if solid := &s.list[id]; solid.Layer != 0 {
			found(seeker, solid)
		}
	}
	seekers.PairsWith(&s.settled.Tree, pair)
	seekers.PairsWith(&s.recent.Tree, pair)
}

// Planes calls found with each plane on a layer in mask.
func (s *Set) Planes(mask uint32, found func(*Solid)) {
	s.settled.eachPlane(mask, found)
	s.recent.eachPlane(mask, found)
}

// Along is [Index.Along].
func (s *Set) Along(r *collide.Ray, mask uint32, found func(*Solid)) {
	s.settled.Along(r, mask, found)
	s.recent.Along(r, mask, found)
}
