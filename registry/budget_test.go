package registry_test

import (
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

func TestPastTheBudget(t *testing.T) {
	w := registry.NewWorld(registry.WithMaxEntities(100), registry.WithCapacity(1000))
	units := registry.NewBundle[unit](w)
	units.SpawnN(97, unit{})
	wantError(t, caught(func() { units.SpawnN(4, unit{}) }), registry.ErrFull, "100")
	wantError(t, caught(func() { units.SpawnFunc(4, func(int) unit { return unit{} }) }), registry.ErrFull)
	equal(t, "Room", w.Room(), 3)
	units.SpawnN(2, unit{})
	e := w.Create()

	full := func() {
		for _, f := range []func(){func() { w.Create() }, func() { w.CreateNamed("x") }, func() { w.Clone(e) }, func() { units.Spawn(unit{}) }} {
			wantError(t, caught(f), registry.ErrFull)
		}
		wantError(t, w.CreateWithID(registry.NewWorld().Create()), registry.ErrFull)
		equal(t, "Len", w.Len(), 100)
		equal(t, "Count", view.Excluding(w).Count(), 100)
	}
	full()
	for old := range view.Of[pos](w).Entities() {
		w.Destroy(old)
		units.Spawn(unit{})
		full()
	}
	wantError(t, caught(func() { registry.NewWorld(registry.WithMaxEntities(0)).Create() }), registry.ErrFull)
	wantError(t, caught(func() { registry.WithCapacity(-1) }), nil, "negative")
}

func TestReservedRoomNeedsNoAllocation(t *testing.T) {
	storages(t, func(t *testing.T, storage ...registry.TypeOption) {
		// AllocsPerRun warms up with one call, so each call gets a World of its own.
		// It counts the whole process, and a mean of several is not upset by the runtime's own.
		const runs = 4
		var fills []func()
		for range 1 + runs {
			w := registry.NewWorld(registry.WithCapacity(5000))
			register[health](t, w, "health", storage...)
			units, list := registry.NewBundle[unit](w), make([]registry.Entity, 5000)
			units.Reserve(5000)
			w.Destroy(units.Spawn(unit{}))
			fills = append(fills, func() {
				for i := range list {
					list[i] = units.Spawn(unit{})
				}
				for _, e := range list {
					w.Destroy(e)
				}
			})
		}
		equal(t, "allocations", testing.AllocsPerRun(runs, func() {
			fills[0]()
			fills = fills[1:]
		}), 0)
	})
}

func TestASteadyFrameAllocatesNothing(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		units, links, root := registry.NewBundle[unit](w), registry.RelationOf[health](w), w.Create()
		registry.Type[frozen](w).OnRemove(func(registry.Entity, *frozen) {})
		units.SpawnN(500, unit{})
		var s *registry.Snapshot
		frame := func() {
			for e, row := range view.Of2[pos, health](w, view.AnyOf(view.With[frozen](), view.Without[bag]())).All() {
				if _, h := row.Get(); h.N > 0 {
					w.DestroyDeep(e)
					units.Spawn(unit{})
				} else {
					h.N++
					registry.Add(w, e, frozen{})
					ok(t, w.SetParent(e, root))
					ok(t, links.Link(e, root, health{}))
				}
				for range view.Of[pos](w, view.With[frozen](), view.LinkedTo[health](root)).All() {
					break
				}
				_, _, _ = view.Of[health](w).Single()
			}
			for range w.Children(root) {
				view.All(w, links.ID()).Without(1).Count()
			}
			s = w.Snapshot(s)
			ok(t, w.Restore(s))
		}
		for range 6 {
			frame()
		}
		equal(t, "allocations", testing.AllocsPerRun(4, frame), 0)
	})
}
