package view

import (
	"iter"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
)

// A Query selects entities by type id. It is a small value that can be kept,
// and narrowing it leaves the original as it was. An id that the World does not
// know is a type that no entity has.
type Query struct{ sel core.Selection }

// All selects the entities that have every one of the types. With none, it
// selects every entity that has a component.
func All(w *registry.World, types ...registry.TypeID) Query {
	if len(types) == 0 {
		return query(w, []core.Term{{Op: core.AnyComponent}})
	}
	return query(w, clauses(make([]core.Term, 0, 16), core.With, types))
}

// Any selects the entities that have at least one of the types. With none, it
// selects nothing.
func Any(w *registry.World, types ...registry.TypeID) Query {
	return query(w, anyClause(make([]core.Term, 0, 16), types))
}

// Excluding selects the entities that have none of the types, those with no
// components included. With none, it selects every entity.
func Excluding(w *registry.World, types ...registry.TypeID) Query {
	return query(w, clauses(make([]core.Term, 0, 16), core.Without, types))
}

// Everything selects every entity, those with no components included. Like any
// Query it skips the disabled, until [Query.IncludeDisabled].
func Everything(w *registry.World) Query { return query(w, nil) }

func query(w *registry.World, terms []core.Term) Query {
	return Query{(*core.World)(w).Select(terms, nil)}
}

func clauses(terms []core.Term, op core.Op, types []registry.TypeID) []core.Term {
	for _, id := range types {
		terms = append(terms, core.Term{Op: op, ByID: true, Ref: uintptr(id)})
	}
	return terms
}

func anyClause(terms []core.Term, types []registry.TypeID) []core.Term {
	terms = clauses(append(terms, core.Term{Op: core.Never}), core.With, types)
	for i := range types {
		terms[i+1].Or = true
	}
	return terms
}

// With narrows q to the entities that have every one of the types.
func (q Query) With(types ...registry.TypeID) Query {
	return Query{q.sel.Narrow(clauses(make([]core.Term, 0, 16), core.With, types))}
}

// WithAny narrows q to the entities that have at least one of the types.
func (q Query) WithAny(types ...registry.TypeID) Query {
	return Query{q.sel.Narrow(anyClause(make([]core.Term, 0, 16), types))}
}

// Without narrows q to the entities that have none of the types.
func (q Query) Without(types ...registry.TypeID) Query {
	return Query{q.sel.Narrow(clauses(make([]core.Term, 0, 16), core.Without, types))}
}

// IncludeDisabled widens q to the entities that have [registry.Disabled], which a
// Query skips unless it names that type.
func (q Query) IncludeDisabled() Query {
	return Query{q.sel.Narrow([]core.Term{{Op: core.IncludeDisabled}})}
}

// Entities returns a loop over the entities.
func (q Query) Entities() iter.Seq[registry.Entity] {
	return func(yield func(registry.Entity) bool) {
		var c core.Cursor
	runs:
		for c.OpenIDs(q.sel); c.NextRows(); {
			w, keys, count := c.Stretch()
			for i := 0; yield(registry.Entity(w.KeyID(keys, i))); i, count = i+1, count-1 {
				if count <= w.Version() && (c.GatheredAt != w.Version() || count == 0) {
					c.Left = count
					continue runs
				}
			}
			c.Close()
			return
		}
	}
}

// Count returns the number of entities.
func (q Query) Count() int { return q.sel.Count() }

// Contains reports whether e is one of the entities.
func (q Query) Contains(e registry.Entity) bool { return q.sel.Find(core.ID(e), nil) }

// single returns the only entity of a selection, and stores where its values are.
func single(sel core.Selection, values []core.Pointer) (registry.Entity, error) {
	switch id, n := sel.Only(); n {
	case 0:
		return registry.Entity{}, ErrNone
	case 1:
		sel.Find(id, values)
		return registry.Entity(id), nil
	}
	return registry.Entity{}, ErrMany
}
