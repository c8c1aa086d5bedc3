package prefab

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/registry"
)

// Overrides replace fields of a prefab's root entity for one spawn. A key is
// "Type.field", "Type.field.sub" or "Type.pN", and a value is written as in a
// file, with @ for the root. A + before a key adds the component if the prefab
// lacks it, and "+Type" with an empty value does only that.
//
// Of several maps the later ones win, but setting one field twice in a map is an
// error. A key that names no field of the prefab is ignored with a warning.
type Overrides map[string]string

// An overrider changes fields in a variant of a recipe, which is where its values go.
type overrider struct {
	valueReader
	world    *registry.World
	original *recipe
	given    []fieldOf
	owned    bool // the variant has its own list of parts
}

// A fieldOf is a field of one component type.
type fieldOf struct {
	id registry.TypeID
	literal.Field
}

func (f fieldOf) overlaps(g fieldOf) bool { return f.id == g.id && f.Overlaps(g.Field) }

func newOverrider(w *registry.World, s *recipe, values valueReader) overrider {
	values.into = s.variant()
	return overrider{valueReader: values, world: w, original: s}
}

func (o *overrider) own() {
	if !o.owned {
		o.into.parts, o.owned = slices.Clone(o.into.parts), true
	}
}

// add gives the variant a component, unless it has one.
func (o *overrider) add(t componentType) {
	o.own()
	o.into.include(t)
	if adds := (pin{id: t.id, adds: true}); !slices.Contains(o.into.pins, adds) {
		o.into.pins = append(o.into.pins, adds)
	}
}

// addNamed carries out "+Type".
func (o *overrider) addNamed(key prefabfile.Token) {
	name, _ := literal.Trim(key.Text[1:])
	if t, ok := typeByName(o.world, name); ok {
		o.add(t)
	} else if !o.problems.Full(true) {
		o.problems.Warnf(key.Offset, "unknown component type %s%s", literal.Show(name), typeHint(o.world, name))
	}
}

// find resolves a key, or reports why it cannot.
func (o *overrider) find(key prefabfile.Token) (fieldOf, bool) {
	t, path, ok := o.split(key.Text)
	if !ok && strings.HasPrefix(key.Text, "+") { // A type's own name may start with one.
		key.Text, _ = literal.Trim(key.Text[1:])
		if t, path, ok = o.split(key.Text); ok {
			o.add(t)
		}
	}
	i := o.into.index(t.id)
	if ok && i >= 0 {
		if field, ok := literal.Find(t.goType, path); ok {
			return fieldOf{t.id, field}, true
		}
	}
	typed, _, dotted := strings.Cut(key.Text, ".")
	switch {
	case o.problems.Full(true):
	case !dotted:
		o.problems.Warnf(key.Offset, "the key %s has no dot; write Type.field or Type.p0", literal.Show(key.Text))
	case !ok && o.namesChild(typed):
		o.problems.Warnf(key.Offset, "%s is a child of %s, and an override cannot reach it; make a prefab that has the change", literal.Show(typed), literal.Show(o.original.node.Name.Text))
	case !ok:
		o.problems.Warnf(key.Offset, "unknown component type %s%s", literal.Show(typed), typeHint(o.world, typed))
	case i >= 0:
		o.problems.Warnf(key.Offset, "%s", o.into.parts[i].noField(path))
	case o.original.node.complete():
		o.problems.Warnf(key.Offset, "prefab %s has no %s to override; to add one, write +%[2]s", literal.Show(o.original.node.Name.Text), t.name)
	}
	return fieldOf{}, false
}

func (o *overrider) namesChild(name string) bool {
	_, ok := o.original.node.childNamed(name)
	return ok
}

// maxTypeName bounds the search for a type's name in a key, in bytes.
const maxTypeName = 256

// split cuts a key after the longest name of a type, since names can hold dots.
func (o *overrider) split(key string) (t componentType, path string, ok bool) {
	for end := min(len(key), maxTypeName+1); ; {
		if end = strings.LastIndexByte(key[:end], '.'); end < 0 {
			return t, "", false
		}
		if t, ok = typeByName(o.world, key[:end]); ok {
			return t, key[end+1:], true
		}
	}
}

func (o *overrider) override(f fieldOf, key, value prefabfile.Token) {
	o.own()
	i := o.into.index(f.id)
	p := &o.into.parts[i]
	if slices.ContainsFunc(o.given, f.overlaps) {
		o.problems.Errorf(key.Offset, "%s is given twice", p.label(f.Field))
		return
	}
	o.given, o.into.pins = append(o.given, f), append(o.into.pins, pin{id: f.id, path: f.Name})
	if i < len(o.original.parts) && p.value == o.original.parts[i].value {
		*p = p.copy()
	}
	o.set(p, f.Field, value)
}

// bindChild returns the child prefab's entity with the overrides of n's i'th line.
func (c *compiler) bindChild(n *node, i int, child *node, values valueReader) *recipe {
	values.climb = 1
	if n.Imported != nil {
		return c.bindImported(child.recipe, &n.Imported.Children[i], values)
	}
	line := n.Children[i]
	if c.world == nil || line.List.Text == "" {
		return child.recipe.variant()
	}
	o := newOverrider(c.world, child.recipe, values)
	for t := range line.Params {
		for skipping := false; t.Text != "" && !o.stopped(); {
			t, skipping = o.next(t, skipping)
		}
	}
	return o.into
}

// next carries out the first override in t, and returns what follows it. Skipping
// says that the one before was reported, so that this may be the rest of its value.
func (o *overrider) next(t prefabfile.Token, skipping bool) (rest prefabfile.Token, skipped bool) {
	if name, rest, ok := prefabfile.CutAddition(t); ok && !skipping {
		o.addNamed(name)
		return rest, false
	}
	key, text, named := prefabfile.CutOverride(t)
	if !named && !skipping {
		o.problems.Errorf(t.Offset, "%s", prefabfile.UnnamedOverride)
	}
	var field fieldOf
	if named {
		field, named = o.find(key)
	}
	if !named {
		_, rest, _ = prefabfile.CutValue(text, false)
		return rest, true
	}
	text, rest = cutValue(text, field.Field)
	o.override(field, key, text)
	return rest, false
}

// override returns s with a spawn's overrides, and their problems. The offset of
// a problem means nothing, and its message names the key.
func (c *compiler) override(s *recipe, overrides []Overrides) (*recipe, []prefabfile.Problem) {
	var problems prefabfile.Problems
	var refs []*ref
	o := newOverrider(c.world, s, valueReader{problems: &problems, found: &refs})
	for _, m := range overrides {
		o.given = o.given[:0]
		for _, name := range slices.Sorted(maps.Keys(m)) { // A + sorts before any letter.
			before := len(problems.List)
			key := prefabfile.Token{Text: name}
			if _, _, dotted := o.split(strings.TrimPrefix(name, "+")); strings.HasPrefix(name, "+") && !dotted && m[name] == "" {
				o.addNamed(key)
			} else if field, ok := o.find(key); ok {
				o.override(field, key, prefabfile.Token{Text: m[name]})
			}
			for ; len(refs) > 0; refs = refs[1:] {
				c.resolveOverride(s.node, refs[0], &problems)
			}
			for i := before; i < len(problems.List); i++ {
				p := &problems.List[i]
				p.Msg = literal.Printable(fmt.Sprintf("spawn %s: override %s: %s", literal.Show(s.node.Name.Text), literal.Show(name), p.Msg))
			}
		}
	}
	return o.into, problems.List
}

func (c *compiler) resolveOverride(n *node, r *ref, problems *prefabfile.Problems) {
	var problem *prefabfile.Problem
	if r.Up > 0 {
		problems.Errorf(0, "^ leads outside the spawn; give that entity's UUID")
	} else if r.to, problem = c.descend(n, r.Steps); problem != nil {
		problems.Add(*problem)
	}
}

// An overrideError is a mistake in [Overrides], which has no place in a file.
type overrideError struct{ prefabfile.Problem }

func (e overrideError) Error() string { return e.Msg }
func (e overrideError) Unwrap() error { return e.Err }

// reportOverrides logs the warnings about a spawn's overrides and returns the errors.
func (l *Library) reportOverrides(problems []prefabfile.Problem) error {
	var errs []error
	for _, p := range problems {
		if !p.Fails(l.strict) {
			l.warn(p.Msg)
		} else {
			errs = append(errs, overrideError{p})
		}
	}
	return errors.Join(errs...)
}
