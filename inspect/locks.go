package inspect

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/core/links"
	"github.com/muster/muster/internal/typeinfo"
	"github.com/muster/muster/registry"
)

// isLock reports whether t is a mutex, an atomic or the like. Other goroutines use
// a value that holds one, and reading it behind their backs could crash the game.
func isLock(t *typeinfo.Type) bool {
	if t.Kind == reflect.Pointer {
		return t.Go.Elem().PkgPath() == "sync"
	}
	return t.Go.PkgPath() == "sync" || t.Go.PkgPath() == "sync/atomic"
}

func isLocked(t *core.Type) bool { return typeinfo.Of(t.GoType()).Holds(isLock) }

func errLocked(t *core.Type) error {
	return fmt.Errorf("%s has a lock, so it cannot be copied", typeName(t))
}

// lockedTypes is the types that hold a lock, among the first few of a World.
type lockedTypes struct {
	list    []*core.Type
	checked int
}

func (l *lockedTypes) of(w *core.World) []*core.Type {
	for all := w.Types(); l.checked < len(all); l.checked++ {
		if t := all[l.checked]; isLocked(t) {
			l.list = append(l.list, t)
		}
	}
	return l.list
}

// lockedTypeOf returns a component or relation of e that may not be read, or nil.
func (g *game) lockedTypeOf(e registry.Entity) *core.Type {
	id := core.ID(e)
	for _, t := range g.locked.of(g.core) {
		if t.IsRelation() && t.LinkCount(id, links.Source)+t.LinkCount(id, links.Target) > 0 || t.IsComponent() && t.Has(id) {
			return t
		}
	}
	return nil
}

// withoutLocks runs f, which copies or restores the whole World, with the resources
// that hold a lock hidden. It fails if an entity has such a value.
func (g *game) withoutLocks(f func() error) error {
	locked := g.locked.of(g.core)
	if i := slices.IndexFunc(locked, (*core.Type).IsOnEntities); i >= 0 {
		return errLocked(locked[i])
	}
	for _, t := range locked {
		defer t.SetAside()()
	}
	return f()
}
