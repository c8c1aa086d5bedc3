package registry_test

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

func TestMistakesPanicAndChangeNothing(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		units := registry.NewBundle[unit](w)
		e, dead := w.Create(), w.Create()
		registry.Add(w, e, health{1})
		w.Destroy(dead)
		wantError(t, caught(func() { registry.Add(w, e, health{2}) }), registry.ErrExists, "Add", "health", e.String())
		wantError(t, caught(func() { registry.Add(w, dead, health{}) }), registry.ErrDead, "Add", "health", dead.String())
		wantError(t, caught(func() { registry.Remove[pos](w, e) }), registry.ErrMissing, "Remove", "pos", e.String())
		wantError(t, caught(func() { registry.Remove[int](w, e) }), registry.ErrMissing, "int")
		wantError(t, caught(func() { registry.Remove[pos](w, dead) }), registry.ErrDead, "Remove", "pos", dead.String())
		wantError(t, caught(func() { units.Add(e, unit{}) }), registry.ErrExists, "health")
		wantError(t, caught(func() { units.Remove(e) }), registry.ErrMissing, "pos")
		wantError(t, caught(func() { units.SpawnN(-1, unit{}) }), nil, "-1")
		wantError(t, caught(func() { registry.NewBundle[int](w) }), nil, "not a struct")
		wantError(t, caught(func() { registry.NewBundle[struct{ A, B pos }](w) }), registry.ErrExists, "pos")
		wantError(t, caught(func() { w.OnDispose(e, nil) }), nil, "nil")
		equal(t, "health", registry.Get[health](w, e).N, 1)
		equal(t, "components", len(w.TypesOf(e)), 1)
		equal(t, "Len", w.Len(), 1)
	})
}

func TestQuestionsRegisterNothing(t *testing.T) {
	w := registry.NewWorld()
	e, first := w.Create(), registry.Type[int8](w).ID()
	registry.Get[pos](w, e)
	registry.Has[pos](w, e)
	registry.Resource[pos](w)
	view.Of[pos](w, view.Without[health](), view.Linked[frozen]()).Count()
	equal(t, "the next id", registry.Type[int16](w).ID(), first+1)
}

func TestRegister(t *testing.T) {
	w := registry.NewWorld()
	used := registry.Type[pos](w)
	equal(t, "the name before", w.TypeName(used.ID()), "")
	opts := []registry.TypeOption{registry.Default(pos{1, math.NaN()}), registry.Alias("Place")}
	equal(t, "the registered type", register[pos](t, w, "Position", opts...), used)
	equal(t, "registered again", register[pos](t, w, "Position", opts...), used)
	equal(t, "the default", used.Default().X, 1)
	for _, name := range []string{"Position", "POSITION", "place"} {
		id, found := w.TypeByName(name)
		equal(t, name, id == used.ID() && found, true)
	}

	fail := func(_ any, err error) error { return err }
	wantError(t, fail(registry.Register[health](w, "position")), registry.ErrExists, "position", "pos")
	wantError(t, fail(registry.Register[health](w, "Health", registry.Alias("PLACE"))), registry.ErrExists, "PLACE")
	wantError(t, fail(registry.Register[pos](w, "Other")), registry.ErrExists, "Position")
	wantError(t, fail(registry.Register[pos](w, "Position", registry.Default(pos{}))), registry.ErrExists, "default")
	wantError(t, fail(registry.Register[health](w, "Health", registry.Default(3))), nil, "default", "int")
	wantError(t, fail(registry.Register[health](w, "")), nil, "empty")
	wantError(t, fail(registry.Register[health](w, "a\nb")), nil, "control")
	wantError(t, fail(registry.Register[health](w, "Health", registry.Cascade())), nil, "relation")
	_, found := w.TypeByName("Health")
	equal(t, "a failed registration left its name", found, false)

	e := w.Create()
	used.Add(e, pos{})
	wantError(t, fail(registry.Register[pos](w, "Position", registry.Sparse())), nil, "sparse")
	used.Remove(e)
	register[pos](t, w, "Position", registry.Sparse()).Add(e, pos{X: 4})
	equal(t, "after a late Sparse", used.Get(e).X, 4)
}

func TestDefaultsAndBatchesAreCloned(t *testing.T) {
	storages(t, func(t *testing.T, storage ...registry.TypeOption) {
		w, items := registry.NewWorld(), []string{"rope"}
		bags := register[bag](t, w, "bag", append(storage, registry.Default(bag{Items: items}))...)
		b := registry.NewBundle[struct{ B bag }](w)
		b.SpawnN(3, struct{ B bag }{bag{Items: items}})
		w.Create()
		w.Create()
		equal(t, "AddAll", view.AddAll(view.Excluding(w), bag{Items: items}), 2)
		for _, b := range view.Of[bag](w).All() {
			equal(t, "an item", b.Items[0], "rope")
			b.Items[0] = "used"
		}
		items[0], bags.Default().Items[0] = "changed", "changed"
		equal(t, "the default", bags.Default().Items[0], "rope")
		equal(t, "Spawn assigns", &bags.Get(b.Spawn(struct{ B bag }{bag{Items: items}})).Items[0], &items[0])
	})
}

func TestSpawnFunc(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		registry.NewBundle[unit](w).SpawnFunc(1000, func(i int) unit { return unit{H: health{i}} })
		next := 0
		for _, h := range view.Of[health](w).All() {
			equal(t, "health", h.N, next)
			next++
		}
		equal(t, "entities", next, 1000)
	})
}

func TestEmptyStructs(t *testing.T) {
	type other struct{}
	worlds(t, func(t *testing.T, w *registry.World) {
		e := registry.NewBundle[struct{ F frozen }](w).Spawn(struct{ F frozen }{})
		twin := w.Clone(e)
		registry.Add(w, e, other{})
		registry.Remove[frozen](w, e)
		equal(t, "Get", registry.Get[other](w, e) != nil && registry.Get[frozen](w, e) == nil, true)
		equal(t, "the clone", registry.Has[frozen](w, twin) && !registry.Has[other](w, twin), true)
		w.Destroy(twin)
		equal(t, "Count", view.Of[frozen](w).Count(), 0)
	})
}

func TestElevenHundredTypes(t *testing.T) {
	storages(t, func(t *testing.T, storage ...registry.TypeOption) {
		w := registry.NewWorld()
		var types []registry.TypeID
		var entities []registry.Entity
		for i := range 1100 {
			id, err := w.RegisterRaw("T"+strconv.Itoa(i), 2, storage...)
			ok(t, err)
			types, entities = append(types, id), append(entities, w.Create())
			ok(t, w.SetRaw(entities[i], id, []byte{byte(i), byte(i >> 8)}))
		}
		for i, id := range types {
			if got := slices.Collect(view.All(w, id).Entities()); !slices.Equal(got, entities[i:i+1]) {
				t.Fatalf("type %d is on %v", i, got)
			}
			equal(t, "the bytes", [2]byte(w.GetRaw(entities[i], id)), [2]byte{byte(i), byte(i >> 8)})
		}
		equal(t, "Any", view.Any(w, types...).Count(), 1100)
		equal(t, "Excluding", view.Excluding(w, types[1:]...).Count(), 1)
	})
}

// Every size has its own way of being copied.
func TestRawValuesOfEverySizeSurviveMoves(t *testing.T) {
	storages(t, func(t *testing.T, storage ...registry.TypeOption) {
		for size := range 140 {
			w := registry.NewWorld()
			id, err := w.RegisterRaw("Blob", size, storage...)
			ok(t, err)
			want := map[registry.Entity][]byte{}
			for i := range 9 {
				e, data := w.Create(), make([]byte, size)
				for j := range data {
					data[j] = byte(i*31 + j)
				}
				ok(t, w.SetRaw(e, id, data))
				want[e] = data
			}
			for i, e := range slices.Collect(view.All(w, id).Entities()) {
				[]func(){func() { registry.Add(w, e, pos{}) }, func() { w.Destroy(e) }, func() {}}[i%3]()
			}
			for e := range view.All(w, id).Entities() {
				if got := w.GetRaw(e, id); got == nil || !bytes.Equal(got, want[e]) {
					t.Fatalf("size %d: got %v, want %v", size, got, want[e])
				}
			}
		}
	})
}

func TestRawErrors(t *testing.T) {
	w := registry.NewWorld()
	id, err := w.RegisterRaw("Mana", 4, registry.Default([]byte{1, 2, 3, 4}))
	ok(t, err)
	again, err := w.RegisterRaw("mana", 4)
	ok(t, err)
	equal(t, "registered again", again, id)
	fail := func(_ registry.TypeID, err error) error { return err }
	wantError(t, fail(w.RegisterRaw("Mana", 8)), registry.ErrExists)
	wantError(t, fail(w.RegisterRaw("Huge", 1<<30)), nil, "1048576")
	wantError(t, fail(w.RegisterRaw("Odd", 2, registry.Default([]byte{1}))), nil, "1 bytes")

	e, goType := w.Create(), registry.Type[int32](w).ID()
	registry.Add(w, e, int32(1))
	wantError(t, w.SetRaw(e, id, []byte{1}), nil, "Mana", "1 bytes", e.String())
	wantError(t, w.SetRaw(e, goType, make([]byte, 4)), nil, "int32", "Go type")
	wantError(t, w.SetRaw(e, 999, nil), nil, "999")
	wantError(t, w.SetRaw(registry.Entity{}, id, make([]byte, 4)), registry.ErrDead)
	equal(t, "GetRaw of anything else", w.GetRaw(e, id) == nil && w.GetRaw(e, goType) == nil && w.GetRaw(e, 0) == nil, true)
	ok(t, w.SetRaw(e, id, make([]byte, 4)))
	equal(t, "DiscardRaw", w.DiscardRaw(e, id) && !w.DiscardRaw(e, id) && !w.DiscardRaw(e, goType), true)
}

func TestResources(t *testing.T) {
	w := registry.NewWorld()
	equal(t, "before", registry.Resource[bag](w), nil)
	p := registry.SetResource(w, bag{Items: []string{"a"}})
	s := w.Snapshot(nil)
	p.Items[0] = "b"
	registry.SetResource(w, health{1})
	w.Reset()
	equal(t, "after Reset", registry.Resource[bag](w), p)
	ok(t, w.Restore(s))
	equal(t, "after Restore", p.Items[0], "a")
	equal(t, "a later resource", registry.Resource[health](w), nil)
	equal(t, "RemoveResource", registry.RemoveResource[bag](w) && !registry.RemoveResource[bag](w), true)
	ok(t, registry.RegisterResource[bag](w, "Bag"))
	wantError(t, registry.RegisterResource[pos](w, "Pos", registry.Sparse()), nil, "component")
}
