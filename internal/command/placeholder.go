package command

import (
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/internal/typeinfo"
)

var placeholders atomic.Uint64

// Placeholder returns an id to stand for an entity that a command will make.
// No two are equal, so buffers can be merged. Its UUID version is 0, which no
// World or generator issues.
func Placeholder() core.ID { return entity.MakeID(placeholderKey, placeholders.Add(1)) }

// placeholderKey is the first half of every placeholder. It spells "muster".
const placeholderKey = 0x6d75_7374_6572_0000

// madeEntities is what the placeholders of one Apply stand for.
type madeEntities struct {
	pairs []madeEntity
	// index gives each placeholder's place in pairs, plus one. It is filled only
	// once a placeholder is used, which most are not.
	index container.HashIndex
}

type madeEntity struct{ placeholder, entity core.ID }

// Made tells the later commands of this Apply what a placeholder stands for.
func (b *Buffer) Made(placeholder, entity core.ID) {
	b.made.pairs = append(b.made.pairs, madeEntity{placeholder, entity})
}

// Resolve returns the entity that id stands for, or else id.
func (b *Buffer) Resolve(id core.ID) core.ID {
	if hi, _ := id.Halves(); hi == placeholderKey {
		return b.made.find(id)
	}
	return id
}

func (m *madeEntities) find(id core.ID) core.ID {
	if n := len(m.pairs); n > 0 && m.pairs[n-1].placeholder == id {
		return m.pairs[n-1].entity
	}
	for i := m.index.Len(); i < len(m.pairs); i++ {
		m.index.Insert(m.pairs[i].placeholder.Hash(), uint32(i+1))
	}
	if i := m.index.Find(id.Hash(), func(i uint32) bool { return m.pairs[i-1].placeholder == id }); i != 0 {
		return m.pairs[i-1].entity
	}
	return id
}

// reset costs as much as there was, and not as much as there has ever been.
func (m *madeEntities) reset() {
	for i, pair := range m.pairs[:m.index.Len()] {
		m.index.Remove(pair.placeholder.Hash(), uint32(i+1))
	}
	m.pairs = m.pairs[:0]
}

// ResolveIn replaces the placeholders in v, through its fields, arrays
// and slices.
func ResolveIn[T any](b *Buffer, v *T) {
	if len(b.made.pairs) == 0 {
		return
	}
	if key := core.KeyFor[T](); key != b.resolved {
		b.resolved, b.resolver = key, resolverFor(reflect.TypeFor[T]())
	}
	if b.resolver != nil {
		b.resolver(b, reflect.ValueOf(v).Elem())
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
