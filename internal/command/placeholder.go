package command

import (
	"encoding/binary"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/typeinfo"
)

var placeholders atomic.Uint64

// Placeholder returns an id to stand for an entity that a command will make.
// No two are equal, so buffers can be merged. Its UUID version is 0, which no
// World or generator issues.
func Placeholder() core.ID {
	u := uuid.UUID{'m', 'u', 's', 't', 'e', 'r'}
	binary.BigEndian.PutUint64(u[8:], placeholders.Add(1))
	return core.IDFromUUID(u)
}

// Made tells the later commands of this Apply what a placeholder stands for.
func (b *Buffer) Made(placeholder, entity core.ID) {
	if b.made == nil {
		b.made = map[core.ID]core.ID{}
	}
	b.made[placeholder] = entity
}

// Resolve returns the entity that id stands for, or else id.
func (b *Buffer) Resolve(id core.ID) core.ID {
	if len(b.made) > 0 {
		if entity, ok := b.made[id]; ok {
			return entity
		}
	}
	return id
}

// ResolveIn replaces the placeholders in v, through its fields, arrays
// and slices.
func ResolveIn[T any](b *Buffer, v *T) {
	if len(b.made) > 0 {
		if resolve := resolverFor(reflect.TypeFor[T]()); resolve != nil {
			resolve(b, reflect.ValueOf(v).Elem())
		}
	}
}

// A resolver does ResolveIn for one type. It is nil if there is nothing to do.
type resolver func(*Buffer, reflect.Value)

var resolvers sync.Map // reflect.Type to resolver

func resolverFor(t reflect.Type) resolver {
	r, ok := resolvers.Load(t)
	if !ok {
		r, _ = resolvers.LoadOrStore(t, newResolver(typeinfo.Of(t)))
	}
	return r.(resolver)
}

func newResolver(t *typeinfo.Type) resolver {
	switch {
	case t.IsEntity:
		return resolveEntity
	case !t.Holds(func(part *typeinfo.Type) bool { return part.IsEntity }):
	case t.Kind == reflect.Struct:
		return structResolver(t)
	case t.Kind == reflect.Slice || t.Kind == reflect.Array:
		// The elements are looked at only now, since they may contain t.
		return func(b *Buffer, v reflect.Value) {
			elem := resolverFor(t.Elem().Go)
			for i := 0; elem != nil && i < v.Len(); i++ {
				elem(b, v.Index(i))
			}
		}
	}
	return nil
}

func resolveEntity(b *Buffer, v reflect.Value) {
	id := core.As[core.ID](v.Addr().UnsafePointer())
	*id = b.Resolve(*id)
}

func structResolver(t *typeinfo.Type) resolver {
	type field struct {
		index   int
		resolve resolver
	}
	var fields []field
	for _, f := range t.Fields {
		if r := resolverFor(f.Type.Go); r != nil {
			fields = append(fields, field{f.Index, r})
		}
	}
	if fields == nil {
		return nil
	}
	return func(b *Buffer, v reflect.Value) {
		for _, f := range fields {
			f.resolve(b, v.Field(f.index))
		}
	}
}
