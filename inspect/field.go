package inspect

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/typeinfo"
)

// A field past either of these is shown in part, and cannot be edited.
const (
	maxItems = 1024
	maxText  = 8 << 10
)

type field struct {
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Text     string   `json:"text"`
	Editable bool     `json:"editable,omitempty"`
	Entity   bool     `json:"entity,omitempty"` // It holds one entity.
	Choices  []string `json:"choices,omitempty"`
	Refs     []ref    `json:"refs,omitempty"`

	Prefab     *string `json:"prefab,omitempty"`     // This is the text of what the prefab gave, if that differs.
	Overridden bool    `json:"overridden,omitempty"` // What it gave came from an override.
}

// fields describes an addressable value: what a prefab can set, and then the
// fields that a prefab skips.
func (g *game) fields(v reflect.Value) []field {
	var list []field
	for _, f := range literal.Leaves(v.Type()) {
		list = append(list, g.field(f.Name, f.In(v), !g.readOnly))
	}
	params := literal.Fields(v.Type())
	for _, f := range typeinfo.Of(v.Type()).Fields {
		if !f.IsBlank() && !slices.ContainsFunc(params, literal.Field{Index: []int{f.Index}}.Overlaps) {
			list = append(list, g.field(f.Name, exposed(v.Field(f.Index)), false))
		}
	}
	return list
}

// exposed lifts the ban on reading an unexported field, which must be addressable.
func exposed(v reflect.Value) reflect.Value {
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
}

func (g *game) field(name string, v reflect.Value, editable bool) (f field) {
	f = field{Name: name, Type: label(literal.Describe(v.Type())), Entity: literal.IsID(v.Type())}
	defer func() {
		if problem := recover(); problem != nil { // in the game's MarshalText or String
			f.Text = label(fmt.Sprint("panic: ", problem))
		}
	}()
	s := sketch{items: maxRefs * 2}
	s.value(v, 0)
	for _, e := range s.entities[:min(len(s.entities), maxRefs)] {
		f.Refs = append(f.Refs, g.ref(e))
	}
	text, exact := prefabSyntax(v)
	if !exact {
		text = literal.Printable(s.String())
	}
	// A NaN has no exact text, but typing over one loses nothing.
	f.Text, f.Editable = text, editable && (exact || s.items > 0 && isPlain(v.Type()))
	if v.Kind() == reflect.Bool && literal.KindOf(v.Type()) == literal.Bool {
		f.Choices = []string{"false", "true"}
	} else if names := literal.Names(v.Type()); slices.Contains(names, text) {
		f.Choices = names
	}
	return f
}

// prefabSyntax returns v as one would type it, unless it cannot be typed or shown.
func prefabSyntax(v reflect.Value) (text string, ok bool) {
	w := weigher{items: maxItems, text: maxText}
	switch {
	case !w.fits(v, 0):
		return "", false
	case literal.IsID(v.Type()) && v.IsZero():
		return "none", true
	case literal.KindOf(v.Type()) == literal.Rotation && !v.IsZero():
		v = reflect.ValueOf(literal.Euler(v))
	}
	text, err := literal.Format(v)
	if v.Kind() == reflect.Array && literal.KindOf(v.Type()) == literal.Array && !strings.HasPrefix(text, "(") {
		text = strings.ReplaceAll(text, ",", ", ") // a vector, which is easier to read so
	}
	return text, err == nil && len(text) <= 4*maxText && literal.Printable(text) == text
}

// isPlain reports whether values of t are made of numbers alone.
func isPlain(t reflect.Type) bool {
	switch literal.KindOf(t) {
	case literal.Float, literal.Rotation:
		return true
	case literal.Array, literal.Slice:
		return t.Elem().Kind() != reflect.Slice && isPlain(t.Elem())
	case literal.Custom: // such as an enum's value with no name
		return reflect.Zero(t).CanInt() || reflect.Zero(t).CanUint()
	default:
		return false
	}
}

// A weigher tells whether values are small enough to format within a frame.
type weigher struct{ items, text int } // what is left

func (w *weigher) fitsInPrefab(component reflect.Value) bool {
	return !slices.ContainsFunc(literal.Leaves(component.Type()), func(f literal.Field) bool {
		return !f.Transient && !w.fits(f.In(component), 0)
	})
}

func (w *weigher) fits(v reflect.Value, depth int) bool {
	if w.items--; w.items < 0 || depth > literal.MaxDepth {
		return false
	}
	switch v.Kind() {
	case reflect.String:
		w.text -= v.Len()
	case reflect.Map:
		w.items -= v.Len()
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			if !w.fits(v.Index(i), depth+1) {
				return false
			}
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if !w.fits(v.Field(i), depth+1) {
				return false
			}
		}
	default:
	}
	return w.items >= 0 && w.text >= 0
}
