package registry_test

import (
	"database/sql"
	"database/sql/driver"
	"encoding"
	"encoding/json"
	"log/slog"
	"math/rand/v2"
	"testing"

	"github.com/google/uuid"

	"github.com/muster/muster/registry"
)

func randomEntity(r *rand.Rand) registry.Entity {
	var u uuid.UUID
	for i := range u {
		u[i] = byte(r.Uint32())
	}
	return registry.FromUUID(u)
}

func TestIDsAreUUIDsAndUniqueAcrossWorlds(t *testing.T) {
	seen := map[registry.Entity]bool{}
	for range 100 {
		w := registry.NewWorld()
		for range 20 {
			e := w.Create()
			equal(t, "version", e.UUID().Version(), 8)
			equal(t, "variant", e.UUID().Variant(), uuid.RFC4122)
			equal(t, "issued before", seen[e], false)
			seen[e] = true
			w.Destroy(e)
		}
	}
}

func TestSeedsRepeatIDs(t *testing.T) {
	a, b, c := registry.NewWorld(registry.WithSeed(7)), registry.NewWorld(registry.WithSeed(7), registry.WithCapacity(99)), registry.NewWorld(registry.WithSeed(8))
	for range 200 {
		e := a.Create()
		equal(t, "the id under an equal seed", b.Create(), e)
		equal(t, "the same id under another seed", c.Create() == e, false)
	}
}

func TestEntityMarshalling(t *testing.T) {
	e := registry.NewWorld().Create()
	text, err := json.Marshal(map[registry.Entity]registry.Entity{e: e})
	ok(t, err)
	equal(t, "JSON", string(text), `{"`+e.String()+`":"`+e.String()+`"}`)
	var back map[registry.Entity]registry.Entity
	ok(t, json.Unmarshal(text, &back))
	equal(t, "read back", back[e], e)

	data, err := e.MarshalBinary()
	ok(t, err)
	var twin registry.Entity
	ok(t, twin.UnmarshalBinary(data))
	wantError(t, twin.UnmarshalBinary(data[1:]), nil, "15 bytes")
	wantError(t, twin.UnmarshalText([]byte("nonsense")), nil, "nonsense")
	equal(t, "after the errors", twin, e)
}

func TestStrangeIDsNameNothing(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		units := registry.NewBundle[unit](w)
		beforeReset := units.Spawn(unit{})
		w.Reset()
		reused := units.Spawn(unit{})
		w.Destroy(reused)
		live := units.Spawn(unit{H: health{5}})
		ok(t, w.SetParent(w.Create(), live))
		free := w.Create()
		w.Destroy(free)

		strange := []registry.Entity{{}, reused, beforeReset, free, registry.NewWorld().Create(), randomEntity(rand.New(rand.NewPCG(1, 1))), registry.FromUUID(uuid.Max)}
		for slot := range byte(5) { // what a free record holds
			strange = append(strange, registry.FromUUID(uuid.UUID{12: 0xff, 13: 0xff, 14: 0xff, 15: ^slot}), registry.FromUUID(uuid.UUID{15: slot}))
		}
		for _, e := range strange {
			if w.Alive(e) || registry.Get[health](w, e) != nil || registry.Has[health](w, e) || !w.Parent(e).IsZero() ||
				!w.Clone(e).IsZero() || w.Destroy(e) || w.DestroyDeep(e) || registry.Set(w, e, health{}) ||
				registry.Discard[health](w, e) || w.Name(e) != "" || w.TypesOf(e) != nil {
				t.Errorf("%v names something", e)
			}
			for range w.Children(e) {
				t.Errorf("%v has a child", e)
			}
		}
		equal(t, "Len", w.Len(), 2)
		equal(t, "the live entity's health", registry.Get[health](w, live).N, 5)
	})
}

func TestAdoptedIDsWorkEverywhere(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		r, other := rand.New(rand.NewPCG(1, 1)), registry.NewWorld()
		var ids []registry.Entity
		for i := range 3000 {
			e := randomEntity(r)
			switch i % 3 {
			case 0:
				e = other.Create()
			case 1:
				w.Create() // takes the slot that the other World's next id wants
			}
			ok(t, w.CreateWithID(e))
			registry.Add(w, e, health{i})
			ids = append(ids, e)
		}
		for i := 0; i < len(ids); i += 2 {
			w.Destroy(ids[i])
		}
		w.Shrink()
		for i, e := range ids {
			if h := registry.Get[health](w, e); (h != nil) != (i%2 == 1) || h != nil && h.N != i {
				t.Fatalf("entity %d has %v", i, h)
			}
		}
		wantError(t, w.CreateWithID(ids[1]), registry.ErrExists, ids[1].String())
		wantError(t, w.CreateWithID(registry.Entity{}), nil, "zero")
		ok(t, w.CreateWithID(ids[0]))
	})
}

func TestNoIDIsIssuedWhileItsAdoptedTwinLives(t *testing.T) {
	ahead, w := registry.NewWorld(registry.WithSeed(1)), registry.NewWorld(registry.WithSeed(1))
	adopted := map[registry.Entity]bool{}
	for i := range 500 {
		if e := ahead.Create(); i > 300 {
			ok(t, w.CreateWithID(e))
			adopted[e] = true
		}
	}
	for range 1000 {
		equal(t, "issued an adopted id", adopted[w.Create()], false)
	}
}

func TestCreateNamed(t *testing.T) {
	w := registry.NewWorld()
	equal(t, "Name", w.Name(w.CreateNamed("Ada")), "Ada")
	equal(t, "has an empty name", registry.Has[registry.Name](w, w.CreateNamed("")), false)
	id, _ := w.TypeByName("namecomponent")
	equal(t, "the alias", id, registry.Type[registry.Name](w).ID())
}

func TestCloneSharesNoSliceOrMap(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		parent, e := w.Create(), w.CreateNamed("original")
		ok(t, w.SetParent(e, parent))
		ok(t, w.SetParent(w.Create(), e))
		registry.Add(w, e, bag{[]string{"rope"}, map[string][]int{"coins": {1}}})
		twin := w.Clone(e)
		b := registry.Get[bag](w, twin)
		b.Items[0], b.Count["coins"][0] = "torch", 2
		b = registry.Get[bag](w, e)
		equal(t, "the original's item", b.Items[0], "rope")
		equal(t, "the original's coins", b.Count["coins"][0], 1)
		equal(t, "Name", w.Name(twin), "original")
		equal(t, "Parent", w.Parent(twin), parent)
		equal(t, "Len", w.Len(), 4)
	})
}

var _ interface {
	encoding.TextAppender
	encoding.BinaryAppender
	driver.Valuer
	sql.Scanner
	slog.LogValuer
} = new(registry.Entity)

func TestAnEntityFitsGosConventions(t *testing.T) {
	e := registry.NewWorld().Create()
	u := e.UUID()
	text, _ := e.AppendText([]byte("id="))
	data, _ := e.AppendBinary([]byte{7})
	equal(t, "text", string(text), "id="+e.String())
	equal(t, "bytes", string(data), "\a"+string(u[:]))
	equal(t, "in a log", e.LogValue().String(), e.String())

	value, _ := e.Value()
	for _, src := range []any{value, u[:], []byte(e.String()), "{" + e.String() + "}", "urn:uuid:" + e.String()} {
		var got registry.Entity
		ok(t, got.Scan(src))
		equal(t, "scanned", got, e)
	}
	for _, src := range []any{5, "", "x" + e.String() + "y", " " + e.String() + "\n", "{" + e.String() + ")", u[:15]} {
		got := e
		wantError(t, got.Scan(src), nil, "entity")
		equal(t, "after an error", got, e)
	}
	null, _ := registry.Entity{}.Value()
	ok(t, e.Scan(null))
	equal(t, "NULL", null == nil && e.IsZero(), true)
}
