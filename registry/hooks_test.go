package registry_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A diary collects what hooks saw.
type diary []string

func (d *diary) note(format string, args ...any) { *d = append(*d, fmt.Sprintf(format, args...)) }

func (d *diary) want(t *testing.T, entries string) {
	t.Helper()
	equal(t, "the hooks", strings.Join(*d, " "), entries)
	*d = nil
}

func watchHealth(w *registry.World) *diary {
	d, c := new(diary), registry.Type[health](w)
	c.OnAdd(func(_ registry.Entity, h *health) { d.note("+%d", h.N) })
	c.OnSet(func(_ registry.Entity, h *health) { d.note("=%d", h.N) })
	c.OnRemove(func(_ registry.Entity, h *health) { d.note("-%d", h.N) })
	return d
}

func TestHooksRunOnEveryRoute(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		units := registry.NewBundle[unit](w)
		w.Destroy(units.Spawn(unit{})) // hooks come later than first use
		d, e := watchHealth(w), w.Create()
		registry.Add(w, e, health{1})
		registry.Set(w, e, health{2})
		registry.Remove[health](w, e)
		registry.Set(w, e, health{3})
		w.Destroy(w.Clone(e))
		registry.Discard[health](w, e)
		d.want(t, "+1 =2 -2 +3 +3 -3 -3")

		units.Add(e, unit{H: health{1}})
		units.Set(e, unit{H: health{2}})
		units.Remove(e)
		units.Spawn(unit{H: health{3}})
		units.SpawnN(2, unit{H: health{3}})
		units.SpawnFunc(1, func(int) unit { return unit{H: health{3}} })
		view.RemoveAll[health](view.All(w))
		d.want(t, "+1 =2 -2 +3 +3 +3 +3 -3 -3 -3 -3")

		view.DestroyAll(view.All(w))
		view.AddAll(view.Excluding(w), health{4})
		view.SetAll(view.Excluding(w), health{5})
		s := w.Snapshot(nil)
		view.DestroyAll(view.All(w))
		ok(t, w.Restore(s))
		w.Reset()
		d.want(t, "+4 =5 -5 -5")
	})
}

func TestRawHooks(t *testing.T) {
	storages(t, func(t *testing.T, storage ...registry.TypeOption) {
		w, d := registry.NewWorld(), new(diary)
		id, err := w.RegisterRaw("Mana", 1, storage...)
		ok(t, err)
		w.OnAddRaw(id, func(_ registry.Entity, b []byte) { d.note("+%d", b[0]) })
		w.OnSetRaw(id, func(_ registry.Entity, b []byte) { d.note("=%d", b[0]) })
		w.OnRemoveRaw(id, func(_ registry.Entity, b []byte) { d.note("-%d", b[0]) })
		e := w.Create()
		ok(t, errors.Join(w.SetRaw(e, id, []byte{1}), w.SetRaw(e, id, []byte{2})))
		w.Destroy(e)
		d.want(t, "+1 =2 -2")
		wantError(t, caught(func() { w.OnAddRaw(1, func(registry.Entity, []byte) {}) }), nil, "Go type")
	})
}

func TestHooksRunInOrderUntilCancelled(t *testing.T) {
	w, d := registry.NewWorld(), new(diary)
	c := registry.Type[health](w)
	var cancelThird func()
	cancelFirst := c.OnAdd(func(registry.Entity, *health) { d.note("a") })
	c.OnAdd(func(registry.Entity, *health) { d.note("b"); cancelThird() })
	cancelThird = c.OnAdd(func(registry.Entity, *health) { d.note("c") })
	c.Add(w.Create(), health{})
	cancelFirst()
	cancelFirst()
	c.Add(w.Create(), health{})
	d.want(t, "a b b")
}

func TestABundleIsWholeAtItsFirstHook(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		d := watchHealth(w)
		registry.Type[pos](w).OnAdd(func(e registry.Entity, _ *pos) {
			d.note("%d/%d", registry.Get[health](w, e).N, w.Len())
			w.Destroy(e)
		})
		units := registry.NewBundle[unit](w)
		e := units.Spawn(unit{H: health{7}})
		equal(t, "a dead id came back", !e.IsZero() && !w.Alive(e), true)
		units.SpawnN(2, unit{H: health{8}})
		d.want(t, "7/1 -7 8/2 -8 8/1 -8")
	})
}

func TestDestroyOrder(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		d := watchHealth(w)
		parent, children := family(t, w, 2)
		for i, e := range append(children, parent) {
			registry.Add(w, e, health{i})
			w.OnDispose(e, func(e registry.Entity) {
				d.note("d%d", registry.Get[health](w, e).N)
				wantError(t, caught(func() { registry.Add(w, e, pos{}) }), registry.ErrDead)
				wantError(t, w.SetParent(w.Create(), parent), registry.ErrDead)
				equal(t, "changes to the dying", registry.Set(w, e, health{9}) || w.Destroy(e) || w.Destroy(parent), false)
			})
			w.OnDispose(e, func(registry.Entity) { d.note("cancelled") })()
		}
		w.DestroyDeep(parent)
		d.want(t, "+0 +1 +2 d0 -0 d1 -1 d2 -2")
	})
}

func TestARemoveHookThatDoesEverything(t *testing.T) {
	type fresh struct{ N int }
	for name, remove := range map[string]func(*registry.World, registry.Entity){
		"Remove":  registry.Remove[health],
		"Destroy": func(w *registry.World, e registry.Entity) { w.Destroy(e) },
		"Reset":   func(w *registry.World, _ registry.Entity) { w.Reset() },
	} {
		t.Run(name, func(t *testing.T) {
			worlds(t, func(t *testing.T, w *registry.World) {
				registry.Type[health](w).OnRemove(func(e registry.Entity, h *health) {
					for range 100 {
						registry.Add(w, w.Create(), fresh{})
					}
					registry.Remove[health](w, e)
					equal(t, "the value", h.N, 1)
					w.Destroy(e)
				})
				d, e := watchHealth(w), w.Create()
				registry.Add(w, e, health{1})
				remove(w, e)
				d.want(t, "+1 -1")
				equal(t, "Alive", w.Alive(e), false)
				equal(t, "spawned", w.Len(), map[bool]int{false: 100}[name == "Reset"])
			})
		})
	}
}

func TestAHookThatPanics(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		boom := errors.New("boom")
		c := registry.Type[health](w)
		parent, children := family(t, w, 2)
		cancel := c.OnAdd(func(registry.Entity, *health) { panic(boom) })
		wantError(t, caught(func() { c.Add(children[1], health{1}) }), boom)
		cancel()
		cancel = c.OnRemove(func(registry.Entity, *health) { panic(boom) })
		wantError(t, caught(func() { c.Remove(children[1]) }), boom)
		wantError(t, caught(func() { w.DestroyDeep(parent) }), boom)
		cancel()
		equal(t, "the child before the panic lives", w.Alive(children[0]), false)
		equal(t, "the rest is whole", c.Get(children[1]).N == 1 && w.Parent(children[1]) == parent && c.Set(parent, health{}), true)
		equal(t, "destroyed again", w.DestroyDeep(parent) && w.Len() == 0, true)
	})
}

func TestResetAndRestoreFromAHook(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		parent, children := family(t, w, 3)
		var during *registry.Snapshot
		w.OnDispose(children[1], func(registry.Entity) {
			during = w.Snapshot(nil)
			w.Reset()
			w.Create()
		})
		w.DestroyDeep(parent)
		equal(t, "Len after the Reset", w.Len(), 1)
		ok(t, w.Restore(during))
		equal(t, "Len as the hook saw it", w.Len(), 3)
		equal(t, "destroyable", w.DestroyDeep(parent) && w.Len() == 0, true)
	})
}

func TestResetEndsThoughHooksKeepSpawning(t *testing.T) {
	w := registry.NewWorld()
	c := registry.Type[health](w)
	c.OnRemove(func(registry.Entity, *health) { c.Add(w.Create(), health{}) })
	c.Add(w.Create(), health{})
	w.Reset()
	equal(t, "Len", w.Len(), 0)
}

func TestRestoreErrors(t *testing.T) {
	w := registry.NewWorld()
	e := w.Create()
	registry.Add(w, e, health{1})
	s := w.Snapshot(nil)
	w.Destroy(e)
	register[health](t, w, "Health", registry.Sparse())
	wantError(t, w.Restore(s), nil, "Health", "Sparse")
	wantError(t, w.Restore(nil), nil, "empty")
	wantError(t, w.Restore(new(registry.Snapshot)), nil, "empty")
	wantError(t, registry.NewWorld().Restore(s), nil, "another World")
	equal(t, "Len", w.Len(), 0)
}

func TestSnapshotsShareNoSliceOrMap(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		e := w.Create()
		registry.Add(w, e, bag{[]string{"rope"}, map[string][]int{"coins": {1}}})
		s := w.Snapshot(nil)
		for range 3 {
			b := registry.Get[bag](w, e)
			equal(t, "the bag", fmt.Sprint(*b), "{[rope] map[coins:[1]]}")
			b.Items[0], b.Count["coins"][0] = "torch", 2
			ok(t, w.Restore(s))
		}
	})
}

func TestAPanicInCloneLeavesNoHookForALaterCall(t *testing.T) {
	w, breaks := registry.NewWorld(), true
	e := w.Create()
	registry.Add(w, e, health{1})
	registry.Add(w, e, fragile{&breaks})
	d := watchHealth(w)
	wantError(t, caught(func() { w.Clone(e) }), errFragile)
	*d = nil
	registry.Add(w, w.Create(), health{2})
	d.want(t, "+2")
}
