package registry_test

import (
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"weak"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

func TestPointersSurviveTheCollector(t *testing.T) {
	type (
		mixed struct {
			Pad   byte
			Text  string
			List  []int
			Table map[int]int
			Any   any
		}
		onlyFunc func() int
		both     struct {
			M mixed
			F onlyFunc
		}
	)
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	storages(t, func(t *testing.T, storage ...registry.TypeOption) {
		w := registry.NewWorld()
		register[mixed](t, w, "mixed", storage...)
		register[onlyFunc](t, w, "func", storage...)
		b := registry.NewBundle[both](w)
		for round := range 6 {
			b.SpawnFunc(300, func(i int) both {
				return both{mixed{1, strconv.Itoa(i + 1000), []int{i}, map[int]int{i: i}, &i}, func() int { return i }}
			})
			for e, m := range view.Of[mixed](w).All() {
				if (m.List[0]+round)%5 == 0 {
					w.Destroy(e)
				} else if !registry.Discard[pos](w, e) {
					registry.Add(w, e, pos{})
				}
			}
			for _, e := range slices.Collect(view.Of[pos](w).Entities()) {
				registry.Set(w, e, frozen{})
			}
			view.RemoveAll[frozen](view.All(w))
			w.Shrink()
			runtime.GC()
			for _, row := range view.Of2[mixed, onlyFunc](w).All() {
				m, f := row.Get()
				if i := (*f)(); m.Text != strconv.Itoa(i+1000) || m.List[0] != i || m.Table[i] != i || *m.Any.(*int) != i {
					t.Fatalf("value %d is now %v", i, *m)
				}
			}
		}
	})
}

func TestRemovedValuesAreCollected(t *testing.T) {
	type holder struct{ P *[64]int }
	inLoop := func(w *registry.World, f func()) {
		for range view.Excluding(w).Entities() {
			f()
			break
		}
	}
	routes := map[string]func(w *registry.World, e registry.Entity){
		"Remove":            registry.Remove[holder],
		"Destroy":           func(w *registry.World, e registry.Entity) { w.Destroy(e) },
		"Reset":             func(w *registry.World, _ registry.Entity) { w.Reset() },
		"DestroyAll":        func(w *registry.World, _ registry.Entity) { view.DestroyAll(view.All(w)) },
		"RemoveAll":         func(w *registry.World, _ registry.Entity) { view.RemoveAll[holder](view.All(w)) },
		"Remove in a loop":  func(w *registry.World, e registry.Entity) { inLoop(w, func() { registry.Remove[holder](w, e) }) },
		"Destroy in a loop": func(w *registry.World, e registry.Entity) { inLoop(w, func() { w.Destroy(e) }) },
		"passed on in a loop": func(w *registry.World, e registry.Entity) {
			inLoop(w, func() {
				next := w.Create()
				registry.Add(w, next, *registry.Get[holder](w, e))
				w.Destroy(e)
				registry.Remove[holder](w, next)
			})
		},
		"as a link's value": func(w *registry.World, e registry.Entity) {
			_ = registry.RelationOf[holder](w).Link(w.Create(), e, *registry.Get[holder](w, e))
			w.Destroy(e)
		},
	}
	storages(t, func(t *testing.T, storage ...registry.TypeOption) {
		for name, remove := range routes {
			w := registry.NewWorld()
			e, p := w.Create(), new([64]int)
			register[holder](t, w, "holder", storage...).Add(e, holder{p})
			registry.Add(w, e, pos{})
			watch := weak.Make(p)
			remove(w, e)
			if runtime.GC(); watch.Value() != nil {
				t.Errorf("%s keeps the value", name)
			}
			runtime.KeepAlive(w)
		}
	})
}

func TestNothingIsLeftInAReusedSlot(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		units, disposed := registry.NewBundle[unit](w), 0
		old := units.Spawn(unit{pos{1, 2}, health{3}})
		registry.Add(w, old, frozen{})
		ok(t, w.SetParent(old, w.Create()))
		w.OnDispose(old, func(registry.Entity) { disposed++ })
		w.Destroy(old)
		e := units.Spawn(unit{})
		equal(t, "the values", unit{*registry.Get[pos](w, e), *registry.Get[health](w, e)}, unit{})
		equal(t, "a tag or parent", registry.Has[frozen](w, e) || !w.Parent(e).IsZero(), false)
		w.Destroy(e)
		equal(t, "callbacks", disposed, 1)
	})
}

// tenTypes registers raw types, whose combinations are 1,024 shapes.
func tenTypes(t *testing.T, w *registry.World, opts ...registry.TypeOption) (give func(e registry.Entity, bits int)) {
	var types [10]registry.TypeID
	for i := range types {
		var err error
		types[i], err = w.RegisterRaw("T"+strconv.Itoa(i), 16, opts...)
		ok(t, err)
	}
	return func(e registry.Entity, bits int) {
		for i, id := range types {
			if bits>>i&1 != 0 {
				ok(t, w.SetRaw(e, id, make([]byte, 16)))
			}
		}
	}
}

func atMostMB(t *testing.T, what string, since int, limit float64) {
	t.Helper()
	mb := float64(heapInUse()-since) / 1e6
	if t.Logf("%s: %.2f MB", what, mb); mb > limit {
		t.Errorf("%s takes %.2f MB, over %v", what, mb, limit)
	}
}

func TestShrinkGivesMemoryBack(t *testing.T) {
	each := 1000
	if testenv.Race {
		each = 100
	}
	storages(t, func(t *testing.T, storage ...registry.TypeOption) {
		before, w := heapInUse(), registry.NewWorld()
		give := tenTypes(t, w, storage...)
		for shape := range 1000 {
			e := w.Create()
			give(e, shape)
			for range each - 1 {
				w.Clone(e)
			}
		}
		equal(t, "Len", w.Len(), 1000*each)
		for e := range view.Excluding(w).Entities() {
			w.Destroy(e)
			w.Shrink()
		}
		atMostMB(t, "the emptied World", before, 3)
		runtime.KeepAlive(w)
	})
}

func TestMemoryUse(t *testing.T) {
	measure := func(what string, limit float64, fill func(w *registry.World)) {
		before, w := heapInUse(), registry.NewWorld()
		fill(w)
		atMostMB(t, what, before, limit)
		runtime.KeepAlive(w)
	}
	measure("1,000,000 entities of 32 bytes", 80, func(w *registry.World) {
		type velocity pos
		type mover struct {
			P pos
			V velocity
		}
		b := registry.NewBundle[mover](w)
		for range 1_000_000 {
			b.Spawn(mover{})
		}
	})
	measure("1,024 shapes", 4, func(w *registry.World) {
		give := tenTypes(t, w)
		for shape := range 1024 {
			give(w.Create(), shape)
		}
	})
	measure("links to 10,000 targets", 4, func(w *registry.World) {
		for range 10_000 {
			ok(t, registry.RelationOf[health](w).Link(w.Create(), w.Create(), health{}))
		}
	})
}

func TestParentsAndSparseTypesSplitNoTable(t *testing.T) {
	w := registry.NewWorld()
	units, give := registry.NewBundle[unit](w), tenTypes(t, w, registry.Sparse())
	for i := range 10_000 {
		parent, child := units.Spawn(unit{}), units.Spawn(unit{})
		ok(t, w.SetParent(child, parent))
		give(child, i%1024)
	}
	for c := range view.Of[pos](w).Chunks() {
		equal(t, "the length of the one chunk", c.Len(), 20_000)
	}
}
