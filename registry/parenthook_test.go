package registry_test

import (
	"errors"
	"testing"

	"github.com/muster/muster/registry"
)

func parentOf(t *testing.T, w *registry.World, children int) (parent, last registry.Entity) {
	parent = w.Create()
	for range children {
		last = w.Create()
		ok(t, w.SetParent(last, parent))
	}
	return parent, last
}

func TestOnParentIsSilentForADyingChildAndInAReset(t *testing.T) {
	w := registry.NewWorld()
	_, child := parentOf(t, w, 1)
	parentOf(t, w, 3)
	registry.Add(w, child, health{})
	registry.Type[health](w).OnRemove(func(e registry.Entity, _ *health) { w.Destroy(w.Parent(e)) })
	w.OnParent(func(child, _, _ registry.Entity) { t.Errorf("OnParent ran for %v", child) })
	w.Destroy(child)
	equal(t, "the entities left", w.Len(), 4)
	w.Reset()
}

func TestOnParentDoesNotNestWhenItAdoptsOrphans(t *testing.T) {
	w := registry.NewWorld()
	root := w.Create()
	parent, last := parentOf(t, w, 1000)
	depth, deepest := 0, 0
	w.OnParent(func(child, _, to registry.Entity) {
		depth++
		if deepest = max(deepest, depth); to == (registry.Entity{}) {
			ok(t, w.SetParent(child, root))
		}
		depth--
	})
	w.Destroy(parent)
	equal(t, "the depth of hooks", deepest, 1)
	equal(t, "the last child's parent", w.Parent(last), root)
}

func TestTheOrderOfACloneHooksDoesNotDependOnSpareRoom(t *testing.T) {
	for _, room := range []int{0, 100} {
		w, d := registry.NewWorld(), new(diary)
		_, child := parentOf(t, w, 1)
		registry.Add(w, child, pos{})
		registry.Add(w, child, health{})
		effects := registry.NewBundle[struct{ F frozen }](w)
		effects.Reserve(room)
		effects.SpawnN(4, struct{ F frozen }{})
		registry.Type[pos](w).OnAdd(func(registry.Entity, *pos) { d.note("pos"); effects.Spawn(struct{ F frozen }{}) })
		registry.Type[health](w).OnAdd(func(registry.Entity, *health) { d.note("health") })
		w.OnParent(func(_, _, _ registry.Entity) { d.note("parent") })
		w.Clone(child)
		d.want(t, "pos health parent")
	}
}

func TestAPanicInOnParentLeavesNoNoticeForALaterCall(t *testing.T) {
	w, calls := registry.NewWorld(), 0
	parent, _ := parentOf(t, w, 3)
	errHook := errors.New("hook")
	w.OnParent(func(_, _, _ registry.Entity) {
		if calls++; calls == 1 {
			panic(errHook)
		}
	})
	wantError(t, caught(func() { w.Destroy(parent) }), errHook)
	parentOf(t, w, 1)
	equal(t, "the calls", calls, 2)
}
