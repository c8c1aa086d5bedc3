package save_test

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

func TestReferencesSurviveIntoARunningWorld(t *testing.T) {
	bothStorages(t, func(t *testing.T, sparse int) {
		w := newWorld(sparse)
		a, b, dead := w.Create(), w.CreateNamed("b"), w.Create()
		w.Destroy(dead)
		registry.Add(w, a, Refs{One: b, Many: []registry.Entity{b, dead}, ByKey: map[registry.Entity]string{b: "friend"}})

		running := newWorld(sparse, registry.WithSeed(2))
		for range 10 {
			running.CreateNamed("local")
		}
		ok(load(saved(w), running))
		for range 10 {
			running.Create()
		}
		r := registry.Get[Refs](running, a)
		if running.Name(r.One) != "b" || r.Many[0] != b || r.Many[1] != dead || running.Alive(dead) || r.ByKey[b] != "friend" {
			t.Errorf("got %+v", r)
		}
	})
}

func TestARefusedLoadChangesNothing(t *testing.T) {
	source := randomWorld(5, mixed, 300)
	file, last := saved(source), all(source)[source.Len()-1]
	copying := func(w *registry.World) error { _, err := save.ReadCopy(bytes.NewReader(file), w); return err }
	reading := func(w *registry.World) error { return load(file, w) }
	replacing := func(w *registry.World) error { return load(file, w, save.Replace()) }
	for _, c := range []struct {
		budget int
		load   func(*registry.World) error
		cause  error
	}{
		{1000, func(w *registry.World) error { return save.Read(bytes.NewReader(savedPart(source, last)), w) }, registry.ErrExists},
		{1000, reading, registry.ErrExists},
		{source.Len(), copying, registry.ErrFull},
		{source.Len() - 1, replacing, registry.ErrFull},
	} {
		w, twin := newWorld(mixed, registry.WithMaxEntities(c.budget)), newWorld(mixed)
		ok(w.CreateWithID(last))
		ok(twin.CreateWithID(last))
		wantError(t, c.load(w), c.cause)
		if w.Create() != twin.Create() || !bytes.Equal(saved(w), saved(twin)) {
			t.Errorf("the World changed, after %v", c.cause)
		}
	}
	wantError(t, reading(newWorld(mixed, registry.WithMaxEntities(source.Len()-1))), registry.ErrFull)
	exact := newWorld(mixed, registry.WithMaxEntities(source.Len()))
	ok(reading(exact))
	ok(replacing(exact))
	wantSame(t, "a World with no room to spare", state(exact), state(source))
}

func TestReplace(t *testing.T) {
	eachSeed(t, func(w *registry.World, _ int, seed uint64) {
		file := saved(w)
		churn(w, dice(seed), all(w), 100)
		positions, removed := view.Of[Position](w).Count(), 0
		registry.Type[Position](w).OnRemove(func(registry.Entity, *Position) { removed++ })
		insideALoop(w, func() { ok(load(file, w, save.Replace())) })
		if !bytes.Equal(saved(w), file) || removed != positions {
			t.Fatalf("%d of %d hooks ran, or the World is not the save", removed, positions)
		}
	})
}

func TestHooksRunOnceEverythingIsPlaced(t *testing.T) {
	bothStorages(t, func(t *testing.T, sparse int) {
		source := randomWorld(7, mixed, 400)
		w := newWorld(sparse)
		added := map[registry.Entity]int{}
		registry.Type[Position](w).OnAdd(func(e registry.Entity, p *Position) {
			if len(added) == 0 {
				wantSame(t, "at the first hook", state(w), state(source))
			}
			if added[e]++; *p != *registry.Get[Position](source, e) {
				t.Errorf("the hook saw %v", *p)
			}
			if w.Destroy(e); len(added)%2 == 0 {
				registry.Add(w, w.Create(), Frozen{})
			}
		})
		registry.Type[Position](w).OnSet(func(registry.Entity, *Position) { t.Error("OnSet ran") })
		ok(load(saved(source), w))
		for e := range view.Of[Position](source).Entities() {
			if added[e] != 1 {
				t.Errorf("%d hooks for %v", added[e], e)
			}
		}
		if len(added) < 5 {
			t.Fatalf("only %d hooks", len(added))
		}
	})
}

func TestALoadCountsAsAnAddition(t *testing.T) {
	file, e := savedAs(Position{})
	w := worldOf[Position](registry.Tracked())
	s := system.NewScheduler(w)
	var added []registry.Entity
	ok(s.Add(system.Spec{Name: "watch", Run: func(f *system.Frame) error {
		added = slices.Collect(system.Added[Position](f))
		return nil
	}}))
	ok(s.Update(1))
	ok(load(file, w))
	if ok(s.Update(1)); !slices.Equal(added, []registry.Entity{e}) {
		t.Errorf("added: %v", added)
	}
}

func TestASubtreeCanBeCopiedManyTimes(t *testing.T) {
	bothStorages(t, func(t *testing.T, sparse int) {
		w := newWorld(sparse)
		dock, ship, turret, gun, sail := w.Create(), w.CreateNamed("ship"), w.CreateNamed("turret"), w.Create(), w.CreateNamed("sail")
		for _, pair := range [][2]registry.Entity{{ship, dock}, {sail, ship}, {turret, ship}, {gun, turret}} {
			ok(w.SetParent(pair[0], pair[1]))
		}
		for range 1000 { // the subtree is a small part of the World
			w.Create()
		}
		likes := registry.RelationOf[Likes](w)
		ok(likes.Link(sail, dock, Likes{1}))
		ok(likes.Link(gun, ship, Likes{2}))
		registry.Add(w, ship, Refs{gun, []registry.Entity{dock, sail}, map[registry.Entity]string{turret: "top"}, &Refs{One: ship}})
		registry.SetResource(w, Score{Points: 1})

		members := slices.Collect(save.Subtree(w, ship))
		if !slices.Equal(members, []registry.Entity{ship, sail, turret, gun}) {
			t.Fatalf("the subtree is %v", members)
		}
		file := savedPart(w, append(members, gun)...)
		registry.SetResource(w, Score{Points: 2})
		for i := range 3 {
			c := must(save.ReadCopy(bytes.NewReader(file), w))
			root := c.IDs[ship]
			want := Refs{c.IDs[gun], []registry.Entity{dock, c.IDs[sail]}, map[registry.Entity]string{c.IDs[turret]: "top"}, nil}
			got := *registry.Get[Refs](w, root)
			if got.Next.One != root || !slices.Equal(c.Roots, []registry.Entity{root}) || !w.Parent(root).IsZero() || w.Len() != 1005+4*(i+1) {
				t.Fatalf("copy %d: %+v", i, c)
			}
			got.Next = nil
			wantSame(t, "references", fmt.Sprint(got), fmt.Sprint(want))
			wantSame(t, "tree", fmt.Sprint(slices.Collect(save.Subtree(w, root))), fmt.Sprint([]registry.Entity{root, c.IDs[sail], c.IDs[turret], c.IDs[gun]}))
			if likes.Get(c.IDs[gun], root).Much != 2 || likes.TargetCount(c.IDs[sail]) != 0 || registry.Resource[Score](w).Points != 2 {
				t.Error("the links or the resource are wrong")
			}
		}
		w.Destroy(gun)
		wantError(t, save.WriteEntities(new(bytes.Buffer), w, save.Subtree(w, gun)), registry.ErrDead, gun.String())
	})
}

func TestAQueryCanBeSaved(t *testing.T) {
	eachSeed(t, func(w *registry.World, sparse int, _ uint64) {
		var file bytes.Buffer
		ok(save.WriteEntities(&file, w, view.Of[Position](w).Entities()))
		for e := range view.Excluding(w, registry.Type[Position](w).ID()).Entities() {
			w.Destroy(e)
		}
		registry.RemoveResource[Score](w)
		wantSame(t, "state", state(loaded(file.Bytes(), newWorld(sparse))), state(w))
	})
}

func TestCopyRemapsPlainData(t *testing.T) {
	type plain struct {
		Aim  target
		Pair [2]registry.Entity
	}
	w := worldOf[plain]()
	e := w.Create()
	registry.Add(w, e, plain{target(e), [2]registry.Entity{1: e}})
	fresh := must(save.ReadCopy(bytes.NewReader(saved(w)), w)).Roots[0]
	if got := *registry.Get[plain](w, fresh); fresh == e || got != (plain{target(fresh), [2]registry.Entity{1: fresh}}) {
		t.Errorf("got %v", got)
	}
}

func TestAChainAMillionDeep(t *testing.T) {
	depth := 1_000_000
	if testenv.Race {
		depth = 20_000
	}
	w := newWorld(inTables)
	root := w.Create()
	tip := root
	for range depth - 1 {
		child := w.Create()
		ok(w.SetParent(child, tip))
		tip = child
	}
	var part bytes.Buffer
	ok(save.WriteEntities(&part, w, save.Subtree(w, root)))
	if !bytes.Equal(part.Bytes(), saved(w)) {
		t.Error("the subtree is not the whole")
	}
	again, n := loaded(part.Bytes(), newWorld(inTables)), 0
	for e := tip; !e.IsZero(); e = again.Parent(e) {
		n++
	}
	if again.DestroyDeep(root); n != depth || again.Len() != 0 {
		t.Errorf("the chain is %d deep, and %d outlive its root", n, again.Len())
	}
}

func TestLongColumns(t *testing.T) {
	type row struct {
		Position
		Padded
		registry.Name
	}
	bothStorages(t, func(t *testing.T, sparse int) {
		w := newWorld(sparse)
		registry.NewBundle[row](w).SpawnFunc(12_345, func(i int) row {
			return row{Position{X: float32(i)}, Padded{i%3 == 0, int64(i), uint8(i), -i}, registry.Name(fmt.Sprintf("%0*d", i%80, i))}
		})
		again := loaded(saved(w), newWorld(inTables))
		wantSame(t, "state", state(again), state(w))
		if must(save.Hash(again)) != must(save.Hash(w)) {
			t.Error("the hashes differ")
		}
	})
}

func TestReadersCanSaveAtOnce(t *testing.T) {
	w, twin := randomWorld(3, mixed, 300), randomWorld(3, mixed, 300)
	file, hash := saved(twin), must(save.Hash(twin))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if !bytes.Equal(saved(w), file) || must(save.Hash(w)) != hash {
				t.Error("equal Worlds differ")
			}
		})
	}
	group.Wait()
}

func TestReseedOutlastsALoad(t *testing.T) {
	file := saved(randomWorld(1, mixed, 50))
	next := func(first, second uint64) registry.Entity {
		w := newWorld(mixed, registry.WithSeed(first))
		w.Reseed(second)
		ok(load(file, w, save.Replace()))
		return w.Create()
	}
	if next(1, 5) != next(2, 5) || next(1, 5) == next(1, 6) {
		t.Error("the ids after a load do not follow from the new seed")
	}
}
