package view

import (
	"errors"
	"fmt"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
)

// A Filter is a condition on the entities of a view. All of a view's Filters
// must hold. The zero Filter is ignored.
type Filter struct {
	op     core.Op
	key    core.Key
	target core.ID
	anyOf  []Filter
}

// With requires the component T, without handing it out.
func With[T any]() Filter { return Filter{op: core.With, key: core.KeyFor[T]()} }

// Without excludes the entities that have the component T.
func Without[T any]() Filter { return Filter{op: core.Without, key: core.KeyFor[T]()} }

// AnyOf requires at least one of some Filters to hold. With none, nothing matches.
func AnyOf(filters ...Filter) Filter { return Filter{op: core.Never, anyOf: filters} }

// Optional lets entities lack T, which is one of the view's own components.
// Its pointer, or its slice in a chunk, is then nil. Building the view panics
// if T is not one of them, or if this Filter is inside [AnyOf].
func Optional[T any]() Filter { return Filter{op: core.Optional, key: core.KeyFor[T]()} }

// IncludeDisabled keeps the entities that have [registry.Disabled], which a view
// skips unless it names that type. Building the view panics if this Filter is
// inside [AnyOf].
func IncludeDisabled() Filter { return Filter{op: core.IncludeDisabled} }

// Linked requires a link of the [registry.Relation] T from the entity to any target.
func Linked[T any]() Filter { return Filter{op: core.With, key: core.RelationKey[T]()} }

// Unlinked excludes the entities that [Linked] would require.
func Unlinked[T any]() Filter { return Filter{op: core.Without, key: core.RelationKey[T]()} }

// LinkedTo requires a link of the [registry.Relation] T from the entity to
// target. The cost of a loop then follows the number of links to target.
func LinkedTo[T any](target registry.Entity) Filter {
	return Filter{op: core.LinkedTo, key: core.RelationKey[T](), target: core.ID(target)}
}

// selectFrom changes nothing that a reader can see, and allocates only the
// first time that a World meets these columns and filters, or for a second LinkedTo.
func selectFrom(w *registry.World, filters []Filter, columns ...core.Key) core.Selection {
	var few [4]core.Term
	var target core.ID
	quick, linked := len(filters) <= len(few), false
	for i := 0; quick && i < len(filters); i++ {
		f := &filters[i]
		few[i].Op, few[i].Ref = f.op, uintptr(f.key)
		if f.op == core.LinkedTo && !linked {
			target, linked = f.target, true
		} else {
			quick = f.op == core.With || f.op == core.Without || f.op == core.IncludeDisabled
		}
	}
	if quick {
		if sel, ok := (*core.World)(w).Known(columns, few[:len(filters)], target); ok {
			return sel
		}
	}
	return selectAny(w, filters, columns)
}

func selectAny(w *registry.World, filters []Filter, columns []core.Key) core.Selection {
	terms := make([]core.Term, 0, 12)
	targets := make([]core.ID, 0, 2)
	for _, key := range columns {
		terms = append(terms, core.Term{Op: core.Column, Ref: uintptr(key)})
	}
	for i := range filters {
		if f := &filters[i]; f.op == core.Optional {
			makeOptional(terms[:len(columns)], f.key)
		} else {
			terms, targets = f.flatten(terms, targets, false)
		}
	}
	return (*core.World)(w).Select(terms, targets)
}

func makeOptional(columns []core.Term, key core.Key) {
	found := false
	for i := range columns {
		if columns[i].Ref == uintptr(key) {
			columns[i].Op, found = core.Optional, true
		}
	}
	if !found {
		panic(fmt.Errorf("muster: Optional names %v, which is not one of the view's components", key.GoType()))
	}
}

// flatten appends f as one clause or, with or, to the last clause.
func (f *Filter) flatten(terms []core.Term, targets []core.ID, or bool) ([]core.Term, []core.ID) {
	switch f.op {
	case 0:
		return terms, targets
	case core.Optional:
		panic(fmt.Errorf("muster: Optional[%v] cannot be inside AnyOf", f.key.GoType()))
	case core.IncludeDisabled:
		if or {
			panic(errors.New("muster: IncludeDisabled cannot be inside AnyOf"))
		}
	case core.LinkedTo:
		targets = append(targets, f.target)
	}
	terms = append(terms, core.Term{Op: f.op, Or: or, Ref: uintptr(f.key)})
	for i := range f.anyOf {
		terms, targets = f.anyOf[i].flatten(terms, targets, true)
	}
	return terms, targets
}
