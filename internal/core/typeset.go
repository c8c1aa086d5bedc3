package core

import (
	"reflect"

	"github.com/muster/muster/internal/deep"
	"github.com/muster/muster/storage"
)

// typeSet finds a World's types by key, id and name. Types are never removed,
// and neither they nor their hooks rewind.
type typeSet struct {
	byKey keyTable
	all   []*Type // It is indexed by id, and element 0 is nil.
	names map[string]*Type

	disabled    *Type // Queries skip its entities.
	anyDisabled bool  // This is disabled.InUse(), kept where each Get of a view finds it at once.

	stamp         uint64 // It grows when a type is added, or gains or loses a trait or a hook.
	registrations uint64
	removeHooks   int  // This many types have OnRemove or OnUnlink hooks.
	watchRemovals bool // Some type has such hooks or an index, or is tracked.

	// columnBudget is how many more cells the columnIndexes may spend on tables
	// that lack their type.
	columnBudget int
	watcher      func(t *Type, write bool)
}

func (s *typeSet) init() {
	s.byKey.init()
	s.all, s.names = make([]*Type, 1, 8), map[string]*Type{}
	s.stamp, s.columnBudget = 1, firstColumnBudget
}

// add gives t the next id. A key of 0 leaves it to be found by id and name alone.
func (s *typeSet) add(key Key, t *Type) {
	t.id = uint32(len(s.all))
	if s.all, t.key = append(s.all, t), key; key != 0 {
		s.byKey.add(key, t)
	}
}

// Lookup returns the Type with a key, or nil if it has not been used.
func (w *World) Lookup(key Key) (t *Type) {
	inlineInner(func() {
		if w.types.byKey.cells == nil {
			return
		}
		if c := w.types.byKey.first(key); c.key == key {
			t = c.typ
		} else if c.key != 0 {
			t = w.types.byKey.find(key)
		}
	})
	return t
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

// TypeStamp returns a number that changes whenever a type is added or
// registered, so that what was compiled against the types can be checked.
func (w *World) TypeStamp() uint64 { return w.types.stamp }

// Registrations returns the number of registrations that have succeeded.
func (w *World) Registrations() uint64 { return w.types.registrations }
