package prefab_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"weak"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

var ship = []string{
	"name = Base\ncomponent = Health: 5\ncomponent = Transform",
	"name = Ship\nextends = Base\nchild = Turret",
	"name = Turret\nextends = Base\nchild = Cannon: Name.p0=Left\nchild = Cannon: Name.p0=Right",
	"name = Cannon\nextends = Base",
}

func TestShipWithTurretAndCannons(t *testing.T) {
	onBoth(t, func(g *game) {
		g.load(ship...)
		var names []string
		for todo := []registry.Entity{g.spawn("Ship")}; len(todo) > 0; todo = append(todo[1:], g.children(todo[0])...) {
			has(g, todo[0], health{5, 100})
			names = append(names, g.w.Name(g.w.Parent(todo[0]))+">"+g.w.Name(todo[0]))
		}
		if got := strings.Join(names, " "); g.w.Len() != 4 || got != ">Ship Ship>Turret Turret>Left Turret>Right" {
			g.Errorf("%d entities: %s", g.w.Len(), got)
		}
	})
}

func TestInstancesShareNothing(t *testing.T) {
	onBoth(t, func(g *game) {
		g.load("name = A\ncomponent = Bag\ncomponent = Record: grid=[[1]]")
		p, err := g.lib.Compile(g.w, "A")
		g.must(err)
		spoil := func(_ int, e registry.Entity) {
			has(g, e, bag{[]string{"map"}, map[string]int{"gold": 1}})
			b, r := registry.Get[bag](g.w, e), registry.Get[record](g.w, e)
			if r.Grid[0][0]++; r.Grid[0][0] != 2 {
				g.Errorf("grid %v", r.Grid)
			}
			b.Items = append(b.Items[:0], "spoilt", "more")
			b.Counts["gold"]++
		}
		spoil(0, g.spawn("A"))
		spoil(0, g.spawn("A", prefab.Overrides{"Record.i": "1"}))
		g.must(p.SpawnN(3, spoil))
		if def := registry.Type[bag](g.w).Default(); def.Items[0] != "map" || def.Counts["gold"] != 1 {
			g.Errorf("the default is now %v", def)
		}
	})
}

func TestSpawnInALoop(t *testing.T) {
	onBoth(t, func(g *game) {
		g.load(ship...)
		g.spawn("Ship")
		var made []registry.Entity
		for range view.Of[health](g.w).All() {
			e := g.spawn("Ship", prefab.Overrides{"Health.p0": "9"})
			registry.Get[pose](g.w, e).Position[0] = 7
			made = append(made, e)
		}
		for _, e := range made {
			has(g, e, health{9, 100})
			if at := registry.Get[pose](g.w, e).Position; at[0] != 7 {
				g.Errorf("position %v", at)
			}
		}
		if len(made) != 4 || g.w.Len() != 20 {
			g.Errorf("%d visits, %d entities", len(made), g.w.Len())
		}
	})
}

func TestHooksSeeTheWholeTree(t *testing.T) {
	onBoth(t, func(g *game) {
		g.load(append(slices.Clone(ship), "name = Spark\nchild = Ember", "name = Ember")...)
		var seen []string
		registry.Type[health](g.w).OnAdd(func(e registry.Entity, h *health) {
			seen = append(seen, fmt.Sprintf("%s %v %d", g.w.Name(e), h.Health, len(g.children(e))))
			g.spawn("Spark")
		})
		g.spawn("Ship", prefab.Overrides{"Health.health": "9"})
		if got := strings.Join(seen, ", "); got != "Ship 9 1, Turret 5 2, Left 5 0, Right 5 0" {
			g.Errorf("hooks saw %s", got)
		}
	})
}

func TestHookDestroysTheSpawn(t *testing.T) {
	onBoth(t, func(g *game) {
		g.load(ship...)
		registry.Type[health](g.w).OnAdd(func(e registry.Entity, _ *health) { g.w.DestroyDeep(e) })
		if e := g.spawn("Ship"); e.IsZero() || g.w.Len() != 0 {
			g.Errorf("got %v and %d entities", e, g.w.Len())
		}
	})
}

func TestOverrides(t *testing.T) {
	onBoth(t, func(g *game) {
		g.load("name = A\ncomponent = Health: 1 / 2\ncomponent = game.Speed\ncomponent = Record")
		e := g.spawn("A", prefab.Overrides{"Health.p0": "3", "game.Speed.p0": "4", "Record.armor.rear": "5"}, nil, prefab.Overrides{"healthcomponent.HEALTH": "6"})
		has(g, e, health{6, 2})
		has(g, e, speed(4))
		has(g, e, record{Armor: armor{Rear: 5}})
		has(g, g.spawn("A"), health{1, 2})

		e = g.spawn("A", prefab.Overrides{"Health": "1", "Mesh.p0": "x", "Helth.p0": "1", "Health.p9": "1"})
		if lacks[mesh](g, e); g.warnings() != 4 {
			g.Errorf("logged:\n%s", g.log)
		}
		before := g.w.Len()
		_, err := g.lib.Spawn(g.w, "A", prefab.Overrides{"Health.p0": "1", "Health.health": "2", "Record.kind": "x"})
		if g.mentions(err, "Health.health is given twice", `override "Record.kind"`); g.w.Len() != before || !errors.Is(err, errLampKind) {
			g.Errorf("%v, and %d new entities", err, g.w.Len()-before)
		}
	})
	g := newGame(t, prefab.Strict())
	g.load("name = A")
	_, err := g.lib.Spawn(g.w, "A", prefab.Overrides{"Health.p0": "1"})
	g.mentions(err, "has no Health")
}

func TestHandle(t *testing.T) {
	onBoth(t, func(g *game) {
		type late struct{ N int }
		g.load("name = A\ncomponent = Health: 1 / 2\ncomponent = Late: 3")
		overrides := prefab.Overrides{"Health.p1": "8"}
		p, err := g.lib.Compile(g.w, "A", overrides)
		g.must(err)
		overrides["Health.p1"] = "changed afterwards"
		spawn := func(o ...prefab.Overrides) registry.Entity {
			e, err := p.Spawn(o...)
			g.must(err)
			return e
		}
		has(g, spawn(), health{1, 8})
		has(g, spawn(prefab.Overrides{"Health.p0": "4"}), health{4, 8})
		g.must(register(g.w, "Late", late{}, nil))
		has(g, spawn(), late{3})
		has(g, g.spawn("A"), late{3})

		g.w.Reset()
		g.w.Shrink()
		g.load("name = A\ncomponent = Health: 5")
		has(g, spawn(), health{5, 8})
		g.load("name = B")
		if _, err := p.Spawn(); !errors.Is(err, prefab.ErrNotFound) {
			g.Errorf("after its prefab went: %v", err)
		}
	})
}

func TestManyNamesInTurn(t *testing.T) {
	g := newGame(t)
	for version := range 2 {
		var texts []string
		for i := range 300 {
			texts = append(texts, fmt.Sprintf("name = P%d\ncomponent = game.Speed: %d", i, i+version))
		}
		g.load(texts...)
		for i := range 2700 {
			has(g, g.spawn(fmt.Sprint("P", i/3%300)), speed(i/3%300+version))
		}
		if _, err := g.lib.Spawn(g.w, ""); !errors.Is(err, prefab.ErrNotFound) {
			t.Errorf("got %v", err)
		}
	}
}

func TestSpawnN(t *testing.T) {
	onBoth(t, func(g *game) {
		g.load(ship...)
		for name, size := range map[string]int{"Cannon": 1, "Ship": 4} {
			want := g.describe(g.spawn(name))
			g.w.Reset()
			p, err := g.lib.Compile(g.w, name)
			g.must(err)
			calls := 0
			g.must(p.SpawnN(300, func(i int, e registry.Entity) {
				if got := g.describe(e); i != calls || got != want {
					g.Fatalf("call %d has %d, %s", calls, i, got)
				}
				calls++
			}))
			g.must(errors.Join(p.SpawnN(0, nil), p.SpawnN(200, nil)))
			if n := view.Of[health](g.w).Count(); calls != 300 || n != 500*size {
				g.Errorf("%d calls, %d entities", calls, n)
			}
		}
	})
}

func TestSpawnWhileShared(t *testing.T) {
	g := newGame(t)
	g.load(ship...)
	p, err := g.lib.Compile(g.w, "Cannon")
	g.must(err)
	g.spawn("Cannon")
	g.spawn("Cannon")
	(*core.World)(g.w).Share(false)
	_, byName := g.lib.Spawn(g.w, "Cannon")
	_, byHandle := p.Spawn()
	for _, err := range []error{byName, byHandle, p.SpawnN(1, nil), p.Reserve(1)} {
		if !errors.Is(err, core.ErrShared) {
			t.Errorf("got %v", err)
		}
	}
}

func TestSpawnAllocatesNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector allocates")
	}
	onBoth(t, func(g *game) {
		g.load(ship...)
		for _, name := range []string{"Cannon", "Ship"} {
			p, err := g.lib.Compile(g.w, name)
			g.must(err)
			spawn := func() {
				g.w.Reset()
				for range 500 {
					_, _ = g.lib.Spawn(g.w, name)
					_, _ = p.Spawn()
				}
				_ = p.SpawnN(500, func(int, registry.Entity) {})
				_ = p.SpawnN(500, nil)
			}
			if n := testing.AllocsPerRun(4, spawn); n != 0 || g.w.Len() < 2000 {
				g.Errorf("%s: %v allocations", name, n)
			}
		}
	})
}

func TestReserve(t *testing.T) {
	onBoth(t, func(g *game) {
		g.load(ship...)
		for _, name := range []string{"Cannon", "Ship"} {
			p, err := g.lib.Compile(g.w, name)
			g.must(errors.Join(err, p.Reserve(1000)))
			first := g.spawn(name)
			at := registry.Get[health](g.w, first)
			for range 999 {
				g.spawn(name)
			}
			if registry.Get[health](g.w, first) != at {
				g.Errorf("the storage of %s grew", name)
			}
			g.w.Reset()
		}
	})
}

func TestReserveCoversParentLinks(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector allocates")
	}
	onBoth(t, func(g *game) {
		g.load("name = A\ncomponent = Health\nchild = B\nchild = B: Health.p0=1", "name = B\ncomponent = Health")
		p, err := g.lib.Compile(g.w, "A")
		g.must(errors.Join(err, p.Reserve(2001)))
		roots := make([]registry.Entity, 2000)
		play := func() {
			for i := range roots {
				roots[i], _ = p.Spawn()
			}
			for _, e := range roots {
				g.w.DestroyDeep(e)
			}
		}
		first, _ := p.Spawn()
		g.w.DestroyDeep(first)
		if used := testenv.Allocated(play); used > 4096 { // the scratch of a first loop
			g.Errorf("%d bytes allocated", used)
		}
	})
}

func TestListing(t *testing.T) {
	g := newGame(t)
	g.must(g.lib.LoadFS(fstest.MapFS{
		"art/a/heavy.prefab":    {Data: []byte("name = Heavy\nextends = Tank")},
		"art/z/TANK.ARCHETYPE":  {Data: []byte("name = Tank\ncategory = Vehicles")},
		"art/ring.prefab":       {Data: []byte("name = Ring\nextends = Ring")},
		"art/notes.txt":         {Data: []byte("\x00")},
		"art/._heavy.prefab":    {Data: []byte("\x00")},
		"elsewhere/tank.prefab": {Data: []byte("name = Tank")},
	}, "./art/"))
	info, _ := g.lib.Info("Heavy")
	got := fmt.Sprint(g.lib.Names(), g.lib.NamesIn("vehicles"), g.lib.NamesIn(""), info)
	if _, ok := g.lib.Info("heavy"); ok || got != "[Heavy Ring Tank] [Heavy Tank] [Ring] {Heavy Vehicles Tank art/a/heavy.prefab}" {
		t.Errorf("got %s", got)
	}
}

func TestOneLibraryManyWorlds(t *testing.T) {
	type otherHealth struct{ Points int }
	g := newGame(t)
	g.load(ship...)
	var wg sync.WaitGroup
	for range 3 {
		w := registry.NewWorld()
		g.must(register(w, "Health", otherHealth{}, nil))
		wg.Go(func() {
			for range 200 {
				if e, err := g.lib.Spawn(w, "Ship"); err != nil || registry.Get[otherHealth](w, e).Points != 5 {
					t.Errorf("spawn: %v", err)
				}
			}
		})
	}
	for range 50 {
		g.load(ship...)
		has(g, g.spawn("Ship"), health{5, 100})
	}
	wg.Wait()
}

func TestLibraryAndWorldDoNotHoldEachOther(t *testing.T) {
	a, b := newGame(t, prefab.LiveInstances()), newGame(t, prefab.LiveInstances())
	a.load(ship...)
	b.load(ship...)
	a.w, b.w = b.w, a.w
	a.spawn("Ship")
	b.spawn("Ship")
	world, lib := weak.Make(a.w), weak.Make(b.lib)
	a.w, b.lib = nil, nil
	if runtime.GC(); world.Value() != nil || lib.Value() != nil {
		t.Errorf("World kept: %v; library kept: %v", world.Value() != nil, lib.Value() != nil)
	}
	runtime.KeepAlive([]*game{a, b})
}

func TestOneWorldManyLibraries(t *testing.T) {
	a, b := newGame(t), newGame(t)
	b.w = a.w
	a.load("name = A\ncomponent = Health: 1")
	b.load("name = A\ncomponent = Health: 2")
	for range 2 {
		has(a, a.spawn("A"), health{1, 100})
		has(b, b.spawn("A"), health{2, 100})
	}
}
