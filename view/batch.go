package view

import "github.com/muster/muster/internal/core"

// AddAll gives a component to each entity of q that lacks it, and returns how
// many. Each gets its own copies of the slices and maps in v.
//
// Like the other batch operations it means a loop that makes one change for
// each entity, hooks included, and moves whole tables where it can. For a view,
// pass the result of its Query method.
func AddAll[T any](q Query, v T) int { return q.sel.PutAll(typeIn[T](q), core.Pointer(&v), false) }

// SetAll is like [AddAll], but also overwrites the component where it is there.
func SetAll[T any](q Query, v T) int { return q.sel.PutAll(typeIn[T](q), core.Pointer(&v), true) }

// RemoveAll takes a component from each entity of q that has it, and returns how many.
func RemoveAll[T any](q Query) int { return q.sel.RemoveAll(typeIn[T](q)) }

// DestroyAll destroys each entity of q as World.Destroy does, and
// returns how many.
func DestroyAll(q Query) int { return q.sel.DestroyAll() }

func typeIn[T any](q Query) *core.Type {
	return core.TypeFor[T](q.sel.World())
}
