package core

import (
	"reflect"
	"slices"
	"strconv"
	"testing"
)

func sure[T any](v T, err error) T {
	must(err)
	return v
}

func put(t *Type, id ID, n int64) { t.PutClone(id, Addr(&n)) }

func link(t *Type, source, target ID) {
	sure(t.Link(source, target))
	t.Linked()
}

// A tally is an EntityOwner that is written by hand.
type tally struct {
	slots   []uint32
	shrinks int
}

func (o *tally) Clear(*World)            { o.slots = nil }
func (o *tally) Shrink(*World)           { o.shrinks++ }
func (o *tally) Capture(*World, any) any { return slices.Clone(o.slots) }
func (o *tally) Clone(_, to uint32)      { o.slots = append(o.slots, to) }

func (o *tally) Restore(_ *World, saved any) {
	slots, _ := saved.([]uint32)
	o.slots = slices.Clone(slots)
}

func (o *tally) Release(slot uint32) {
	o.slots = slices.DeleteFunc(o.slots, func(s uint32) bool { return s == slot })
}

var (
	tallies = NewKind[tally]()
	scores  = NewKind[PerEntity[int]]()
)

func TestANewKindFollowsEveryOperation(t *testing.T) {
	w := NewWorld(1, 0, MaxEntities)
	typ := TypeFor[int64](w)
	var before, two Snapshot
	w.Snapshot(&before)
	create := func() ID {
		id := w.Create()
		put(typ, id, 1)
		scores.Of(w).Set(w, w.Slot(id), 7)
		tallies.Of(w).slots = append(tallies.Of(w).slots, w.Slot(id))
		return id
	}
	expect := func(after string, want ...ID) {
		t.Helper()
		var ids []ID
		for _, slot := range tallies.Of(w).slots {
			ids = append(ids, w.IDAt(slot))
		}
		if got := scores.Of(w).IDs(w); !slices.Equal(got, want) || !slices.Equal(ids, want) {
			t.Fatalf("after %s the owners have %v and %v, want %v", after, got, ids, want)
		}
	}
	a := create()
	b := w.Clone(a)
	if expect("Clone", a, b); scores.Of(w).Get(w.Slot(b)) != 7 {
		t.Error("the clone has another value")
	}
	w.Snapshot(&two)
	w.Destroy(a, false)
	expect("Destroy", b)
	hold := w.Enter()
	w.Destroy(b, false)
	expect("Destroy in a loop")
	if w.Shrink(); tallies.Of(w).shrinks != 0 {
		t.Error("Shrink did not wait for the loop")
	}
	if w.Exit(hold); tallies.Of(w).shrinks != 1 || scores.Of(w).values.Find(1) != nil {
		t.Error("Shrink missed an owner")
	}
	for name, empty := range map[string]func(){
		"Reset":             w.Reset,
		"DestroyAll":        func() { typ.holders().DestroyAll() },
		"an older snapshot": func() { must(w.Restore(&before)) },
		"Leave":             func() { scores.Leave(w); tallies.Leave(w) },
	} {
		must(w.Restore(&two))
		expect("Restore", a, b)
		empty()
		expect(name)
	}
	must(w.Restore(&two))
	left := tallies.Of(w)
	tallies.Leave(w)
	w.Reset()
	must(w.Restore(&before))
	if tallies.Find(w) != nil || len(left.slots) != 2 {
		t.Error("an owner that has left was called, or came back")
	}
}

func TestAddedSurvivesReadoptionAndRestore(t *testing.T) {
	w := NewWorld(1, 0, MaxEntities)
	typ, id := TypeFor[int64](w), w.Create()
	put(typ, id, 1)
	var untracked Snapshot
	w.Snapshot(&untracked)
	for i, step := range []func(){
		func() { sure(w.Register(typ.goType, Registration{Name: "N", Tracked: true})) },
		func() {
			w.Destroy(id, false)
			w.Create() // This takes its slot.
			must(w.Adopt(id))
			put(typ, id, 1)
		},
		func() { must(w.Restore(&untracked)) },
	} {
		step()
		if got := typ.Log().Added(nil, 0, w.NextTick()); !slices.Equal(got, []uint32{w.Slot(id)}) {
			t.Fatalf("after step %d the added slots are %v, want that of %v once", i, got, id)
		}
	}
}

func TestDestroyLooksOnlyAtTheEntitysOwnSparseTypes(t *testing.T) {
	w := NewWorld(1, 0, MaxEntities)
	w.KeepRemovals(func() bool { return true })
	for i := range 1000 {
		sure(w.RegisterRaw(8, Registration{Name: "T" + strconv.Itoa(i), Sparse: true, Tracked: true}))
	}
	id, own := w.Create(), []*Type{w.sparse.types[3], w.sparse.types[500], w.sparse.types[999]}
	for _, typ := range own {
		put(typ, id, 1)
	}
	// Looking at any other type now panics, but for the few that are found by a flag.
	for i, typ := range w.sparse.types {
		if i >= probedTypes && !slices.Contains(own, typ) {
			w.sparse.types[i], w.changes.tracked[i], w.types.all[typ.id] = nil, nil, nil
		}
	}
	w.Destroy(id, false)
	for _, typ := range own {
		if typ.Count() != 0 || typ.Removals().Count(0, w.Tick()) != 1 {
			t.Errorf("%v was not removed once", typ)
		}
	}
}

// Every entity of a chain is dying, and linked to a hub, when the hub's own
// dependents are sought. The search must pass each of those links once.
func TestACascadeRingPassesEachLinkOnce(t *testing.T) {
	w := NewWorld(1, 0, MaxEntities)
	owns := sure(w.RegisterRelation(KeyFor[[]int64](), reflect.TypeFor[int64](), Registration{Name: "Owns", Cascade: true}))
	hub, first := w.Create(), w.Create()
	last := first
	for range 100 {
		next := w.Create()
		link(owns, next, last)
		link(owns, next, hub)
		last = next
	}
	link(owns, hub, last)
	passed, calls := owns.relation.Find(w.Slot(last), w.Slot(hub)), 0
	for range 100 {
		leaf := w.Create()
		link(owns, leaf, hub)
		w.OnDispose(leaf, nil, func(ID) {
			if calls++; w.hooks.dying[101].passed != passed {
				t.Error("the hub's search has not kept its place")
			}
		})
	}
	if from := (dying{slot: w.Slot(hub), passed: passed}); w.nextSource(&owns.relation.Set, &from) != w.Slot(last)+1 {
		t.Error("the search went back before its place")
	}
	if w.Destroy(first, false); w.Len() != 0 || calls != 100 {
		t.Errorf("%d entities are left after %d callbacks", w.Len(), calls)
	}
}
