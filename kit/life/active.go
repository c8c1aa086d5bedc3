package life

import (
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// Active switches an entity and all its descendants on or off. An entity
// without it is active unless an ancestor is not. Every stock system skips
// inactive entities. The registered default is true; the zero value is false.
type Active struct {
	Active bool
}

// SetActive sets e's own Active, adding the component if need be. It reports
// false if e is not alive.
func SetActive(w *registry.World, e registry.Entity, on bool) bool {
	return registry.Set(w, e, Active{Active: on})
}

// IsActive reports whether e is alive and not [registry.Disabled], and neither it
// nor an ancestor is switched off. It walks up the hierarchy; to ask about many entities, use an
// [InactiveSet].
func IsActive(w *registry.World, e registry.Entity) bool {
	if !w.Alive(e) || registry.Has[registry.Disabled](w, e) {
		return false
	}
	for ; !e.IsZero(); e = w.Parent(e) {
		if a := registry.Get[Active](w, e); a != nil && !a.Active {
			return false
		}
	}
	return true
}

// An InactiveSet holds the entities that were inactive at its last Collect.
// A system keeps one, collects at the start of each run and asks Has in its
// loop. It leaves [registry.Disabled] to that loop's view. The zero value is an empty set.
type InactiveSet struct {
	index   map[registry.Entity]struct{}
	members []registry.Entity
}

// Collect replaces the set with w's inactive entities, in time proportional to
// the number of Active components and inactive entities. It only reads w, and
// reuses the set's memory.
func (s *InactiveSet) Collect(w *registry.World) {
	clear(s.index)
	s.members = s.members[:0]
	for e, a := range view.Of[Active](w, view.IncludeDisabled()).All() {
		if !a.Active {
			s.add(e)
		}
	}
	for i := 0; i < len(s.members); i++ {
		for child := range w.Children(s.members[i]) {
			s.add(child)
		}
	}
}

func (s *InactiveSet) add(e registry.Entity) {
	if s.Has(e) {
		return
	}
	if s.index == nil {
		s.index = map[registry.Entity]struct{}{}
	}
	s.index[e] = struct{}{}
	s.members = append(s.members, e)
}

// Has reports whether e is in the set. On an empty set it is one comparison.
func (s *InactiveSet) Has(e registry.Entity) bool {
	return len(s.members) != 0 && s.holds(e)
}

func (s *InactiveSet) holds(e registry.Entity) bool {
	_, ok := s.index[e]
	return ok
}

// Len returns the number of entities in the set.
func (s *InactiveSet) Len() int { return len(s.members) }
