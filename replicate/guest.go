package replicate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/replicate/internal/wire"
)

// Guest is for a Mirror that shares its World with the World's own entities and with other
// Mirrors, each under a mark of its own. A Server ignores the rule.
//
// The Mirror gives each entity that it creates the component M with the value mark, before any
// OnAdd hook runs, and changes or destroys an entity only while that has exactly this value.
// Between calls the host may destroy such an entity, or take the mark away. It may also give the
// mark to one of its own, which the Mirror takes over in place once it has a record for the id.
// From then on the entity's parent, and its components and links of the types that the server
// sends, are those of the record. Its other components are left alone.
//
// A record is hidden, which is no error, while the World has its id without the mark or has no
// room. It shows at the first [Mirror.Repair] after that has changed, or with an earlier packet
// that has news of it. When an entity goes, no other goes with it: its children become roots,
// and the links to it are cut.
//
// A guest changes no resource, drops every event and blends nothing, so it can be given the
// rules that players have. It takes no value of M from the server, and [Mirror.Predict] fails.
func Guest[M comparable](mark M) Rule {
	return setting(func(s *ruleSet) {
		s.marks = append(s.marks, func() *marker {
			return &marker{
				typ: core.TypeFor[M](s.world), value: mark,
				equals: func(p core.Pointer) bool { return *core.As[M](p) == mark },
				write:  func(p core.Pointer) { *core.As[M](p) = mark },
			}
		})
	})
}

// A marker is the component and the value by which a guest knows its entities.
type marker struct {
	typ    *core.Type
	value  any
	equals func(core.Pointer) bool
	write  func(core.Pointer)
}

// newMarker returns the marker of a Guest rule, or nil if there is none.
func newMarker(rules *ruleSet) (*marker, error) {
	if len(rules.marks) == 0 {
		return nil, nil
	}
	if len(rules.marks) > 1 {
		return nil, errors.New("there can be only one Guest rule")
	}
	k := rules.marks[0]()
	if !k.isSame(k) {
		return nil, fmt.Errorf("the Guest mark %v does not equal itself", k.value)
	}
	return k, nil
}

// isSame reports whether two markers, which may be nil, mark the same entities.
func (k *marker) isSame(other *marker) bool {
	if k == nil || other == nil {
		return k == other
	}
	return k.typ == other.typ && k.value == other.value
}

func (k *marker) isOn(id core.ID) bool {
	p := k.typ.Find(id)
	return p != nil && k.equals(p)
}

// filter returns a copy of readers that skips the resources and the marker's own type.
func (k *marker) filter(readers []*reader) []*reader {
	readers = slices.Clone(readers)
	for i, r := range readers {
		if r != nil && (r.use == wire.Resource || r.typ == k.typ) {
			readers[i] = &reader{binding: &binding{typeRule: &typeRule{use: skipped}, name: r.name}}
		}
	}
	return readers
}

var (
	errNotGuest     = fmt.Errorf("%w: the Mirror has no Guest rule", errors.ErrUnsupported)
	errGuestPredict = fmt.Errorf("%w: the Mirror has a Guest rule", errors.ErrUnsupported)
)

// Repair makes the World of a [Guest] show the newest records again. It undoes what has been done
// to the replicated components, parents and links of the Mirror's entities, makes anew those that
// were destroyed, and shows the hidden ones that now can be. It also makes the parents and links
// whose other ends have come from elsewhere. After [Mirror.Reconnect] it keeps to the last
// connection's records until the next has begun.
//
// Hooks and change lists hear only of real changes, as in [Mirror.Receive]. It takes time in
// proportion to the records, and allocates nothing when nothing differs, unless encoding a
// component does. Without a Guest rule it fails with [errors.ErrUnsupported].
func (m *Mirror) Repair() error {
	if m.scene.guest == nil {
		return failed("Repair", errNotGuest)
	}
	if err := m.begin(); err != nil {
		return failed("Repair", err)
	}
	defer m.end()
	m.resync()
	return failed("Repair", cmp.Or(m.scene.show(), m.scene.repairGuests()))
}

func (s *scene) repairGuests() (err error) {
	s.change(func() {
		for _, e := range s.byAlias {
			if e != nil {
				err = cmp.Or(err, s.updateGuest(e))
			}
		}
		// Links are compared only once every entity that can be there is.
		for _, e := range s.byAlias {
			if e != nil && s.controls(e) && !s.linker.isExact(e) {
				s.linker.queue(e)
			}
		}
	})
	return err
}

// controls reports whether the scene may change the World's entity with e's id.
func (s *scene) controls(e *mirrored) bool {
	return s.guest == nil || e.showing && s.guest.isOn(e.id)
}

// updateGuest makes an entity's components those of its Replica, or else hides it. The host may
// have done anything since the last call, so it compares them all.
func (s *scene) updateGuest(e *mirrored) error {
	added := s.world.Slot(e.id) == 0
	if added {
		if s.makeRoom(); s.world.Room() > 0 {
			if err := s.createGuest(e.id); err != nil {
				return err
			}
		}
	}
	if e.showing = s.guest.isOn(e.id); !e.showing {
		s.linker.stopWaiting(e)
		return nil
	}
	s.types = s.world.AppendTypes(s.types[:0], e.id)
	for _, t := range s.types {
		if !slices.Contains(e.held, t) {
			if _, sent := s.columns[t]; sent {
				e.hold(t)
			}
		}
	}
	state := e.replica.State()
	s.dropTypes(e, state, false)
	for column, value := range state.All() {
		if r := s.readers[column]; r != nil && r.use == wire.Component {
			added = s.putComponent(e, r, value, news, false) || added
		}
	}
	if added {
		s.addRequired(e)
		s.addRequiredBy(s.guest.typ, e.id)
	}
	return nil
}

// createGuest makes an entity that has only the mark.
func (s *scene) createGuest(id core.ID) error {
	if err := s.world.Adopt(id); err != nil {
		return err
	}
	p, _ := s.guest.typ.Set(id)
	s.guest.write(p)
	s.guest.typ.NoteWrite(s.world.Slot(id), true)
	s.linker.arrive(id)
	return nil
}
