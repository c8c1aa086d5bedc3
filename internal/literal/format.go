package literal

import (
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/muster/muster/internal/deep"
	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/internal/typeinfo"
	"github.com/muster/muster/registry"
)

// Format returns text that [Parse] reads back to a value [Equal] to v, and that
// can stand as one parameter in a file. It fails on what the format cannot say:
// a value of kind [Unsupported], a number that is not finite, a line break.
func Format(v reflect.Value) (string, error) { return Writer{}.Format(v) }

// A Writer formats values for a prefab. The zero Writer is what [Format] uses.
type Writer struct {
	// Ref, unless nil, gives the path to an entity that has one.
	Ref func(entity.ID) (Ref, bool)
	// SkipsTransient leaves the fields tagged `save:"-"` out of groups.
	SkipsTransient bool
}

// Format is like the function [Format].
func (w Writer) Format(v reflect.Value) (string, error) { return w.format(v, 0) }

// refIn returns the path that v stands for, if it is an entity that has one.
func (w Writer) refIn(v reflect.Value) (Ref, bool) {
	if w.Ref == nil || !typeinfo.Of(v.Type()).IsEntity {
		return Ref{}, false
	}
	return w.Ref(v.Convert(reflect.TypeFor[entity.ID]()).Interface().(entity.ID))
}

// HoldsRef reports whether an entity anywhere in v has a path.
func (w Writer) HoldsRef(v reflect.Value) (found bool) {
	if w.Ref != nil {
		p := reflect.New(v.Type())
		p.Elem().Set(v)
		deep.Remap(v.Type(), p.UnsafePointer(), func(id entity.ID) entity.ID {
			_, ok := w.Ref(id)
			found = found || ok
			return id
		})
	}
	return found
}

// formatReferring writes a value of kind [Custom] for which HoldsRef is true.
func (w Writer) formatReferring(v reflect.Value, depth int) (string, error) {
	if r, ok := w.refIn(v); ok {
		return r.String(), nil
	}
	if !typeinfo.Of(v.Type()).Owns(typeinfo.UnmarshalText) {
		return w.formatGroup(v, Struct, depth)
	}
	text, err := CustomText(v)
	var e registry.Entity
	if err == nil && e.UnmarshalText([]byte(text)) == nil {
		if r, ok := w.Ref(entity.ID(e)); ok {
			return r.String(), nil
		}
	}
	return "", errorf(0, "a %s refers to an entity of the tree, which its own text cannot say in a prefab", v.Type())
}

// format writes v inside depth brackets.
func (w Writer) format(v reflect.Value, depth int) (string, error) {
	kind := KindOfValue(v)
	switch kind {
	case Bool:
		return strconv.FormatBool(v.Bool()), nil
	case Int:
		return strconv.FormatInt(v.Int(), 10), nil
	case Uint:
		return strconv.FormatUint(v.Uint(), 10), nil
	case Float:
		return formatFloat(v.Float(), v.Type().Bits())
	case Duration:
		return time.Duration(v.Int()).String(), nil
	case String:
		return Quote(v.String())
	case Custom:
		if w.HoldsRef(v) {
			return w.formatReferring(v, depth)
		}
		text, err := CustomText(v)
		if err != nil {
			return "", err
		}
		written, err := Quote(text)
		if written == text && strings.Contains(text, "/") {
			written = quoted(text) // outside a string field, / separates
		}
		return written, err
	case Rotation:
		return formatRotation(v, depth)
	case Array, Slice, Struct:
		return w.formatGroup(v, kind, depth)
	default:
		return "", errorf(0, "a prefab cannot hold a value of Go type %s", v.Type())
	}
}

func (w Writer) formatGroup(v reflect.Value, kind Kind, depth int) (string, error) {
	left, separator, right := "(", ", ", ")"
	if kind == Slice {
		left, right = "[", "]"
	} else if kind == Array && v.Len() > 0 && isNumber(v.Type().Elem()) {
		if separator = ","; depth == 0 {
			left, right = "", ""
		}
	}
	items, names := parts(v, kind), []string(nil)
	if kind == Struct && w.SkipsTransient {
		items, names = withoutTransient(v)
	}
	text, err := w.formatItems(items, names, separator, depth)
	text = left + text + right
	if err == nil && KindOf(v.Type()) == Custom && parseCustom(span{text, 0, new(Reader)}, reflect.New(v.Type()).Elem()) == nil {
		return "", errorf(0, "the UnmarshalText method of %s would take %s, and lose a field", v.Type(), Show(text))
	}
	return text, err
}

// formatItems writes each item after its name, unless names is nil.
func (w Writer) formatItems(items []reflect.Value, names []string, separator string, depth int) (string, error) {
	if depth == MaxDepth {
		return "", errorf(0, "brackets nest deeper than the limit of %d", MaxDepth)
	}
	var b strings.Builder
	for i, item := range items {
		text, err := w.format(item, depth+1)
		if err != nil {
			return "", err
		}
		if i > 0 {
			b.WriteString(separator)
		}
		if names != nil {
			b.WriteString(names[i] + "=")
		}
		b.WriteString(text)
	}
	return b.String(), nil
}

// withoutTransient returns the fields of a struct that are saved, and their names
// if any is left out.
func withoutTransient(v reflect.Value) (items []reflect.Value, names []string) {
	fields := structFields(v.Type())
	for _, f := range fields {
		if !f.Transient {
			items, names = append(items, f.In(v)), append(names, f.Name)
		}
	}
	if len(items) == len(fields) {
		return items, nil
	}
	return items, names
}

// parts returns the elements of an array or slice, or the fields of a struct.
func parts(v reflect.Value, kind Kind) []reflect.Value {
	var items []reflect.Value
	if kind == Struct {
		for _, f := range structFields(v.Type()) {
			items = append(items, f.In(v))
		}
		return items
	}
	for i := range v.Len() {
		items = append(items, v.Index(i))
	}
	return items
}

// Equal reports whether two values of one type are the same as far as a prefab
// can tell. It skips the fields that [Fields] skips, and holds a nil slice or map
// equal to an empty one, NaN to NaN, and a func to itself.
func Equal(a, b reflect.Value) bool { return equal(a, b, 0) }

func equal(a, b reflect.Value, depth int) bool {
	switch kind := KindOf(a.Type()); {
	case depth > MaxDepth: // perhaps a slice that holds itself; DeepEqual copes
	case kind == Float:
		x, y := a.Float(), b.Float()
		return x == y || x != x && y != y
	case kind == Struct || kind == Rotation:
		for _, f := range structFields(a.Type()) {
			if !equal(f.In(a), f.In(b), depth+1) {
				return false
			}
		}
		return true
	case kind == Array || kind == Slice:
		if a.Len() != b.Len() {
			return false
		}
		for i := range a.Len() {
			if !equal(a.Index(i), b.Index(i), depth+1) {
				return false
			}
		}
		return true
	case a.Kind() == reflect.Func:
		return a.Pointer() == b.Pointer()
	case a.Kind() == reflect.Map && a.Len() == 0:
		return b.Len() == 0
	}
	return reflect.DeepEqual(a.Interface(), b.Interface())
}
