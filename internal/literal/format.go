package literal

import (
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Format returns text that [Parse] reads back to a value [Equal] to v, and that
// can stand as one parameter in a file. It fails on what the format cannot say:
// a value of kind [Unsupported], a number that is not finite, a line break.
func Format(v reflect.Value) (string, error) { return format(v, 0) }

// format writes v inside depth brackets.
func format(v reflect.Value, depth int) (string, error) {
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
		return formatGroup(v, kind, depth)
	default:
		return "", errorf(0, "a prefab cannot hold a value of Go type %s", v.Type())
	}
}

func formatGroup(v reflect.Value, kind Kind, depth int) (string, error) {
	left, separator, right := "(", ", ", ")"
	if kind == Slice {
		left, right = "[", "]"
	} else if kind == Array && v.Len() > 0 && isNumber(v.Type().Elem()) {
		if separator = ","; depth == 0 {
			left, right = "", ""
		}
	}
	text, err := formatItems(parts(v, kind), separator, depth)
	text = left + text + right
	if err == nil && KindOf(v.Type()) == Custom && parseCustom(span{text, 0}, reflect.New(v.Type()).Elem()) == nil {
		return "", errorf(0, "the UnmarshalText method of %s would take %s, and lose a field", v.Type(), Show(text))
	}
	return text, err
}

func formatItems(items []reflect.Value, separator string, depth int) (string, error) {
	if depth == MaxDepth {
		return "", errorf(0, "brackets nest deeper than the limit of %d", MaxDepth)
	}
	var b strings.Builder
	for i, item := range items {
		text, err := format(item, depth+1)
		if err != nil {
			return "", err
		}
		if i > 0 {
			b.WriteString(separator)
		}
		b.WriteString(text)
	}
	return b.String(), nil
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
