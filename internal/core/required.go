package core

import (
	"reflect"
	"slices"
)

// require makes t bring some other types with it.
func (t *Type) require(goTypes []reflect.Type) {
	if goTypes == nil {
		return
	}
	for _, goType := range goTypes {
		if other := t.w.Use(goType); !slices.Contains(t.asksFor, other) {
			t.asksFor = append(t.asksFor, other)
		}
	}
	t.findRequired()
	for _, user := range t.w.Types() {
		if slices.Contains(user.required, t) {
			user.findRequired()
		}
	}
}

func (t *Type) findRequired() {
	list, seen := []*Type{t}, map[*Type]bool{t: true}
	for i := 0; i < len(list); i++ {
		for _, other := range list[i].asksFor {
			if !seen[other] {
				list, seen[other] = append(list, other), true
			}
		}
	}
	if len(list) > 1 {
		t.required = list[1:]
		t.observersChanged()
	}
}

// Required returns every type that comes with t, nearest first. The slice is the Type's own.
func (t *Type) Required() []*Type { return t.required }

// AddRequired gives the entity in a slot the default of each type that t requires
// and it lacks, and leaves the hooks to Announce. Call it once all the values
// that were asked for are in place, since the entity may move.
func (t *Type) AddRequired(slot uint32) {
	for _, other := range t.required {
		if !other.has(slot) {
			p := other.insert(slot)
			other.layout.Copy(p, other.defaultValue())
			other.NoteWrite(slot, true)
			other.unshare(p)
		}
	}
}

// defaultValue returns the address of t's default, which must not be written.
func (t *Type) defaultValue() Pointer {
	if t.initial != nil {
		return t.initial
	}
	if t.zero == nil {
		t.zero = reflect.New(t.goType).UnsafePointer()
	}
	return t.zero
}
