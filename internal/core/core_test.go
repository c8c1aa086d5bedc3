package core

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func TestTheCounterWrapsToANewKey(t *testing.T) {
	twin, w := NewWorld(1, 0, MaxEntities), NewWorld(1, 0, MaxEntities)
	twin.Rekey(0)
	future := twin.Create() // has the key that w would move to next
	if err := w.Adopt(future); err != nil {
		t.Fatal(err)
	}
	shape, err := w.NewShape(reflect.TypeFor[struct{}]())
	if err != nil {
		t.Fatal(err)
	}
	keys, ids := map[uint64]bool{}, make([]ID, 5)
	for _, create := range []func(){
		func() { shape.SpawnN(len(ids), present, ids) },
		func() {
			for i := range ids {
				ids[i] = shape.Spawn(present)
			}
		},
	} {
		w.next = counterEnd - 2*counterUnit
		create()
		for _, id := range ids {
			if keys[id.Hi()] = true; id.Lo()>>62 != 2 || w.Slot(id) == 0 || id.Hi() == future.Hi() {
				t.Fatalf("%v has the wrong variant or key, or is not alive", id)
			}
		}
	}
	if len(keys) != 2 {
		t.Fatalf("%d keys were used, want 2", len(keys))
	}
}

func TestSkipSetAgainstASlice(t *testing.T) {
	const n = 600_000 // two full words at the top level
	var s skipSet
	skipped := make([]bool, n+1)
	for i := range n {
		s.set(i)
		skipped[i] = true
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		from := r.IntN(n)
		if got, want := s.next(from), from+slices.Index(skipped[from:], false); got != want {
			t.Fatalf("next(%d) = %d, want %d", from, got, want)
		}
		i := r.IntN(20) * (n / 20)
		skipped[i] = !skipped[i]
		s.put(i, skipped[i])
	}
}

func TestChangeLogsFollowTheEntitiesNotTheChanges(t *testing.T) {
	w := NewWorld(1, 0, MaxEntities)
	typ, err := w.Register(reflect.TypeFor[int](), Registration{Name: "N", Tracked: true})
	if err != nil {
		t.Fatal(err)
	}
	w.Carry(nil)
	value, ids := 0, []ID{w.Create(), w.Create(), w.Create()}
	seen := w.NextTick()
	for range 10_000 {
		w.Destroy(ids[2], false)
		ids[2] = w.Create()
		for _, id := range append(ids, ids[0]) {
			typ.PutClone(id, Addr(&value))
		}
		now := w.NextTick()
		if got := slices.Collect(typ.Changes(Changed, seen, now)); !slices.Equal(got, ids) {
			t.Fatalf("changed: %v, want %v", got, ids)
		}
		typ.ForgetRemovals(now)
		seen = now
	}
	if got := slices.Collect(typ.Changes(Changed, 0, seen)); !slices.Equal(got, ids) {
		t.Fatalf("a late reader sees %v, want %v", got, ids)
	}
	for kind := range changeKinds {
		if size := cap(typ.logs[kind].entries); size > 64 {
			t.Errorf("log %d has grown to %d entries", kind, size)
		}
	}
}

func TestAddedSurvivesReadoptionAndRestore(t *testing.T) {
	w := NewWorld(1, 0, MaxEntities)
	typ, value, id := TypeFor[int](w), 0, w.Create()
	typ.PutClone(id, Addr(&value))
	var untracked Snapshot
	w.Snapshot(&untracked)
	_, err := w.Register(typ.goType, Registration{Name: "N", Tracked: true})
	for _, step := range []func() error{
		func() error { return err },
		func() error {
			w.Destroy(id, false)
			w.Create() // takes its slot
			defer typ.PutClone(id, Addr(&value))
			return w.Adopt(id)
		},
		func() error { return w.Restore(&untracked) },
	} {
		if err := step(); err != nil {
			t.Fatal(err)
		}
		if got := slices.Collect(typ.Changes(Added, 0, w.NextTick())); !slices.Equal(got, []ID{id}) {
			t.Fatalf("added: %v, want %v once", got, id)
		}
	}
}
