package prefab

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/registry"
)

// bindComponents applies n's extends, without and component lines, in that order.
func (c *compiler) bindComponents(n *node, refs *[]*ref) *recipe {
	s := &recipe{node: n}
	if c.world == nil {
		return s
	}
	if n.base != nil {
		s.parts, s.refs = slices.Clone(n.base.recipe.parts[:n.base.written]), n.base.recipe.refs
	}
	name := nameType(c.world)
	named := part{componentType: name, value: reflect.ValueOf(new(registry.Name(n.Name.Text))).Elem()}
	s.put(named)

	dropped := map[registry.TypeID]prefabfile.Token{}
	for _, token := range n.Without {
		t, ok := c.typeOnce(n, token, dropped)
		if !ok {
			continue
		}
		if i := s.index(t.id); i >= 0 {
			s.parts = slices.Delete(s.parts, i, i+1)
		} else if n.Extends.Text == "" || n.base != nil && n.base.complete() && n.base.recipe.index(t.id) < 0 {
			n.problems.Warnf(token.Offset, "%s is not inherited, so there is nothing to drop", t.name)
		}
	}

	given := map[registry.TypeID]prefabfile.Token{}
	for _, line := range n.Components {
		t, ok := c.typeOnce(n, line.Name, given)
		if !ok {
			continue
		}
		p := t.defaultPart()
		if i := s.index(t.id); i >= 0 {
			p = s.parts[i].copy()
		}
		f := filler{part: p, valueReader: valueReader{problems: &n.problems, in: n.source, into: s, found: refs}}
		f.fill(line, 0)
		if p = f.part; t.id == name.id {
			p = named
		}
		s.put(p)
	}
	n.written = len(s.parts)
	s.addRequired()
	for _, token := range n.Without {
		if t, ok := typeByName(c.world, token.Text); ok && s.index(t.id) >= n.written {
			n.problems.Warnf(token.Offset, "%s stays, since another component requires it", t.name)
		}
	}
	return s
}

// complete reports whether n's whole chain of bases was found. If not, what it
// seems to lack is not worth a message.
func (n *node) complete() bool {
	for depth := 0; n != nil && depth <= maxDepth; depth++ {
		if n.Extends.Text == "" {
			return true
		}
		n = n.base
	}
	return false
}

// typeOnce finds the type that a line names. Parsing has caught a name given
// twice, but only the World knows aliases.
func (c *compiler) typeOnce(n *node, name prefabfile.Token, seen map[registry.TypeID]prefabfile.Token) (componentType, bool) {
	t, ok := typeByName(c.world, name.Text)
	if !ok {
		if !n.problems.Full(true) {
			n.problems.Warnf(name.Offset, "unknown component type %s%s", literal.Show(name.Text), typeHint(c.world, name.Text))
		}
		return t, false
	}
	if first, twice := seen[t.id]; twice {
		n.problems.Errorf(name.Offset, "%s is given twice; the first is %s on line %d", t.name, literal.Show(first.Text), n.lineOf(first))
		return t, false
	}
	seen[t.id] = name
	return t, true
}

// A filler stores the parameters of one component or link line in its part.
type filler struct {
	part
	valueReader
	given    []literal.Field
	position int
	named    bool // a named parameter has been seen
	skipping bool // inside a parameter that has been reported
}

// fill stores the parameters of a line, after skipping some.
func (f *filler) fill(line prefabfile.Line, skip int) {
	for param := range line.Params {
		if f.stopped() {
			return
		}
		if skip--; skip < 0 {
			f.fillRest(param)
		}
	}
}

// fillRest stores what the parser took for one parameter. It cut at the slashes
// with a space beside them, and here the fields' types decide about the others.
func (f *filler) fillRest(param prefabfile.Token) {
	for f.skipping = false; param.Text != "" && !f.stopped(); {
		param = f.next(param)
	}
}

// next stores the first parameter in t and returns what follows it.
func (f *filler) next(t prefabfile.Token) (rest prefabfile.Token) {
	field, text, ok := f.field(t)
	if f.skipping = !ok; !ok {
		_, rest, _ = prefabfile.CutValue(text, false)
		return rest
	}
	value, rest := cutValue(text, field)
	switch {
	case value.Text == "" && strings.HasPrefix(t.Text, "/"):
		f.problems.Errorf(t.Offset, "%s", prefabfile.EmptyParam)
	case slices.ContainsFunc(f.given, field.Overlaps):
		f.problems.Errorf(t.Offset, "%s is given twice", f.label(field))
	default:
		f.given = append(f.given, field)
		f.set(&f.part, field, value)
	}
	return rest
}

// field finds the field of the parameter that t starts with, and its value's start.
func (f *filler) field(t prefabfile.Token) (_ literal.Field, text prefabfile.Token, ok bool) {
	name, text, named := prefabfile.CutField(t)
	fields := literal.Fields(f.goType)
	switch {
	case named:
		f.named = true
		field, ok := literal.Find(f.goType, name.Text)
		if !ok && !f.problems.Full(true) {
			f.problems.Warnf(name.Offset, "%s", f.noField(name.Text))
		}
		return field, text, ok
	case f.skipping:
	case f.named:
		f.problems.Errorf(t.Offset, "%s", prefabfile.PositionalLate)
	case f.position < len(fields):
		f.position++
		return fields[f.position-1], text, true
	case f.position == len(fields):
		f.position++ // one warning covers all the rest
		f.problems.Warnf(t.Offset, "surplus parameter %s: %s takes %s", literal.Show(t.Text), f.name, countOrNone(len(fields)))
	}
	return literal.Field{}, text, false
}

func countOrNone(n int) string {
	if n == 0 {
		return "none"
	}
	return strconv.Itoa(n)
}

// cutValue splits the value of field off the front of t.
func cutValue(t prefabfile.Token, field literal.Field) (value, rest prefabfile.Token) {
	isText := literal.KindOf(field.Type) == literal.String
	if !isText && field.Type.Kind() == reflect.String && strings.Contains(t.Text, "/") {
		// A string with its own UnmarshalText may be a path or an enum.
		isText = literal.Parse(t.Text, reflect.New(field.Type).Elem()) == nil
	}
	value, rest, _ = prefabfile.CutValue(t, isText)
	return value, rest
}

func (p part) label(field literal.Field) string { return p.name + "." + field.Name }

func (p part) noField(path string) string {
	return fmt.Sprintf("%s has no field %s%s", p.name, literal.Show(path), literal.FieldHint(p.goType, path))
}
