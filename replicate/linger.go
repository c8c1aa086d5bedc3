package replicate

import "slices"

// lingers reports whether an entity that has left should stay until it has been shown to its end.
// Parents and children that leave together also go together.
func (s *scene) lingers(e *mirrored) bool {
	if e.leftAt == 0 || !s.smoother.running {
		return false
	}
	if !s.world.HasHierarchy() {
		return s.smoother.isOnItsWay(e)
	}
	for parent := s.byID[s.world.Parent(e.id)]; parent.hasLeft(); parent = s.byID[s.world.Parent(e.id)] {
		e = parent
	}
	lingers, known := s.families[e]
	for todo := []*mirrored{e}; !known && !lingers && len(todo) > 0; todo = todo[1:] {
		lingers = s.smoother.isOnItsWay(todo[0])
		if slot := s.world.Slot(todo[0].id); slot != 0 {
			s.world.EachChildSlot(slot, func(slot uint32) {
				if child := s.byID[s.world.LiveID(slot)]; child.hasLeft() {
					todo = append(todo, child)
				}
			})
		}
	}
	s.families[e] = lingers
	return lingers
}

func (e *mirrored) hasLeft() bool { return e != nil && e.leftAt != 0 }

// lingerTicks is how long past the usual time an entity may linger, in case the game has stopped interpolating.
const lingerTicks = 8

// dropLingering has the entities removed whose last tick is before some time.
func (s *scene) dropLingering(now float64) {
	s.lingering = slices.DeleteFunc(s.lingering, func(e *mirrored) bool {
		if e.replica == nil && float64(e.leftAt)-1 < now {
			e.leftAt = 0
			s.pending.Push(e)
		}
		return e.leftAt == 0
	})
}

// spareRoom returns how many entities makeRoom could remove.
func (s *scene) spareRoom() (n int) {
	for _, e := range slices.Concat(s.stale, s.lingering) {
		if e.replica == nil && s.byID[e.id] == e {
			n++
		}
	}
	return n
}

// makeRoom removes entities that are stale or have left, until the World has room for another.
func (s *scene) makeRoom() {
	for _, list := range []*[]*mirrored{&s.lingering, &s.stale} {
		for n := len(*list); n > 0 && s.world.Room() == 0; n-- {
			if e := (*list)[n-1]; e.replica == nil {
				s.remove(e)
			}
			*list = (*list)[:n-1]
		}
	}
}
