package core

import (
	"reflect"

	"github.com/muster/muster/internal/deep"
	"github.com/muster/muster/storage"
)

// typeSet finds a World's types by key, id and name. Types are never removed,
// and neither they nor their hooks rewind.
type typeSet struct {
	keys  []keyedType // It is open-addressed, and its length is a power of two.
	all   []*Type     // It is indexed by id, and element 0 is nil.
	names map[string]*Type

	stamp         uint64 // It grows when a type is added, or gains or loses a trait or a hook.
	registrations uint64
	removeHooks   int  // This many types have OnRemove or OnUnlink hooks.
	watchRemovals bool // Some type has such hooks, or is tracked.

	// columnBudget is how many more cells the columnIndexes may spend on tables
	// that lack their type.
	columnBudget int
	watcher      func(t *Type, write bool)
}

type keyedType struct {
	key Key
	typ *Type
}

const goldenRatio = 0x9e3779b97f4a7c15

func (s *typeSet) init() {
	s.keys, s.all, s.names = make([]keyedType, 16), make([]*Type, 1, 8), map[string]*Type{}
	s.stamp, s.columnBudget = 1, firstColumnBudget
}

func firstProbe(key Key) uint { return uint(uint64(key) * goldenRatio >> 40) }

// cell returns the cell that holds a key, or the empty one for it.
func (s *typeSet) cell(key Key) *keyedType {
	for i := firstProbe(key); ; i++ {
		if c := &s.keys[i&uint(len(s.keys)-1)]; c.key == key || c.key == 0 {
			return c
		}
	}
}

// add gives t the next id. A key of 0 leaves it to be found by id and name alone.
func (s *typeSet) add(key Key, t *Type) {
	t.id = uint32(len(s.all))
	s.all = append(s.all, t)
	if 2*len(s.all) > len(s.keys) {
		old := s.keys
		s.keys = make([]keyedType, 2*len(old))
		for _, c := range old {
			*s.cell(c.key) = c
		}
	}
	if key != 0 {
		*s.cell(key) = keyedType{key, t}
	}
}

// Lookup returns the Type with a key, or nil if it has not been used.
func (w *World) Lookup(key Key) *Type {
	keys := w.types.keys
	for i := firstProbe(key); len(keys) > 0; i++ {
		if c := &keys[i&uint(len(keys)-1)]; c.key == key || c.key == 0 {
			return c.typ
		}
	}
	return nil
}

// Use returns the Type for a Go type, making it on first use.
func (w *World) Use(goType reflect.Type) *Type {
	if t := w.Lookup(keyOf(goType)); t != nil {
		return t
	}
	return w.newType(keyOf(goType), goType, goType)
}

// TypeFor returns the Type for T, making it on first use.
func TypeFor[T any](w *World) *Type { return w.Use(reflect.TypeFor[T]()) }

// newType adds a type whose entities each store a value of type stored.
func (w *World) newType(key Key, goType, stored reflect.Type) *Type {
	if w.mustExist(); w.Shared() {
		w.refuse("first use of " + goType.String())
	}
	t := &Type{
		w: w, goType: goType, size: stored.Size(), layout: storage.LayoutOf(stored), detach: deep.For(goType),
		adding: noShortcut, dropping: noShortcut,
	}
	t.stash = storage.NewArena(t.layout)
	t.chooseFastPaths()
	w.types.add(key, t)
	w.typesChanged()
	return t
}

// typesChanged makes bundles, queries and open loops look at the types again.
func (w *World) typesChanged() {
	w.types.stamp++
	w.tables.planStamp++
	w.loops.recheckEveryRow()
}

// Types returns every Type in order of id. The slice is the World's own.
func (w *World) Types() []*Type { return w.types.all[min(len(w.types.all), 1):] }

// TypeByID returns the Type with an id, or nil.
func (w *World) TypeByID(id uint32) *Type {
	if uint(id) < uint(len(w.types.all)) {
		return w.types.all[id]
	}
	return nil
}

// TypeByName returns the Type with a name or alias in any ASCII case, or nil.
func (w *World) TypeByName(name string) *Type { return w.types.names[foldName(name)] }

// TypeStamp returns a number that changes whenever a type is added or
// registered, so that what was compiled against the types can be checked.
func (w *World) TypeStamp() uint64 { return w.types.stamp }

// Registrations returns the number of registrations that have succeeded.
func (w *World) Registrations() uint64 { return w.types.registrations }

func foldName(name string) string {
	b := []byte(name)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] = c + 'a' - 'A'
		}
	}
	return string(b)
}
