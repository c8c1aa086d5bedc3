package view_test

import (
	"strconv"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// kindOps is the typed API of one component type, on encoded values.
type kindOps struct {
	register func(opts ...registry.TypeOption) error
	id       func() registry.TypeID
	add      func(registry.Entity, int)
	set      func(registry.Entity, int) bool
	remove   func(registry.Entity)
	discard  func(registry.Entity) bool
	get      func(registry.Entity) (int, bool)
	has      func(registry.Entity) bool
	mark     func(registry.Entity) bool
	addAll   func(q view.Query, n int, overwrite bool) int
	dropAll  func(view.Query) int
	onAdd    func(func(registry.Entity, int))
	onRemove func(func(registry.Entity, int))
	with     view.Filter
	without  view.Filter
}

func opsFor[T any](w *registry.World, name string, encode func(int) T, decode func(*T) int) kindOps {
	return kindOps{
		register: func(opts ...registry.TypeOption) error { _, err := registry.Register[T](w, name, opts...); return err },
		id:       func() registry.TypeID { return registry.Type[T](w).ID() },
		add:      func(e registry.Entity, n int) { registry.Add(w, e, encode(n)) },
		set:      func(e registry.Entity, n int) bool { return registry.Set(w, e, encode(n)) },
		remove:   func(e registry.Entity) { registry.Remove[T](w, e) },
		discard:  func(e registry.Entity) bool { return registry.Discard[T](w, e) },
		has:      func(e registry.Entity) bool { return registry.Has[T](w, e) },
		mark:     func(e registry.Entity) bool { return registry.MarkChanged[T](w, e) },
		get: func(e registry.Entity) (int, bool) {
			if p := registry.Get[T](w, e); p != nil {
				return decode(p), true
			}
			return 0, false
		},
		addAll: func(q view.Query, n int, overwrite bool) int {
			if overwrite {
				return view.SetAll(q, encode(n))
			}
			return view.AddAll(q, encode(n))
		},
		dropAll: view.RemoveAll[T],
		onAdd: func(f func(registry.Entity, int)) {
			registry.Type[T](w).OnAdd(func(e registry.Entity, p *T) { f(e, decode(p)) })
		},
		onRemove: func(f func(registry.Entity, int)) {
			registry.Type[T](w).OnRemove(func(e registry.Entity, p *T) { f(e, decode(p)) })
		},
		with: view.With[T](), without: view.Without[T](),
	}
}

func toPlain(n int) plain   { return plain{int64(n), 2 * int64(n)} }
func toBoxed(n int) boxed   { return boxed{[]string{strconv.Itoa(n)}} }
func toNarrow(n int) narrow { return narrow{[3]uint16{uint16(n), 0, uint16(n)}} }

func fromPlain(p *plain) int   { return int(p.Twice - p.N) }
func fromNarrow(p *narrow) int { return int(p.N[0] & p.N[2]) }
func fromBoxed(p *boxed) int {
	n, _ := strconv.Atoi(p.Words[0])
	return n
}
