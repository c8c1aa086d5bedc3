package entity

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

func newIndex(capacity int) *Index {
	x := new(Index)
	x.Init(1, capacity, Max)
	return x
}

func issue(x *Index) ID {
	x.Prepare(1)
	return x.Issue(1, 0)
}

func issueAll(x *Index, n int) (ids []ID) {
	slots := make([]uint32, n)
	x.Prepare(n)
	x.IssueAll(slots, 1, 0)
	for _, slot := range slots {
		ids = append(ids, x.IDAt(slot))
	}
	return ids
}

func runOf(id ID) []Run { return []Run{{id.hi, binary.LittleEndian.AppendUint64(nil, id.lo)}} }

func checkIndex(t *testing.T, x *Index, live, dead []ID) {
	t.Helper()
	displaced := 0
	for _, id := range live {
		if slot := x.Slot(id); slot == 0 || x.IDAt(slot) != id || (x.At(slot).State&Displaced != 0) != (slot != id.Home()) {
			t.Fatalf("%v is alive, but has slot %d", id, slot)
		} else if slot != id.Home() {
			displaced++
		}
	}
	for place, slot := range x.free {
		if !x.isFree(slot) || int(x.At(slot).Row) != place {
			t.Fatalf("slot %d is wrongly at place %d among the free", slot, place)
		}
	}
	if x.Len() != len(live) || x.displaced.Len() != displaced || slices.ContainsFunc(dead, func(id ID) bool { return x.Slot(id) != 0 }) {
		t.Fatalf("a dead id is found, or %d are alive and %d displaced; want %d and %d", x.Len(), x.displaced.Len(), len(live), displaced)
	}
}

func TestRandomCallsKeepTheInvariantAtAnyCapacity(t *testing.T) {
	play := func(capacity int) (trace []ID) {
		r, x, spare := rand.New(rand.NewPCG(1, 1)), newIndex(capacity), newIndex(0)
		var live, dead []ID
		for range 3000 {
			switch n := r.IntN(200); {
			case n == 0:
				x.Clear()
				live, dead = nil, append(dead, live...)
			case n < 6:
				x.Shrink()
			case n < 12:
				spare.CopyFrom(x)
				x, spare = spare, x
				x.Reserve(capacity)
			case n < 60:
				ids := append(issueAll(x, r.IntN(3)), issue(x))
				if slices.ContainsFunc(ids, func(id ID) bool { return slices.Contains(trace, id) }) {
					t.Fatalf("one of %v was issued before", ids)
				}
				live, trace = append(live, ids...), append(trace, ids...)
			case n < 90 && len(dead) > 0:
				i := r.IntN(len(dead))
				if stamp := x.Stamp(); n < 80 {
					x.Adopt(dead[i], 1, 0)
				} else if x.AdoptAll(runOf(dead[i]), 1, uint64(n)); x.Stamp() == stamp {
					t.Fatal("the stamp missed an arrival")
				}
				live = append(live, dead[i])
				dead = slices.Delete(dead, i, i+1)
			case len(live) > 0:
				i := r.IntN(len(live))
				if slot := x.Slot(live[i]); n%2 == 0 {
					x.Free(slot)
				} else {
					x.FreeAll([]uint32{slot}, func(uint32) {})
				}
				dead = append(dead[max(len(dead)-50, 0):], live[i])
				live = slices.Delete(live, i, i+1)
			}
			checkIndex(t, x, live, dead)
		}
		return trace
	}
	if !slices.Equal(play(0), play(5000)) {
		t.Error("the ids depend on the capacity")
	}
}

func TestTheCounterWrapsToANewKey(t *testing.T) {
	twin, x := newIndex(0), newIndex(0)
	twin.issuer = twin.rekeyed(0)
	future := issue(twin) // This has the key that x would move to next.
	x.Adopt(future, 1, 0)
	for _, create := range []func() []ID{
		func() []ID { return issueAll(x, 5) },
		func() []ID { return []ID{issue(x), issue(x), issue(x), issue(x)} },
	} {
		old := x.key
		x.next = counterEnd - 2*counterUnit
		for _, id := range create() {
			if id.lo>>62 != 2 || x.Slot(id) == 0 || id.hi == future.hi {
				t.Fatalf("%v has the wrong variant or key, or is not alive", id)
			}
		}
		if x.key == old {
			t.Fatal("the key stayed the same")
		}
	}
}

// The test plants a record with the next key. Only a pass over the records could find it.
func TestASmallLoadReadsNoOtherRecordAfterAnEarlierLoad(t *testing.T) {
	x := newIndex(0)
	x.AdoptAll(runOf(issue(newIndex(0))), 1, 7)
	planted, run := issueAll(x, 100)[50], x.Preview(8, 1)
	x.At(planted.Home()).ID.hi = run.Hi
	if x.AdoptAll([]Run{x.Preview(8, 1)}, 1, 8); x.key != run.Hi {
		t.Error("the load searched the records")
	}
}

func TestKeysOfDeadIDsAreDropped(t *testing.T) {
	x := newIndex(0)
	for i := range uint64(5000) {
		x.Free(x.Adopt(ID{i<<16 | version8, counterBase | 1}, 1, 0))
	}
	if n := x.adoptedKeys.Len(); n > 100 {
		t.Errorf("an empty Index keeps %d keys", n)
	}
}
