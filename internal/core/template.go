package core

import (
	"reflect"
	"strconv"
)

// A Template is a set of component values that is spawned many times. Each
// entity gets its own slices and maps.
type Template struct {
	shape  Shape
	values reflect.Value
	src    Pointer
}

// NewTemplate returns a Template with the default value of each type. The
// types are distinct component types of w. It does not change the World.
func (w *World) NewTemplate(types []*Type) *Template {
	fields := make([]reflect.StructField, len(types))
	for i, t := range types {
		fields[i] = reflect.StructField{Name: "F" + strconv.Itoa(i), Type: t.goType}
	}
	v := reflect.New(reflect.StructOf(fields))
	tp := &Template{shape: Shape{w: w}, values: v.Elem(), src: v.UnsafePointer()}
	for i, t := range types {
		tp.shape.parts = append(tp.shape.parts, part{t, tp.values.Type().Field(i).Offset})
		tp.Value(i).Set(t.Default())
	}
	return tp
}

// Value returns the addressable value of the Template's i'th type.
func (tp *Template) Value(i int) reflect.Value { return tp.values.Field(i) }

// Place makes an entity and runs no hook; call [Template.Announce] for that.
// It panics past the budget.
func (tp *Template) Place() ID {
	s := &tp.shape
	var id ID
	if s.quick == s.w.typeStamp {
		id = s.Spawn(tp.src)
	} else {
		id = s.place(tp.src)
	}
	if s.cloned != nil {
		s.unshare(uint32(id.Lo()))
	}
	return id
}

// Announce runs the OnAdd hooks of an entity from Place, for the components
// that it still has.
func (tp *Template) Announce(id ID) {
	if tp.shape.watched {
		tp.shape.announce(id)
	}
}

// Spawn is Place and then Announce.
func (tp *Template) Spawn() ID {
	if s := &tp.shape; s.quick == s.w.typeStamp && s.cloned == nil {
		return s.Spawn(tp.src)
	}
	id := tp.Place()
	tp.Announce(id)
	return id
}

// SpawnN is [Shape.SpawnN] with the Template's values.
func (tp *Template) SpawnN(n int, ids []ID) { tp.shape.SpawnN(n, tp.src, ids) }

// Reserve is [Shape.Reserve].
func (tp *Template) Reserve(n int) { tp.shape.Reserve(n) }
