// Package footprint measures the memory that a snapshot holds.
//
// It counts slices, maps and pages. A snapshot also points to things that it
// shares with its World, so any other pointer or interface is followed only in a
// field with the tag `footprint:"own"`.
package footprint

import (
	"reflect"
	"sync"

	"github.com/muster/muster/storage"
)

// Of returns the bytes that *state holds. What the values in a column or an arena
// point to is left out.
func Of[T any](state *T) int { return behind(reflect.ValueOf(state), true) }

// behind returns the bytes that v leads to, without its own.
func behind(v reflect.Value, own bool) (n int) {
	switch t := v.Type(); v.Kind() {
	case reflect.Interface:
		if own && !v.IsNil() {
			n = behind(v.Elem(), own)
		}
	case reflect.Pointer:
		switch {
		case v.IsNil():
		case own:
			n = int(t.Elem().Size()) + behind(v.Elem(), own)
		case t.Elem().Kind() == reflect.Array:
			n = int(t.Elem().Size())
		}
	case reflect.Map:
		n = 2 * v.Len() * int(t.Key().Size()+t.Elem().Size())
	case reflect.Slice:
		n = v.Cap() * int(t.Elem().Size())
		fallthrough
	case reflect.Array:
		if own || leadsOn(t.Elem()) {
			for i := range v.Len() {
				n += behind(v.Index(i), own)
			}
		}
	case reflect.Struct:
		n = untyped(v)
		for _, f := range fieldsOf(t) {
			n += behind(v.Field(f.index), f.own)
		}
	default:
	}
	return n
}

// untyped returns the bytes that a struct keeps behind unsafe pointers.
func untyped(v reflect.Value) (n int) {
	switch v.Type() {
	case reflect.TypeFor[storage.Rows]():
		columns, rows := v.FieldByName("columns"), v.FieldByName("keys").Cap()
		for i := range columns.Len() {
			n += rows * int(columns.Index(i).FieldByName("size").Uint())
		}
	case reflect.TypeFor[storage.Arena]():
		n = v.FieldByName("pages").Len() * int(v.FieldByName("mask").Int()+1) * int(v.FieldByName("size").Uint())
	}
	return n
}

// leadsOn reports whether a value of t can have anything behind it, unless a tag says so.
func leadsOn(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Slice, reflect.Map:
		return true
	case reflect.Pointer:
		return t.Elem().Kind() == reflect.Array
	case reflect.Array:
		return leadsOn(t.Elem())
	default:
		return t.Kind() == reflect.Struct && len(fieldsOf(t)) > 0
	}
}

type field struct {
	index int
	own   bool
}

var fields sync.Map // reflect.Type to []field

// fieldsOf returns the fields of a struct that can have anything behind them.
func fieldsOf(t reflect.Type) []field {
	if known, ok := fields.Load(t); ok {
		return known.([]field)
	}
	var list []field
	for i := range t.NumField() {
		f := t.Field(i)
		if own := f.Tag.Get("footprint") == "own"; own || leadsOn(f.Type) {
			list = append(list, field{i, own})
		}
	}
	fields.Store(t, list)
	return list
}
