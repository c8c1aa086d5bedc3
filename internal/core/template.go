package core

import (
	"reflect"
	"strconv"
)

// A Template is a set of component values that is spawned many times. Each
// entity gets its own slices and maps.
type Template struct {
	bundle Bundle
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
	tp := &Template{bundle: Bundle{w: w}, values: v.Elem(), src: v.UnsafePointer()}
	for i, t := range types {
		tp.bundle.fields = append(tp.bundle.fields, field{t, tp.values.Type().Field(i).Offset})
		tp.Value(i).Set(t.Default())
	}
	return tp
}

// Value returns the addressable value of the Template's i'th type.
func (tp *Template) Value(i int) reflect.Value { return tp.values.Field(i) }

// Place makes an entity, and leaves its hooks to [World.Announce]. It panics
// past the budget.
func (tp *Template) Place() ID {
	b := &tp.bundle
	var id ID
	if b.quick == b.w.types.stamp && b.table.Room() > 0 && b.w.entities.CanIssue() {
		id = b.Spawn(tp.src)
	} else {
		id = b.place(tp.src)
	}
	b.unshare(id.Home())
	return id
}

// Spawn is Place and then Announce.
func (tp *Template) Spawn() ID {
	b := &tp.bundle
	if b.quick == b.w.types.stamp && b.cloned == nil {
		return b.Spawn(tp.src)
	}
	return tp.spawnAny()
}

func (tp *Template) spawnAny() ID {
	w := tp.bundle.w
	w.mustOwn("Spawn")
	defer w.DropUnannounced()
	id := tp.Place()
	w.Announce()
	return id
}

// SpawnN is [Bundle.SpawnN] with the Template's values.
func (tp *Template) SpawnN(n int, ids []ID) { tp.bundle.SpawnN(n, tp.src, ids) }

// Reserve is [Bundle.Reserve].
func (tp *Template) Reserve(n int) { tp.bundle.Reserve(n) }
