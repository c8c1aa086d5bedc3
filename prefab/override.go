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
// file. Of several maps the later ones win, but setting one field twice in a map
// is an error. A key that names no field of the prefab is ignored with a warning.
type Overrides map[string]string

// An overrider changes fields in a variant of a recipe.
type overrider struct {
	world    *registry.World
	original *recipe
	variant  *recipe
	problems *prefabfile.Problems
	given    []fieldOf
	owned    bool // the variant has its own list of parts
}

// A fieldOf is a field of one component type.
type fieldOf struct {
	id registry.TypeID
	literal.Field
}

func (f fieldOf) overlaps(g fieldOf) bool { return f.id == g.id && f.Overlaps(g.Field) }

func newOverrider(w *registry.World, s *recipe, problems *prefabfile.Problems) overrider {
	return overrider{world: w, original: s, variant: &recipe{node: s.node, parts: s.parts}, problems: problems}
}

// find resolves a key, or reports why it cannot.
func (o *overrider) find(key prefabfile.Token) (fieldOf, bool) {
	t, path, ok := o.split(key.Text)
	i := o.variant.index(t.id)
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
	case !ok:
		o.problems.Warnf(key.Offset, "unknown component type %s%s", literal.Show(typed), typeHint(o.world, typed))
	case i >= 0:
		o.problems.Warnf(key.Offset, "%s", o.variant.parts[i].noField(path))
	case o.original.node.complete():
		o.problems.Warnf(key.Offset, "prefab %s has no %s to override", literal.Show(o.original.node.Name.Text), t.name)
	}
	return fieldOf{}, false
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

func (o *overrider) set(f fieldOf, key, value prefabfile.Token) {
	if !o.owned {
		o.variant.parts, o.owned = slices.Clone(o.variant.parts), true
	}
	i := o.variant.index(f.id)
	p := &o.variant.parts[i]
	if slices.ContainsFunc(o.given, f.overlaps) {
		o.problems.Errorf(key.Offset, "%s is given twice", p.label(f.Field))
		return
	}
	o.given = append(o.given, f)
	if p.value == o.original.parts[i].value {
		*p = p.copy()
	}
	p.set(f.Field, value, o.problems)
}

// A childLine is one of a file's child lines.
type childLine struct {
	in    *source
	index int
}

// bindChild returns the child prefab's entity with the line's overrides.
func (c *compiler) bindChild(child *node, line childLine, problems *prefabfile.Problems) *recipe {
	written := line.in.Children[line.index]
	if c.world == nil || written.List.Text == "" {
		return &recipe{node: child, parts: child.recipe.parts, line: line}
	}
	o := newOverrider(c.world, child.recipe, problems)
	o.variant.line = line
	for t := range written.Params {
		for skipping := false; t.Text != "" && !problems.Full(false); {
			key, text, named := prefabfile.CutOverride(t)
			if !named && !skipping {
				problems.Errorf(t.Offset, "%s", prefabfile.UnnamedOverride)
			}
			var field fieldOf
			if named {
				field, named = o.find(key)
			}
			if skipping = !named; skipping {
				_, t, _ = prefabfile.CutValue(text, false)
				continue
			}
			text, t = cutValue(text, field.Field)
			o.set(field, key, text)
		}
	}
	return o.variant
}

// override returns s with a spawn's overrides, and their problems. The offset of
// a problem means nothing, and its message names the key.
func override(w *registry.World, s *recipe, overrides []Overrides) (*recipe, []prefabfile.Problem) {
	var problems prefabfile.Problems
	o := newOverrider(w, s, &problems)
	for _, m := range overrides {
		o.given = o.given[:0]
		for _, name := range slices.Sorted(maps.Keys(m)) {
			before := len(problems.List)
			key := prefabfile.Token{Text: name}
			if field, ok := o.find(key); ok {
				o.set(field, key, prefabfile.Token{Text: m[name]})
			}
			for i := before; i < len(problems.List); i++ {
				p := &problems.List[i]
				p.Msg = literal.Printable(fmt.Sprintf("spawn %s: override %s: %s", literal.Show(s.node.Name.Text), literal.Show(name), p.Msg))
			}
		}
	}
	return o.variant, problems.List
}

// An overrideError is a mistake in [Overrides], which has no place in a file.
type overrideError struct{ prefabfile.Problem }

func (e overrideError) Error() string { return e.Msg }
func (e overrideError) Unwrap() error { return e.Err }

// reportOverrides logs the warnings about a spawn's overrides and returns the errors.
func (l *Library) reportOverrides(problems []prefabfile.Problem) error {
	var errs []error
	for _, p := range problems {
		if p.Warning && !l.strict {
			l.warn(p.Msg)
		} else {
			errs = append(errs, overrideError{p})
		}
	}
	return errors.Join(errs...)
}
