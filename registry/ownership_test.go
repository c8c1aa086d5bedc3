package registry_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

type heldBy struct{}

func worldWithCascade(t *testing.T) (*registry.World, *registry.Relation[heldBy]) {
	w := registry.NewWorld()
	held, err := registry.RegisterRelation[heldBy](w, "heldBy", registry.Cascade())
	ok(t, err)
	return w, held
}

func TestDestroyOnlyTakesNoOtherEntity(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		w, held := worldWithCascade(t)
		var all []registry.Entity
		for range 20 {
			all = append(all, w.Create())
		}
		pick := func() registry.Entity { return all[r.IntN(len(all))] }
		doomed := []registry.Entity{{}}
		for range r.IntN(20) {
			_, _ = w.SetParent(pick(), pick()), held.Link(pick(), pick(), heldBy{})
			doomed = append(doomed, pick())
		}
		heirs, disposed := map[registry.Entity]registry.Entity{}, map[registry.Entity]int{}
		for _, e := range all {
			for heirs[e] = w.Parent(e); !heirs[e].IsZero() && slices.Contains(doomed, heirs[e]); {
				heirs[e] = w.Parent(heirs[e])
			}
			if seed%2 == 0 { // A callback ties outsiders to entities that are still to go.
				w.OnDispose(e, func(e registry.Entity) { disposed[e]++; _ = held.Link(pick(), pick(), heldBy{}) })
			}
		}
		if seed%3 == 0 {
			for range view.Excluding(w).Entities() {
				w.DestroyOnly(doomed...)
			}
		} else {
			w.DestroyOnly(doomed...)
		}
		for _, e := range all {
			if stays := !slices.Contains(doomed, e); w.Alive(e) != stays || stays && w.Parent(e) != heirs[e] {
				t.Fatalf("seed %d: %v is alive: %v, under %v", seed, e, w.Alive(e), w.Parent(e))
			} else if !stays && seed%2 == 0 {
				equal(t, "the callbacks", disposed[e], 1)
			}
		}
	}
}

func TestDestroyOnlyTakesDependentsFirst(t *testing.T) {
	w, held := worldWithCascade(t)
	var order []string
	named := func(name string) registry.Entity {
		e := w.CreateNamed(name)
		w.OnDispose(e, func(registry.Entity) { order = append(order, name) })
		return e
	}
	hero, pet, bag, coin := named("hero"), named("pet"), named("bag"), named("coin")
	ok(t, w.SetParent(pet, hero))
	ok(t, held.Link(bag, hero, heldBy{}))
	ok(t, held.Link(coin, bag, heldBy{}))
	w.DestroyOnly(hero, bag, coin, pet)
	equal(t, "the order", fmt.Sprint(order), "[pet coin bag hero]")
}

func TestDestroyOnlyClimbsALongChainOnce(t *testing.T) {
	const n = 50_000
	w := registry.NewWorld()
	chain := []registry.Entity{w.Create()}
	for i := range n {
		chain = append(chain, w.Create())
		ok(t, w.SetParent(chain[i+1], chain[i]))
		ok(t, w.SetParent(w.Create(), chain[i+1]))
	}
	w.DestroyOnly(chain[1:]...)
	equal(t, "the root's children", len(slices.Collect(w.Children(chain[0]))), n)
}

func TestOwner(t *testing.T) {
	w, held := worldWithCascade(t)
	e, parent, holder := w.Create(), w.Create(), w.Create()
	ok(t, registry.RelationOf[health](w).Link(e, parent, health{}))
	ok(t, held.Link(e, e, heldBy{}))
	ok(t, held.Link(parent, e, heldBy{}))
	equal(t, "with no cascading link to another", w.Owner(e), registry.Entity{})
	ok(t, held.Link(e, holder, heldBy{}))
	equal(t, "with a link", w.Owner(e), holder)
	ok(t, w.SetParent(e, parent))
	equal(t, "with a parent", w.Owner(e), parent)
	w.Destroy(e)
	equal(t, "once dead", w.Owner(e), registry.Entity{})
}

func TestReseed(t *testing.T) {
	after := func(first, second uint64) registry.Entity {
		w := registry.NewWorld(registry.WithSeed(first))
		w.Reseed(second)
		return w.Create()
	}
	equal(t, "from one seed", after(1, 5), after(2, 5))
	equal(t, "from two", after(1, 5) == after(1, 6), false)

	w, keys := registry.NewWorld(registry.WithSeed(5)), map[[8]byte]bool{}
	for range 10 {
		id := w.Create().UUID()
		keys[[8]byte(id[:8])] = true
		w.Reseed(5)
	}
	equal(t, "the keys of live entities, under a repeated seed", len(keys), 10)
}

func TestDestroyOnlyOutlastsAPanic(t *testing.T) {
	type fuse struct{}
	w := registry.NewWorld()
	all := []registry.Entity{w.Create(), w.Create(), w.Create()}
	registry.Add(w, all[0], fuse{})
	registry.Type[fuse](w).OnRemove(func(registry.Entity, *fuse) { panic("bang") })
	defer func() {
		if p := recover(); p != "bang" || w.Len() != 1 || !w.Alive(all[2]) {
			t.Errorf("after the panic %v, %d entities are left", p, w.Len())
		}
	}()
	w.DestroyOnly(all[:2]...)
}
