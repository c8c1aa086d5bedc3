package registry_test

import (
	"errors"
	"runtime"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// These tests are about hooks that undo or repeat the call that they run in.

func TestAHookRepeatsABundlesRemoval(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		units := registry.NewBundle[unit](w)
		registry.Remove[health](w, units.Spawn(unit{})) // so that the fast path knows the way
		registry.Type[pos](w).OnRemove(func(e registry.Entity, _ *pos) {
			equal(t, "Discard of what is being removed", registry.Discard[health](w, e), false)
		})
		e := units.Spawn(unit{})
		units.Remove(e)
		equal(t, "components left", len(w.TypesOf(e)), 0)
	})
}

func TestAHookCancelsItselfAndGoesOn(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		c := registry.Type[health](w)
		var bystander registry.Entity
		for _, then := range []func(e registry.Entity){
			func(e registry.Entity) { c.Discard(e) },
			func(e registry.Entity) {
				w.Destroy(e)
				bystander = w.Create() // in the slot of e
				ok(t, w.CreateWithID(e))
			},
		} {
			e := w.Create()
			c.Add(e, health{})
			c.Remove(e)
			c.Add(e, health{})
			var cancel func()
			cancel = c.OnRemove(func(e registry.Entity, _ *health) { cancel(); then(e) })
			c.Remove(e)
			equal(t, "a component is left", c.Has(e) || c.Has(bystander), false)
		}
	})
}

func TestAValueIsAnnouncedOnce(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		d := watchHealth(w)
		registry.Type[pos](w).OnAdd(func(e registry.Entity, _ *pos) {
			registry.Remove[health](w, e)
			registry.Add(w, e, health{2})
		})
		registry.NewBundle[unit](w).Spawn(unit{H: health{1}})
		d.want(t, "-1 +2")
	})
}

func TestResetFinishesTheDying(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		parent, children := family(t, w, 2)
		for i, e := range append(children, parent) {
			registry.Add(w, e, health{i})
		}
		d := watchHealth(w)
		w.OnDispose(children[0], func(registry.Entity) { w.Reset() })
		w.OnDispose(parent, func(registry.Entity) { d.note("disposed"); w.Reset() })
		w.DestroyDeep(parent)
		d.want(t, "-0 disposed -2 -1")
	})
}

func TestResetEndsThoughHooksMultiply(t *testing.T) {
	w := registry.NewWorld(registry.WithMaxEntities(1_000_000))
	b := registry.NewBundle[unit](w)
	registry.Type[health](w).OnRemove(func(registry.Entity, *health) { b.SpawnN(2, unit{}) })
	b.Spawn(unit{})
	w.Reset()
	equal(t, "Len", w.Len(), 0)
}

func TestAHookAfterSettleIsStillInALoop(t *testing.T) {
	w := registry.NewWorld()
	c, other := registry.Type[health](w), w.Create()
	c.Add(other, health{1})
	c.OnAdd(func(registry.Entity, *health) { w.Settle() })
	c.OnAdd(func(e registry.Entity, h *health) {
		registry.Add(w, e, pos{})
		h.N = 7
	})
	e := w.Create()
	c.Add(e, health{})
	equal(t, "the values", [2]int{c.Get(other).N, c.Get(e).N}, [2]int{1, 7})
}

func TestTurnoverAtTheBudgetTakesLinearMemory(t *testing.T) {
	const n = 5000
	w := registry.NewWorld(registry.WithMaxEntities(n))
	registry.NewBundle[struct{ H health }](w).SpawnN(n, struct{ H health }{})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range view.Of[health](w).Chunks() {
		view.DestroyAll(view.All(w))
		for range n {
			registry.Add(w, w.Create(), health{})
		}
	}
	runtime.ReadMemStats(&after)
	if mb := (after.TotalAlloc - before.TotalAlloc) >> 20; mb > 20 {
		t.Fatalf("allocated %d MB", mb)
	}
}

func TestLargeValuesGetSmallPages(t *testing.T) {
	storages(t, func(t *testing.T, storage ...registry.TypeOption) {
		before, w := heapInUse(), registry.NewWorld()
		id, err := w.RegisterRaw("Map", 1<<20, storage...)
		ok(t, err)
		for i := range 3 {
			data := make([]byte, 1<<20)
			data[len(data)-1] = byte(i)
			e := w.Create()
			ok(t, w.SetRaw(e, id, data))
			equal(t, "the last byte", w.GetRaw(e, id)[len(data)-1], byte(i))
		}
		atMostMB(t, "three values of 1 MiB", before, 10)
		equal(t, "Count", view.All(w, id).Count(), 3)
	})
}

// A fragile panics when cloned, if told to or if it is the zero value.
type fragile struct{ fail *bool }

var errFragile = errors.New("fragile")

func (f fragile) Clone() fragile {
	if *f.fail {
		panic(errFragile)
	}
	return f
}

func TestRestoreSurvivesACloneThatPanics(t *testing.T) {
	w, fail := registry.NewWorld(), false
	e := w.Create()
	registry.Add(w, e, fragile{&fail})
	ok(t, registry.RelationOf[fragile](w).Link(e, e, fragile{&fail}))
	registry.NewBundle[unit](w).SpawnN(100, unit{})
	s := w.Snapshot(nil)
	w.Reset()
	w.Shrink()
	fail = true
	wantError(t, caught(func() { _ = w.Restore(s) }), errFragile)
	equal(t, "Len and Count", [2]int{w.Len(), view.All(w).Count()}, [2]int{101, 101})
}
