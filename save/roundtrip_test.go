package save_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/view"
)

// eachSeed runs a property over Worlds of many sizes and mixtures of storage.
func eachSeed(t *testing.T, f func(w *registry.World, sparse int, seed uint64)) {
	seeds := uint64(150)
	if testenv.Race {
		seeds = 30
	}
	for seed := range seeds {
		sparse := []int{inTables, allSparse, int(seed) & allSparse}[seed%3]
		func() {
			defer func() {
				if t.Failed() {
					t.Logf("seed %d", seed)
				}
			}()
			f(randomWorld(seed, sparse, int(seed*37%500)), sparse, seed)
		}()
	}
}

func dice(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// insideALoop calls f once, from a loop over w.
func insideALoop(w *registry.World, f func()) {
	if w.Len() == 0 {
		w.Create()
	}
	for range view.Excluding(w).Entities() {
		f()
		break
	}
}

func TestRoundTripIntoAnyStorage(t *testing.T) {
	eachSeed(t, func(w *registry.World, sparse int, seed uint64) {
		file := saved(w)
		same := loaded(file, newWorld(sparse))
		wantSame(t, "state", state(same), state(w))
		if !bytes.Equal(saved(same), file) {
			t.Fatal("saving what was loaded gives other bytes")
		}
		other := loaded(file, newWorld(dice(seed).IntN(allSparse+1)))
		wantSame(t, "state in other storage", state(other), state(w))
		if must(save.Hash(other)) != must(save.Hash(w)) {
			t.Fatal("the hash depends on storage")
		}
	})
}

func TestAResumedWorldKeepsItsOrder(t *testing.T) {
	eachSeed(t, func(w *registry.World, sparse int, seed uint64) {
		resumed, twin := loaded(saved(w), newWorld(sparse)), loaded(saved(w), newWorld(sparse))
		if !slices.Equal(all(resumed), all(w)) {
			t.Fatal("the order of entities differs")
		}
		for _, world := range []*registry.World{w, resumed, twin} {
			churn(world, dice(seed), all(world), 200)
		}
		wantSame(t, "order after more changes", order(resumed), order(w))
		wantSame(t, "two loads, later ids included", state(twin), state(resumed))
	})
}

func TestSavingInsideALoop(t *testing.T) {
	eachSeed(t, func(w *registry.World, sparse int, seed uint64) {
		var file, part []byte
		var seen string
		var hash uint64
		insideALoop(w, func() {
			churn(w, dice(seed), all(w), 150)
			file, part, seen, hash = saved(w), savedPart(w, all(w)...), state(w), must(save.Hash(w))
		})
		wantSame(t, "state", state(loaded(file, newWorld(sparse))), seen)
		if !bytes.Equal(file, saved(w)) || hash != must(save.Hash(w)) {
			t.Fatal("the save or the hash differs from one after the loop")
		}
		registry.RemoveResource[Score](w)
		wantSame(t, "state of the part", state(loaded(part, newWorld(sparse))), state(w))
	})
}

func TestLoadingInsideALoopOfARunningWorld(t *testing.T) {
	eachSeed(t, func(w *registry.World, _ int, seed uint64) {
		file := saved(w)
		running := func() *registry.World {
			r := newWorld(dice(seed).IntN(allSparse+1), registry.WithSeed(2))
			r.Create()
			churn(r, dice(seed), nil, 100)
			return r
		}
		outside, inside := running(), running()
		before, visits := inside.Len(), 0
		ok(load(file, outside))
		for range view.Excluding(inside).Entities() {
			if visits++; visits == 1 {
				ok(load(file, inside))
				wantSame(t, "state in the loop", state(inside), state(outside))
			}
		}
		if visits != before || inside.Len() != before+w.Len() {
			t.Fatalf("%d visits to %d entities; %d after loading %d", visits, before, inside.Len(), w.Len())
		}
		for _, world := range []*registry.World{inside, outside} {
			entities := all(world)
			slices.SortFunc(entities, func(a, b registry.Entity) int { return bytes.Compare(must(a.MarshalBinary()), must(b.MarshalBinary())) })
			churn(world, dice(seed+1000), entities, 100)
		}
		wantSame(t, "state after more changes", state(inside), state(outside))
	})
}

func TestAReplayGivesTheSameBytes(t *testing.T) {
	eachSeed(t, func(w *registry.World, _ int, seed uint64) {
		start, snapshot := saved(w), w.Snapshot(nil)
		churn(w, dice(seed), all(w), 100)
		want := saved(w)
		ok(w.Restore(snapshot))
		churn(w, dice(seed+1000), all(w), 200)
		must(save.ReadCopy(bytes.NewReader(start), w))
		if ok(w.Restore(snapshot)); !bytes.Equal(saved(w), start) {
			t.Fatal("Restore did not bring the World back")
		}
		if churn(w, dice(seed), all(w), 100); !bytes.Equal(saved(w), want) {
			t.Fatal("the replay differs")
		}
	})
}

func TestNoIDOfTheSaveIsIssuedAgain(t *testing.T) {
	w, known := newWorld(inTables), map[registry.Entity]bool{}
	for range 5 {
		for i := range 50 {
			e := w.Create()
			if known[e] {
				t.Fatalf("%v was issued twice", e)
			}
			if known[e] = true; i > 10 {
				w.Destroy(e)
			}
		}
		w = loaded(saved(w), newWorld(inTables))
	}
	fresh := newWorld(inTables)
	must(save.ReadCopy(bytes.NewReader(saved(w)), fresh))
	for range 100 {
		fresh.Create()
	}
	if i := slices.IndexFunc(all(fresh), func(e registry.Entity) bool { return known[e] }); i >= 0 {
		t.Fatalf("a copy was given the old id %v", all(fresh)[i])
	}
}

func savedPart(w *registry.World, entities ...registry.Entity) []byte {
	var b bytes.Buffer
	ok(save.WriteEntities(&b, w, slices.Values(entities)))
	return b.Bytes()
}
