package registry_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

func byHealth(w *registry.World) *registry.Index[int] {
	return registry.NewIndex(w, func(h *health) int { return h.N })
}

func count[K comparable](x *registry.Index[K], key K) int { return len(slices.Collect(x.All(key))) }

// With a cost for each that followed the size of the key, this would not end.
func TestManyEntitiesUnderOneKey(t *testing.T) {
	const n = 200_000
	worlds(t, func(t *testing.T, w *registry.World) {
		x, visits := byHealth(w), 0
		registry.NewBundle[unit](w).SpawnN(n, unit{})
		for e := range x.All(0) {
			visits++
			registry.Set(w, e, health{1})
			registry.Set(w, e, health{visits % 2})
			for range x.All(0) {
				break
			}
		}
		equal(t, "visits", visits, n)
		for e := x.First(1); !e.IsZero(); e = x.First(1) {
			w.Destroy(e)
		}
		equal(t, "what is left", count(x, 0), n/2)
		view.DestroyAll(view.Everything(w))
		equal(t, "after DestroyAll", count(x, 0), 0)
	})
}

func TestAnIndexKeepsItsOrderThroughRestoreAndShrink(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		x, units := byHealth(w), registry.NewBundle[unit](w)
		a, b, c := units.Spawn(unit{}), units.Spawn(unit{H: health{1}}), units.Spawn(unit{})
		registry.Set(w, b, health{0})
		registry.Set(w, a, health{0})
		snapshot := w.Snapshot(nil)
		w.Reset()
		equal(t, "after Reset", count(x, 0), 0)
		late := byHealth(w)
		ok(t, w.Restore(snapshot))
		w.Shrink()
		equal(t, "the order", slices.Equal(slices.Collect(x.All(0)), []registry.Entity{a, c, b}), true)
		equal(t, "in an index that is newer than the snapshot", count(late, 0), 3)
		for range x.All(0) {
			x.Close()
		}
		units.Spawn(unit{})
		equal(t, "closed and open", [2]int{count(x, 0), count(late, 0)}, [2]int{0, 4})
	})
}

func TestAKeyThatPanicsOrIsNaNHarmsNoOther(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		errKey, broken := errors.New("no key"), true
		key := func(p *pos) float64 {
			if p.Y < 0 && broken {
				panic(errKey)
			}
			return p.X
		}
		x, other, units := registry.NewIndex(w, key), byHealth(w), registry.NewBundle[unit](w)
		good := units.Spawn(unit{P: pos{X: 1}})
		w.Destroy(units.Spawn(unit{P: pos{X: math.NaN()}}))
		units.Spawn(unit{P: pos{X: math.NaN()}})
		wantError(t, caught(func() { units.SpawnN(3, unit{P: pos{1, -1}}) }), errKey)
		wantError(t, caught(func() { registry.Set(w, good, pos{2, -1}) }), errKey)
		wantError(t, caught(func() { registry.NewIndex(w, key) }), errKey)
		equal(t, "the other index", count(other, 0), 5)
		equal(t, "with no key", count(x, 1)+count(x, 2)+count(x, math.NaN()), 0)
		broken = false
		equal(t, "once they have one", count(x, 1) == 3 && x.First(2) == good, true)
		registry.Set(w, good, pos{X: math.Copysign(0, -1)})
		equal(t, "the two zeros", count(x, 0) == 1 && count(x, 2) == 0, true)
	})
}

func TestASteadyIndexAllocatesNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector allocates")
	}
	w := registry.NewWorld()
	x, found := byHealth(w), 0
	registry.NewBundle[unit](w).SpawnN(100, unit{})
	var snapshot *registry.Snapshot
	frame := func() {
		for e, h := range view.Of[health](w).All() {
			found++
			registry.Set(w, e, health{(h.N + found) % 30})
			for range x.All(h.N) {
				x.First(h.N)
			}
		}
		snapshot = w.Snapshot(snapshot)
	}
	for range 50 {
		frame()
	}
	equal(t, "allocations", testing.AllocsPerRun(50, frame), 0)
	wantError(t, caught(func() { new(registry.Index[int]).First(0) }), nil, "NewIndex")
}
