package prefab

import (
	"reflect"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/origin"
	"github.com/muster/muster/registry"
)

// A delta is the way from the values that an entity was given to newer ones.
type delta struct {
	added, removed []part
	revised        []revision
	mend           func(merged, had, old, next any) bool // It may be nil; see prefabfile.Imported.
}

// A revision is a component whose values differ between the two.
type revision struct {
	from, to part
	fields   []literal.Field
}

func diff(from, to *origin.Given, mend func(merged, had, old, next any) bool) *delta {
	d := &delta{mend: mend}
	find := func(g *origin.Given, t *core.Type) int {
		return slices.IndexFunc(g.Values, func(v origin.Value) bool { return v.Type == t })
	}
	for _, v := range from.Values {
		if find(to, v.Type) < 0 {
			d.removed = append(d.removed, partOf(v))
		}
	}
	for _, v := range to.Values {
		if i := find(from, v.Type); i < 0 {
			d.added = append(d.added, partOf(v))
		} else if ed := revise(from.Values[i], v); ed.fields != nil {
			d.revised = append(d.revised, ed)
		}
	}
	return d
}

func revise(from, to origin.Value) revision {
	return revision{partOf(from), partOf(to), differences(to.Type.GoType(), from.Data, to.Data)}
}

// differences returns the innermost fields in which two components differ.
func differences(t reflect.Type, a, b reflect.Value) (fields []literal.Field) {
	for _, f := range literal.Leaves(t) {
		if !literal.Equal(f.In(a), f.In(b)) {
			fields = append(fields, f)
		}
	}
	return fields
}

// apply gives e the new values and components, and returns the fields that are now
// known to be the game's. The hooks are being withheld.
func (d *delta) apply(w *core.World, e registry.Entity, kept *origin.Kept) *origin.Kept {
	for _, ed := range d.revised {
		had, ok := ed.to.on(e)
		if !ok {
			continue
		}
		var merged part
		var changed bool
		merged, changed, kept = ed.merged(had, kept)
		if d.mend != nil && d.mend(merged.pointer(), had.pointer(), ed.from.pointer(), ed.to.pointer()) || changed {
			merged.store(e)
		}
	}
	addMissing(w, e, d.added)
	return kept
}

// removeOld takes from e the components that its prefab has lost, unless the game
// has changed them or one that stays requires them. A hook may destroy e at any step.
func (d *delta) removeOld(w *core.World, e registry.Entity) {
	if d.removed == nil {
		return
	}
	going := slices.DeleteFunc(slices.Clone(d.removed), func(p part) bool {
		current, ok := p.on(e)
		return !ok || differences(p.goType, current.value, p.value) != nil
	})
	var required []*core.Type
	for _, t := range w.AppendTypes(nil, core.ID(e)) {
		if !slices.ContainsFunc(going, func(p part) bool { return p.core == t }) {
			required = append(required, t.Required()...)
		}
	}
	for _, p := range going {
		if !slices.Contains(required, p.core) {
			p.remove(e)
		}
	}
}

// addMissing gives e those of some parts that it lacks.
func addMissing(w *core.World, e registry.Entity, parts []part) {
	if len(parts) == 0 || !w.Changeable(core.ID(e)) {
		return
	}
	slot := w.Slot(core.ID(e))
	parts = slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.core.At(slot) != nil })
	for _, p := range parts {
		p.core.Place(slot, p.detached().address())
	}
	for _, p := range parts {
		p.core.AddRequired(slot)
	}
}

// merged returns a copy of current with each new value that the game has left room for.
func (ed revision) merged(current part, kept *origin.Kept) (_ part, changed bool, _ *origin.Kept) {
	fresh, current := ed.to.detached(), current.copy()
	for _, f := range ed.fields {
		switch {
		case isKept(kept, ed.to.core, f):
		case merge(f.In(current.value), f.In(ed.from.value), f.In(fresh.value), 0):
			changed = true
		case !hasGroups(f.Type) || f.In(current.value).Len() != f.In(ed.from.value).Len():
			kept = &origin.Kept{Type: ed.to.core, Path: f.Name, Next: kept}
		}
	}
	return current, changed, kept
}

func isKept(kept *origin.Kept, t *core.Type, f literal.Field) bool {
	for ; kept != nil; kept = kept.Next {
		if kept.Type != t {
			continue
		}
		if old, ok := literal.Find(t.GoType(), kept.Path); ok && old.Overlaps(f) { // The path may be from an older game.
			return true
		}
	}
	return false
}

// hasGroups reports whether t is a list or an array of groups.
func hasGroups(t reflect.Type) bool {
	kind := literal.KindOf(t)
	return (kind == literal.Slice || kind == literal.Array) && literal.KindOf(t.Elem()) == literal.Struct
}

// merge takes current from old to next wherever it still equals old, and reports
// whether that changed anything. It writes through no slice.
func merge(current, old, next reflect.Value, depth int) (changed bool) {
	switch t := current.Type(); {
	case depth > literal.MaxDepth || literal.Equal(old, next):
	case literal.KindOf(t) == literal.Struct:
		for _, f := range literal.Fields(t) {
			changed = merge(f.In(current), f.In(old), f.In(next), depth+1) || changed
		}
	case hasGroups(t) && current.Len() == old.Len():
		return mergeGroups(current, old, next, depth+1)
	case literal.Equal(current, old):
		current.Set(next)
		return true
	}
	return changed
}

// mergeGroups is merge item by item. If items have come or gone, those that are
// the same at the end of both lists are paired, and the others from the start.
func mergeGroups(current, old, next reflect.Value, depth int) (changed bool) {
	had, has := old.Len(), next.Len()
	list := reflect.New(current.Type()).Elem()
	if list.Kind() == reflect.Slice {
		list.Set(reflect.MakeSlice(list.Type(), has, has))
	}
	head, tail := 0, 0
	for head < min(had, has) && literal.Equal(old.Index(head), next.Index(head)) {
		head++
	}
	for head+tail < min(had, has) && literal.Equal(old.Index(had-1-tail), next.Index(has-1-tail)) {
		tail++
	}
	for i := range has {
		switch item := list.Index(i); {
		case i >= has-tail:
			item.Set(current.Index(i - has + had))
		case i >= had-tail:
			item.Set(next.Index(i))
		default:
			item.Set(current.Index(i))
			changed = merge(item, old.Index(i), next.Index(i), depth) || changed
		}
	}
	if changed = changed || had != has; changed {
		current.Set(list)
	}
	return changed
}
