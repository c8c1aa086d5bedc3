package literal

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/muster/muster/internal/suggest"
	"github.com/muster/muster/internal/typeinfo"
)

// A Field is a part of a component that takes a value.
type Field struct {
	Name  string // as written in a file: "maxHealth", "armor.front", "p0"
	Index []int  // for reflect.Value.FieldByIndex; empty for the whole component
	Type  reflect.Type
	// Transient is set if the field, or a struct around it, is tagged `save:"-"`.
	Transient bool

	tags     tags
	goName   string
	oldNames []string
	embedded bool
	optional bool // A group in order may end before it.
}

// tags are what a field's tag allows in a vector.
type tags uint8

const (
	uniform tags = 1 << iota // One number fills it.
	color                    // A further number, for alpha, is dropped.
)

func tagsOf(f typeinfo.Field) tags {
	switch {
	case f.Uniform:
		return uniform
	case f.Color:
		return color
	}
	return 0
}

// In returns the field within a value of its component type.
func (f Field) In(component reflect.Value) reflect.Value {
	for _, i := range f.Index {
		component = component.Field(i)
	}
	return component
}

// Parse is like the function [Parse], for this field of an addressable
// component, and honours the field's tag.
func (f Field) Parse(text string, component reflect.Value) error {
	if err := new(Reader).Read(text, f, component); err != nil {
		return err
	}
	return nil
}

// Overlaps reports whether two fields of one component are the same, or one
// holds the other.
func (f Field) Overlaps(g Field) bool {
	n := min(len(f.Index), len(g.Index))
	return slices.Equal(f.Index[:n], g.Index[:n])
}

// within returns f as seen from the struct that holds outer.
func (f Field) within(outer Field) Field {
	f.Name = outer.Name + "." + f.Name
	f.Index = slices.Concat(outer.Index, f.Index)
	f.Transient = f.Transient || outer.Transient
	return f
}

// Fields returns the parameters of component type t in positional order: the
// exported fields of a struct, except those tagged `prefab:"-"`. Any other type,
// a quaternion, and a struct that only UnmarshalText can fill have the single
// parameter p0. The caller must not change the result.
func Fields(t reflect.Type) []Field {
	if underlyingKind(t) == Struct {
		if fields := structFields(t); len(fields) > 0 || KindOf(t) != Custom {
			return fields
		}
	}
	return []Field{{Name: "p0", Type: t}}
}

// Leaves is like [Fields], with each nested struct replaced by its own fields.
func Leaves(t reflect.Type) []Field {
	var leaves []Field
	for _, f := range Fields(t) {
		if KindOf(f.Type) != Struct {
			leaves = append(leaves, f)
			continue
		}
		for _, inner := range Leaves(f.Type) {
			leaves = append(leaves, inner.within(f))
		}
	}
	return leaves
}

// Find resolves a dotted path in component type t. Each step is a field's name
// or former name in any letter case, or pN for the Nth field.
func Find(t reflect.Type, path string) (Field, bool) {
	step, rest, nested := strings.Cut(path, ".")
	f, ok := findStep(Fields(t), step)
	if !ok || !nested {
		return f, ok
	}
	if KindOf(f.Type) != Struct {
		return Field{}, false
	}
	inner, ok := Find(f.Type, rest)
	return inner.within(f), ok
}

// FieldHint returns the end of a message about a path that [Find] refused: the
// nearest field, or else the fields there are.
func FieldHint(t reflect.Type, path string) string {
	names := fieldNames(Leaves(t))
	if hint := suggest.Hint(path, slices.Values(names)); hint != "" || len(names) == 0 {
		return hint
	}
	return "; it has " + Shorten(strings.Join(names, ", "), 200)
}

func findStep(fields []Field, step string) (Field, bool) {
	if f, ok := findNamed(fields, step); ok {
		return f, true
	}
	if len(step) > 1 && (step[0] == 'p' || step[0] == 'P') {
		if n, err := strconv.ParseUint(step[1:], 10, 31); err == nil && int(n) < len(fields) {
			return fields[n], true
		}
	}
	return findFormer(fields, step)
}

// findFormer finds a field by a name that its save tag says it had.
func findFormer(fields []Field, name string) (Field, bool) {
	for _, f := range fields {
		if slices.ContainsFunc(f.oldNames, func(old string) bool { return strings.EqualFold(old, name) }) {
			return f, true
		}
		if f.embedded && KindOf(f.Type) == Struct {
			if inner, ok := findFormer(structFields(f.Type), name); ok {
				return inner.within(f), true
			}
		}
	}
	return Field{}, false
}

// findNamed also finds the fields that embedded structs promote.
func findNamed(fields []Field, name string) (Field, bool) {
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.goName == name }); i >= 0 {
		return fields[i], true
	}
	if i := slices.IndexFunc(fields, func(f Field) bool { return strings.EqualFold(f.Name, name) }); i >= 0 {
		return fields[i], true
	}
	for _, f := range fields {
		if f.embedded && KindOf(f.Type) == Struct {
			if inner, ok := findNamed(structFields(f.Type), name); ok {
				return inner.within(f), true
			}
		}
	}
	return Field{}, false
}

var fieldCache sync.Map // reflect.Type to []Field

func structFields(t reflect.Type) []Field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]Field)
	}
	var fields []Field
	for _, f := range typeinfo.Of(t).Fields {
		switch {
		case f.NoPrefab || !f.IsReachable():
		case f.Exported:
			fields = append(fields, Field{
				Name: lowerCamel(f.Name), Index: []int{f.Index}, Type: f.Type.Go,
				tags: tagsOf(f), optional: f.Optional, Transient: f.Transient, goName: f.Name, oldNames: f.OldNames, embedded: f.Embedded,
			})
		default:
			// The struct itself cannot be set, but the fields it promotes can.
			for _, inner := range structFields(f.Type.Go) {
				inner.Index = slices.Concat([]int{f.Index}, inner.Index)
				inner.Transient = inner.Transient || f.Transient
				if visible, ok := t.FieldByName(inner.goName); ok && slices.Equal(visible.Index, inner.Index) {
					fields = append(fields, inner)
				}
			}
		}
	}
	for i := range fields {
		// Of ID and Id, the second is only reachable by position.
		if slices.ContainsFunc(fields[:i], func(f Field) bool { return strings.EqualFold(f.Name, fields[i].Name) }) {
			fields[i].Name = "p" + strconv.Itoa(i)
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

func fieldNames(fields []Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}

// lowerCamel turns MaxHealth, ID and URLPath into maxHealth, id and urlPath.
func lowerCamel(name string) string {
	r := []rune(name)
	for i := 0; i < len(r) && unicode.IsUpper(r[i]); i++ {
		if i > 0 && i+2 < len(r) && unicode.IsLower(r[i+1]) {
			break
		}
		r[i] = unicode.ToLower(r[i])
	}
	return string(r)
}
