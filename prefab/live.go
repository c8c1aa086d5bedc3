package prefab

import (
	"reflect"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/registry"
)

var origins = core.NewKind[core.PerEntity[origin]]()

// An origin is what [LiveInstances] knows of a spawned entity. What it points
// to never changes, so clones and snapshots can share it.
type origin struct {
	owner  libraryID
	recipe *recipe    // These are the values that the entity was last given.
	kept   *keptField // It may be nil.
}

// originOf returns the origin of e, or a zero one.
func originOf(w *registry.World, e registry.Entity) origin {
	cw := (*core.World)(w)
	return origins.Of(cw).Get(cw.Slot(core.ID(e)))
}

// A keptField lists the fields that the game was seen to have changed. They stay
// its own even if the prefab later happens to hold the same value.
type keptField struct {
	fieldOf
	next *keptField
}

func (k *keptField) has(f fieldOf) bool {
	for ; k != nil; k = k.next {
		if k.overlaps(f) {
			return true
		}
	}
	return false
}

// A delta is the way from an old recipe to its current version.
type delta struct {
	to             *recipe // nil if the prefab is gone or broken
	added, removed []part
	edits          []edit
}

// An edit is a component whose values differ between two recipes.
type edit struct {
	from, to part
	fields   []literal.Field
}

func (l *Library) updateInstances(w *registry.World) {
	cw := (*core.World)(w)
	var entities []registry.Entity
	for _, id := range origins.Of(cw).IDs(cw) {
		entities = append(entities, registry.Entity(id))
	}
	// All the deltas come first: applying them runs hooks, which may use l.
	deltas := l.deltas(w, entities)
	for _, e := range entities {
		if o := originOf(w, e); deltas[o.recipe] != nil && deltas[o.recipe].to != nil {
			deltas[o.recipe].apply(w, e, o)
		}
	}
}

func (l *Library) deltas(w *registry.World, entities []registry.Entity) map[*recipe]*delta {
	l.mu.RLock()
	defer l.mu.RUnlock()
	u := updater{l.binding(w).current(l), map[*source][]int{}}
	deltas := map[*recipe]*delta{}
	for _, e := range entities {
		if o := originOf(w, e); o.owner == l.id && deltas[o.recipe] == nil {
			deltas[o.recipe] = diff(o.recipe, u.successor(o.recipe))
		}
	}
	return deltas
}

type updater struct {
	*compiler
	lines map[*source][]int // for an old file, where each child line is now, or -1
}

// successor makes an old recipe again from the current files. Overrides are
// applied again, so the fields they set show no difference.
func (u *updater) successor(old *recipe) *recipe {
	n := u.node(old.node.Name.Text)
	switch {
	case n == nil || n.broken:
		return nil
	case n == old.node && old.line.in == nil:
		return old
	case old.overrides != nil:
		s, _ := override(u.world, n.recipe, old.overrides) // one that no longer fits is skipped
		s.overrides = old.overrides
		return s
	case old.line.in == nil:
		return n.recipe
	}
	if parent := u.node(old.line.in.Name.Text); parent != nil && !parent.broken {
		if u.lines[old.line.in] == nil {
			u.lines[old.line.in] = matchLines(old.line.in, parent.source)
		}
		if i := u.lines[old.line.in][old.line.index]; i >= 0 {
			return parent.children[i]
		}
	}
	return u.bindChild(n, old.line, new(prefabfile.Problems))
}

// matchLines pairs the child lines of two versions of a file: first those that
// read the same, then in order the remaining ones that name the same prefab.
func matchLines(old, next *source) []int {
	match := slices.Repeat([]int{-1}, len(old.Children))
	taken := make([]bool, len(next.Children))
	for _, key := range []func(prefabfile.Line) string{lineText, func(l prefabfile.Line) string { return l.Name.Text }} {
		free := map[string][]int{}
		for i, line := range next.Children {
			if !taken[i] {
				free[key(line)] = append(free[key(line)], i)
			}
		}
		for i, line := range old.Children {
			if k := key(line); match[i] < 0 && len(free[k]) > 0 {
				match[i], free[k] = free[k][0], free[k][1:]
				taken[match[i]] = true
			}
		}
	}
	return match
}

func lineText(line prefabfile.Line) string {
	text := []byte(line.Name.Text)
	for param := range line.Params {
		text = append(append(text, '\n'), param.Text...)
	}
	return string(text)
}

func diff(from, to *recipe) *delta {
	d := &delta{to: to}
	if to == nil || to == from {
		return d
	}
	for _, p := range from.parts {
		if to.index(p.id) < 0 {
			d.removed = append(d.removed, p)
		}
	}
	for _, p := range to.parts {
		if i := from.index(p.id); i < 0 {
			d.added = append(d.added, p)
		} else if fields := differences(p.goType, from.parts[i].value, p.value); fields != nil {
			d.edits = append(d.edits, edit{from.parts[i], p, fields})
		}
	}
	return d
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

// apply updates e. A hook may destroy it at any step.
func (d *delta) apply(w *registry.World, e registry.Entity, o origin) {
	for _, ed := range d.edits {
		current, ok := ed.to.on(e)
		if !ok {
			continue
		}
		fresh, changed := ed.to.detached(), false
		current = current.copy()
		for _, f := range ed.fields {
			switch field := (fieldOf{ed.to.id, f}); {
			case o.kept.has(field):
			case literal.Equal(f.In(current.value), f.In(ed.from.value)):
				f.In(current.value).Set(f.In(fresh.value))
				changed = true
			default:
				o.kept = &keptField{field, o.kept}
			}
		}
		if changed {
			current.store(e)
		}
	}
	for _, p := range d.removed {
		if current, ok := p.on(e); ok && differences(p.goType, current.value, p.value) == nil {
			p.remove(e)
		}
	}
	for _, p := range d.added {
		if _, ok := p.on(e); !ok {
			p.detached().store(e)
		}
	}
	if cw := (*core.World)(w); originOf(w, e).recipe != nil {
		origins.Of(cw).Set(cw, cw.Slot(core.ID(e)), origin{o.owner, d.to, o.kept})
	}
}
