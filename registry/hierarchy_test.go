package registry_test

import (
	"slices"
	"testing"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
)

func family(t *testing.T, w *registry.World, children int) (parent registry.Entity, list []registry.Entity) {
	parent = w.Create()
	for i := range children {
		list = append(list, w.Create())
		ok(t, w.SetParent(list[i], parent))
	}
	return parent, list
}

func TestCyclesAreRefused(t *testing.T) {
	w := registry.NewWorld()
	a, b, c := w.Create(), w.Create(), w.Create()
	ok(t, w.SetParent(b, a))
	ok(t, w.SetParent(c, b))
	wantError(t, w.SetParent(a, a), registry.ErrCycle, a.String())
	wantError(t, w.SetParent(a, c), registry.ErrCycle, a.String(), c.String())
	wantError(t, w.SetParent(b, registry.NewWorld().Create()), registry.ErrDead)
	equal(t, "the parents", [3]registry.Entity{w.Parent(a), w.Parent(b), w.Parent(c)}, [3]registry.Entity{{}, a, b})
}

func TestDestroyDeepSparesTheDetached(t *testing.T) {
	w := registry.NewWorld()
	parent, children := family(t, w, 3)
	w.Destroy(children[0])
	ok(t, w.SetParent(children[1], registry.Entity{}))
	w.DestroyDeep(parent)
	equal(t, "only the detached child lives", w.Alive(children[1]) && w.Len() == 1, true)
}

func TestChildrenCanChangeInTheirLoop(t *testing.T) {
	w := registry.NewWorld()
	parent, children := family(t, w, 6)
	var visited []registry.Entity
	for e := range w.Children(parent) {
		if visited = append(visited, e); e == children[1] {
			w.Destroy(e)
			w.Destroy(children[2])
			ok(t, w.SetParent(children[0], children[5]))
			ok(t, w.SetParent(children[0], parent))
			ok(t, w.SetParent(children[4], parent))
			ok(t, w.SetParent(w.Create(), parent))
		}
	}
	equal(t, "visited in order", slices.Equal(visited, slices.Delete(children, 2, 3)), true)
}

// Quadratic time would not finish, and recursion would use a gigabyte of stack.
func TestAChainAMillionDeep(t *testing.T) {
	depth := 1_000_000
	if testenv.Race {
		depth = 50_000
	}
	for _, downwards := range []bool{true, false} {
		w := registry.NewWorld()
		first := w.Create()
		last := first
		for range depth {
			child, parent := w.Create(), last
			if last = child; !downwards {
				child, parent = parent, child
			}
			if err := w.SetParent(child, parent); err != nil {
				t.Fatal(err)
			}
		}
		if !downwards {
			first, last = last, first
		}
		wantError(t, w.SetParent(first, last), registry.ErrCycle)
		w.DestroyDeep(first)
		equal(t, "Len", w.Len(), 0)
	}
}

func TestCascadesFollowChainsAndRings(t *testing.T) {
	w := registry.NewWorld()
	holds, err := registry.RegisterRelation[frozen](w, "HeldBy", registry.Cascade())
	ok(t, err)
	first, bystander := w.Create(), w.Create()
	last := first
	for range 50_000 {
		e := w.Create()
		ok(t, holds.Link(e, last, frozen{}))
		last = e
	}
	ok(t, holds.Link(first, last, frozen{}))
	ok(t, registry.RelationOf[health](w).Link(bystander, last, health{}))
	w.Destroy(first)
	equal(t, "Len", w.Len(), 1)
	equal(t, "the bystander's links", registry.RelationOf[health](w).TargetCount(bystander), 0)
	wantError(t, holds.Link(bystander, first, frozen{}), registry.ErrDead, "HeldBy", first.String())
}
