package soak_test

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/view"
)

func sure[T any](v T, err error) T {
	must(err)
	return v
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func TestCommandsForOneWorldChangeNoOther(t *testing.T) {
	home, other := registry.NewWorld(), registry.NewWorld()
	var c registry.Commands
	registry.NewBundle[unit](home).DeferSpawn(&c, unit{})
	if err := c.Apply(other); err == nil || home.Len()+other.Len() != 0 {
		t.Errorf("Apply gave %v, and left %d and %d entities", err, home.Len(), other.Len())
	}
}

func TestReservingOneMoreEachTimeAllocatesLinearly(t *testing.T) {
	type mixed struct {
		P position
		B bag
	}
	for _, spawn := range []bool{false, true} {
		w := registry.NewWorld()
		sure(registry.Register[bag](w, "Bag", registry.Sparse()))
		const n = 5000
		b := registry.NewBundle[mixed](w)
		if size := testenv.Allocated(func() {
			for i := range n {
				if b.Reserve(i + 1); spawn {
					b.Spawn(mixed{})
				}
			}
		}); size > 1000*n {
			t.Errorf("%d calls allocated %d bytes", n, size)
		}
	}
}

type handle struct{ Open *bool }

func (h handle) Clone() handle {
	if !*h.Open {
		panic("a closed handle was cloned")
	}
	return handle{new(true)}
}

func TestASnapshotInALoopClonesNoRemovedValue(t *testing.T) {
	for _, opts := range [][]registry.TypeOption{nil, {registry.Sparse()}} {
		w := registry.NewWorld()
		handles := sure(registry.Register[handle](w, "Handle", opts...))
		handles.OnRemove(func(_ registry.Entity, h *handle) { *h.Open = false })
		all := []registry.Entity{w.Create(), w.Create(), w.Create(), w.Create()}
		for _, e := range all[:3] {
			handles.Add(e, handle{new(true)})
		}
		var s *registry.Snapshot
		for range view.Of[handle](w).Entities() {
			w.Destroy(all[0])
			handles.Remove(all[1])
			handles.Add(all[3], handle{new(true)})
			handles.Remove(all[3])
			s = w.Snapshot(s)
			break
		}
		must(w.Restore(s))
		if got := slices.Collect(view.Of[handle](w).Entities()); !slices.Equal(got, all[2:3]) {
			t.Errorf("the handles are on %v, want %v", got, all[2:3])
		}
	}
}

func TestASaveKeepsTheOrderThatAWaitingShrinkLeaves(t *testing.T) {
	var worlds [2]*registry.World
	for i := range worlds {
		worlds[i] = registry.NewWorld()
		sure(registry.Register[health](worlds[i], "Health"))
	}
	w := worlds[0]
	registry.Add(w, w.CreateNamed("old"), health{}) // This leaves an empty table earlier in the order.
	var file bytes.Buffer
	for range view.Everything(w).Entities() {
		w.Shrink()
		must(save.Write(&file, w))
	}
	must(save.Read(&file, worlds[1]))
	for i, w := range worlds {
		young := w.CreateNamed("young")
		if got := slices.Collect(view.Everything(w).Entities()); len(got) != 2 || got[1] != young {
			t.Errorf("World %d has the order %v, want %v last", i, got, young)
		}
	}
}

func manyTypes() (w *registry.World, types []registry.TypeID) {
	w = registry.NewWorld()
	for i := range 2000 {
		types = append(types, sure(w.RegisterRaw("T"+strconv.Itoa(i), 1)))
	}
	sure(registry.Register[health](w, "Health"))
	return w, types
}

func liveHeap() int64 {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// emptyTables makes about 6,000 tables, and leaves no entity in them.
func emptyTables(w *registry.World, types []registry.TypeID) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		e := w.Create()
		for range 3 {
			must(w.SetRaw(e, types[r.IntN(len(types))], []byte{1}))
		}
		w.Destroy(e)
	}
}

func TestAnEmptiedTableIsSmallAmongManyTypes(t *testing.T) {
	w, types := manyTypes()
	before := liveHeap()
	emptyTables(w, types)
	w.Shrink()
	each := (liveHeap() - before) / int64(len((*core.World)(w).Tables()))
	if t.Logf("an emptied table takes %d bytes", each); each > 1536 {
		t.Error("that is well over 1 KB")
	}
}

// With so many tables, most types have no room to index their later ones.
func TestValuesAreRightAmongManyTypesAndTables(t *testing.T) {
	w, types := manyTypes()
	registry.Add(w, w.Create(), health{})
	w.Reset()
	emptyTables(w, types)
	var all []registry.Entity
	for i := range 600 {
		all = append(all, w.Create())
		must(w.SetRaw(all[i], types[i/6], []byte{byte(i)}))
	}
	for e := range view.Everything(w).Entities() {
		if i := slices.Index(all, e); i%3 != 0 {
			registry.Add(w, e, health{i})
		}
	}
	check := func(w *registry.World) {
		t.Helper()
		for i, e := range all {
			h, raw := registry.Get[health](w, e), w.GetRaw(e, types[i/6])
			if has := i%3 != 0; registry.Has[health](w, e) != has || (h != nil) != has || has && h.HP != i ||
				!bytes.Equal(raw, []byte{byte(i)}) || w.GetRaw(e, types[i/6+1]) != nil || view.All(w, types[i/6]).Count() != 6 {
				t.Fatalf("entity %d has %v and %v", i, h, raw)
			}
		}
		n := 0
		for e, h := range view.Of[health](w).All() {
			if n++; e != all[h.HP] {
				t.Fatalf("a loop gave %v the value %v", e, *h)
			}
		}
		if n != 400 {
			t.Fatalf("a loop visited %d entities, want 400", n)
		}
	}
	check(w)
	s := w.Snapshot(nil)
	view.RemoveAll[health](view.Everything(w))
	w.Shrink()
	must(w.Restore(s))
	check(w)
	var file bytes.Buffer
	must(save.Write(&file, w))
	fresh, _ := manyTypes()
	for _, into := range []*registry.World{fresh, w} {
		must(save.ReadWith(bytes.NewReader(file.Bytes()), into, save.Replace()))
		check(into)
	}
}
