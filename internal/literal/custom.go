package literal

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/muster/muster/internal/suggest"
	"github.com/muster/muster/internal/typeinfo"
	"github.com/muster/muster/registry"
)

// parseTextOrGroup reads a value of kind [Custom]. A struct whose UnmarshalText may
// not be its own can also be given as a group of its fields. For a type defined
// from an entity that is the empty group, which changes nothing.
func parseTextOrGroup(s span, v reflect.Value) *Error {
	text, err := parseText(s)
	if err == nil {
		err = parseCustom(span{text, s.at, s.in}, v)
	}
	if err != nil && takesRef(s, v) {
		return parseRef(s, v)
	}
	if info := typeinfo.Of(v.Type()); err != nil && !info.Owns(typeinfo.UnmarshalText) && (!info.IsEntity || !strings.Contains(s.text, "=")) {
		if groupErr := parseStruct(s, v); groupErr == nil || !info.IsEntity && strings.HasPrefix(s.text, "(") {
			return groupErr
		}
	}
	return err
}

// textLosesFields reports whether v, of kind [Custom], has a field beside an
// embedded one that its text does not bring back.
func textLosesFields(v reflect.Value) bool {
	info := typeinfo.Of(v.Type())
	// A method that is promoted from a nil pointer or interface would panic.
	if info.IsEntity || info.Owns(typeinfo.UnmarshalText) || slices.ContainsFunc(info.Fields, func(f typeinfo.Field) bool {
		return f.Embedded && (f.Type.Kind == reflect.Pointer || f.Type.Kind == reflect.Interface)
	}) {
		return false
	}
	back := reflect.New(v.Type()).Elem()
	text, err := CustomText(v)
	if err != nil || unmarshal(text, back) != nil {
		return false
	}
	return slices.ContainsFunc(structFields(v.Type()), func(f Field) bool {
		givesText := f.embedded && typeinfo.Of(f.Type).Has(typeinfo.UnmarshalText)
		return !givesText && !f.Transient && !Equal(f.In(v), f.In(back))
	})
}

// textType returns the type whose methods read and write a t of kind [Custom]. A
// type defined from an entity inherits no methods, so it borrows the entity's.
func textType(t reflect.Type) reflect.Type {
	if info := typeinfo.Of(t); info.IsEntity && !info.Has(typeinfo.UnmarshalText) {
		return reflect.TypeFor[registry.Entity]()
	}
	return t
}

// parseCustom gives unquoted text to the type's UnmarshalText: as typed, then in
// other letter cases, since a game's own enum is often strict about them.
func parseCustom(s span, v reflect.Value) *Error {
	cause := unmarshal(s.text, v)
	if cause == nil {
		return nil
	}
	if IsID(v.Type()) && strings.EqualFold(s.text, "none") {
		v.SetZero()
		return nil
	}
	names := Names(v.Type())
	for _, name := range names {
		if strings.EqualFold(name, s.text) && unmarshal(name, v) == nil {
			return nil
		}
	}
	lower := strings.ToLower(s.text)
	first, size := utf8.DecodeRuneInString(lower)
	for _, text := range []string{lower, strings.ToUpper(s.text), string(unicode.ToUpper(first)) + lower[size:]} {
		if s.text != "" && unmarshal(text, v) == nil {
			return nil
		}
	}
	err := errorf(s.at, "%s is not a valid %s: %s", Show(s.text), v.Type().Name(), Shorten(cause.Error(), 200))
	if t := textType(v.Type()); t == uuidType || t == reflect.TypeFor[registry.Entity]() {
		err = errorf(s.at, "%s is not a UUID or none", Show(s.text))
	}
	if s.in.TakesRefs && typeinfo.Of(v.Type()).IsEntity {
		err.Msg += "; to name a child, start with @"
	}
	if names != nil {
		err = errorf(s.at, "unknown value %s, expected one of %s%s",
			Show(s.text), strings.Join(names, ", "), suggest.Hint(s.text, slices.Values(names)))
	}
	err.Err = cause
	return err
}

// unmarshal starts from a zero value, because UnmarshalText may reuse memory
// that v shares with a default.
func unmarshal(text string, v reflect.Value) error {
	fresh := reflect.New(textType(v.Type()))
	if err := fresh.Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text)); err != nil {
		return err
	}
	v.Set(fresh.Elem().Convert(v.Type()))
	return nil
}

// CustomText returns the unquoted text of a value of kind [Custom], from its
// MarshalText method or, failing that, from what it prints as if UnmarshalText
// takes that back.
func CustomText(v reflect.Value) (string, error) {
	p := reflect.New(textType(v.Type()))
	p.Elem().Set(v.Convert(p.Type().Elem()))
	if m, ok := p.Interface().(encoding.TextMarshaler); ok {
		text, err := m.MarshalText()
		return string(text), err
	}
	text := fmt.Sprint(v)
	if s, ok := p.Interface().(fmt.Stringer); ok {
		text = s.String()
	}
	if unmarshal(text, p.Elem()) != nil || !reflect.DeepEqual(p.Elem().Interface(), v.Interface()) {
		return "", errorf(0, "%s has no MarshalText method", v.Type())
	}
	return text, nil
}

var nameCache sync.Map // reflect.Type to []string

// Names returns the names of an enum, which is an integer type of kind [Custom],
// in order of value. It finds them by trying the values 0 to 127, and returns nil
// for other types. The caller must not change the result.
func Names(t reflect.Type) []string {
	if cached, ok := nameCache.Load(t); ok {
		return cached.([]string)
	}
	var names []string
	if k := underlyingKind(t); KindOf(t) == Custom && (k == Int || k == Uint) {
		for i := range 128 {
			if name, ok := enumName(reflect.ValueOf(i).Convert(t)); ok {
				names = append(names, name)
			}
		}
	}
	if len(names) > 100 { // a number with a notation of its own, not an enum
		names = nil
	}
	nameCache.Store(t, names)
	return names
}

func enumName(v reflect.Value) (name string, ok bool) {
	// Indexing a table of names panics past its end; that value has no name.
	defer func() { _ = recover() }()
	name, err := CustomText(v)
	back := reflect.New(v.Type()).Elem()
	return name, err == nil && !allDigits(name) && unmarshal(name, back) == nil && back.Equal(v)
}
