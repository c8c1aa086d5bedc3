package replicate

import (
	"cmp"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/core/links"
	"github.com/muster/muster/replicate/internal/wire"
)

// ownParts is what an entity had before a predicted step, of the sorts that the server sends.
// What the step adds to that is taken away again, and what the client added before is not.
type ownParts struct {
	types         []*core.Type // These are not held.
	parent, links bool
}

// each calls f with the resources and with every entity, some perhaps twice.
func (s *scene) each(f func(*mirrored)) {
	if s.resources.replica != nil {
		f(&s.resources)
	}
	for _, e := range s.byAlias {
		if e != nil {
			f(e)
		}
	}
	for _, list := range [...][]*mirrored{s.lingering, s.stale, s.predictor.entities} {
		for _, e := range list {
			if e.replica == nil {
				f(e)
			}
		}
	}
}

// partsOf returns what an entity has now. It may use the memory of a list.
func (s *scene) partsOf(e *mirrored, list []*core.Type) (parts ownParts) {
	if list = list[:0]; e == &s.resources {
		for _, r := range s.readers {
			if r != nil && r.use == wire.Resource && r.typ.Resource() != nil && !slices.Contains(e.held, r.typ) {
				list = append(list, r.typ)
			}
		}
		return ownParts{types: list}
	}
	s.types = s.world.AppendTypes(s.types[:0], e.id)
	for _, t := range s.types {
		if slices.Contains(e.held, t) {
			continue
		}
		if _, sent := s.columns[t]; sent {
			list = append(list, t)
		}
	}
	parts = ownParts{types: list, parent: s.world.Parent(e.id) != core.ID{}}
	for _, r := range s.linker.relations {
		parts.links = parts.links || r.reader != nil && r.typ.LinkCount(e.id, links.Source) > 0
	}
	return parts
}

// noteOwnParts must come before the steps that repair follows.
func (s *scene) noteOwnParts() {
	s.each(func(e *mirrored) { e.own = s.partsOf(e, e.own.types) })
}

// repair undoes what predicted steps did to all that is mirrored and not predicted.
func (s *scene) repair() (err error) {
	s.change(func() {
		s.each(func(e *mirrored) {
			now := s.partsOf(e, s.added)
			for _, t := range now.types {
				if !slices.Contains(e.own.types, t) {
					e.hold(t)
				}
			}
			e.links.parented = e.links.parented || now.parent && !e.own.parent
			e.links.linked = e.links.linked || now.links && !e.own.links
			if s.added = now.types; e.replica != nil {
				err = cmp.Or(err, s.update(e, repair))
			}
		})
	})
	return err
}
