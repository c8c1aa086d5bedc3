package registry_test

import (
	"slices"
	"testing"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

func TestRequiredTypesComeOnEveryRoute(t *testing.T) {
	type justPos struct{ P pos }
	routes := map[string]func(*registry.World){
		"Add":        func(w *registry.World) { registry.Add(w, w.Create(), pos{}) },
		"Set":        func(w *registry.World) { registry.Set(w, w.Create(), pos{}) },
		"SetValue":   func(w *registry.World) { _ = w.SetValue(w.Create(), registry.Type[pos](w).ID(), pos{}) },
		"Spawn":      func(w *registry.World) { registry.NewBundle[justPos](w).Spawn(justPos{}) },
		"SpawnN":     func(w *registry.World) { registry.NewBundle[justPos](w).SpawnN(1, justPos{}) },
		"Bundle.Add": func(w *registry.World) { registry.NewBundle[justPos](w).Add(w.Create(), justPos{}) },
		"AddAll":     func(w *registry.World) { w.Create(); view.AddAll(view.Excluding(w, registry.Type[pos](w).ID()), pos{}) },
		"Commands": func(w *registry.World) {
			var c registry.Commands
			registry.DeferAdd(&c, c.Create(), pos{})
			_ = c.Apply(w)
		},
	}
	for name, route := range routes {
		t.Run(name, func(t *testing.T) {
			worlds(t, func(t *testing.T, w *registry.World) {
				register[pos](t, w, "pos", registry.Require[health]())
				register[bag](t, w, "bag", registry.Default(bag{Items: []string{"rope"}}), registry.Require[pos]())
				register[health](t, w, "health", registry.Default(health{7}), registry.Require[bag]())
				route(w)
				hooks := 0
				whole := func(e registry.Entity) {
					hooks++
					equal(t, "types at the hook", len(w.TypesOf(e)), 3)
				}
				registry.Type[pos](w).OnAdd(func(e registry.Entity, _ *pos) { whole(e) })
				registry.Type[bag](w).OnAdd(func(e registry.Entity, _ *bag) { whole(e) })
				route(w)
				for range view.Of[pos](w).All() {
					route(w)
				}
				equal(t, "hooks", hooks, 6)
				for e := range view.Of[pos](w).Entities() {
					b := registry.Get[bag](w, e)
					equal(t, "the defaults", registry.Get[health](w, e).N == 7 && b.Items[0] == "rope", true)
					b.Items[0] = "cut"
				}
			})
		})
	}
}

func TestAGivenValueWinsAndARequiredOneCanGo(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		units, early := registry.NewBundle[unit](w), w.Create()
		registry.Add(w, early, pos{})
		register[pos](t, w, "pos", registry.Require[health](), registry.Require[pos]())
		e := units.Spawn(unit{H: health{3}})
		equal(t, "the given value", registry.Get[health](w, e).N, 3)
		registry.Remove[health](w, e)
		registry.Set(w, e, pos{X: 1})
		equal(t, "after an overwrite", registry.Has[health](w, e) || registry.Has[health](w, early), false)

		justPos := registry.NewBundle[struct{ P pos }](w)
		e = justPos.Spawn(struct{ P pos }{})
		justPos.Remove(e)
		equal(t, "what is left", slices.Equal(w.TypesOf(e), []registry.TypeID{registry.Type[health](w).ID()}), true)
	})
	w := registry.NewWorld()
	wantError(t, registry.DefineRelation[holds](w, "holds", registry.Require[pos]()), nil, "only a component")
	wantError(t, registry.Define[holds](w, "holds", registry.Exclusive()), nil, "only a relation")
}

func TestAReservedBundleSpawnsWhatItRequiresWithNoAllocation(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector allocates")
	}
	storages(t, func(t *testing.T, storage ...registry.TypeOption) {
		// AllocsPerRun counts the whole process, and a mean of many is not upset by the
		// runtime's own. Each call gets a World of its own, so that a mean hides no growth.
		const runs = 20
		var spawns []func()
		for range 1 + runs {
			w := registry.NewWorld()
			register[health](t, w, "health", storage...)
			register[pos](t, w, "pos", append(storage, registry.Require[health]())...)
			b := registry.NewBundle[struct{ P pos }](w)
			b.Reserve(3000)
			spawn := func() { b.SpawnFunc(1500, func(int) (v struct{ P pos }) { return v }) }
			spawn()
			spawns = append(spawns, spawn)
		}
		equal(t, "allocations", testing.AllocsPerRun(runs, func() {
			spawns[0]()
			spawns = spawns[1:]
		}), 0)
	})
}

func TestAnExclusiveLinkReplacesTheOld(t *testing.T) {
	w := registry.NewWorld()
	r := registry.RelationOf[aims](w)
	gun, a, b, c := w.Create(), w.CreateNamed("a"), w.CreateNamed("b"), w.CreateNamed("c")
	ok(t, r.Link(gun, a, aims{}))
	ok(t, r.Link(gun, b, aims{}))
	wantError(t, registry.DefineRelation[aims](w, "aims", registry.Exclusive()), nil, "several links")
	r.Unlink(gun, b)
	ok(t, registry.DefineRelation[aims](w, "aims", registry.Exclusive()))

	log := ""
	r.OnLink(func(_, target registry.Entity, _ *aims) { log += "+" + w.Name(target) })
	r.OnUnlink(func(_, target registry.Entity, _ *aims) { log += "-" + w.Name(target) })
	ok(t, r.Link(gun, a, aims{a}))
	wantError(t, r.Link(gun, registry.Entity{}, aims{}), registry.ErrDead)
	ok(t, r.Link(gun, b, aims{b}))
	target, v := r.Target(gun)
	equal(t, "the link", target == b && v.At == b && r.SourceCount(a) == 0, true)
	equal(t, "hooks", log, "-a+b")

	log = ""
	stop := r.OnUnlink(func(source, _ registry.Entity, _ *aims) { ok(t, r.Link(source, c, aims{})) })
	ok(t, r.Link(gun, a, aims{}))
	equal(t, "hooks that fall back on another target", log, "-b+c-c+a")
	equal(t, "links", r.TargetCount(gun), 1)
	stop()
	r.OnUnlink(func(registry.Entity, registry.Entity, *aims) { w.Destroy(b) })
	wantError(t, r.Link(gun, b, aims{}), registry.ErrDead)
	equal(t, "links", r.TargetCount(gun), 0)
}
