package main

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/view"
)

type (
	savedPosition struct{ X, Y, Z float32 }
	savedVelocity struct{ X, Y, Z float32 }
	savedHealth   struct { // has padding, so it cannot be copied whole
		Alive     bool
		Now, Most int32
	}
	savedUnit struct {
		P savedPosition
		V savedVelocity
		H savedHealth
	}
)

// savedColumns is the same values in slices. Ids are pairs of numbers, which gob
// handles much faster than a type with a marshalling method.
type savedColumns struct {
	IDs []struct{ Hi, Lo uint64 }
	P   []savedPosition
	V   []savedVelocity
	H   []savedHealth
}

func succeed(b *testing.B, errs ...error) {
	for _, err := range errs {
		if err != nil {
			b.Fatal(err)
		}
	}
}

func worldToSave(b *testing.B, n int) *registry.World {
	w := registry.NewWorld(registry.WithSeed(1))
	_, p := registry.Register[savedPosition](w, "Position")
	_, v := registry.Register[savedVelocity](w, "Velocity")
	_, h := registry.Register[savedHealth](w, "Health")
	succeed(b, p, v, h)
	registry.NewBundle[savedUnit](w).SpawnFunc(n, func(i int) savedUnit {
		x := float32(i) * 0.37
		return savedUnit{savedPosition{x, -x, x / 3}, savedVelocity{x / 7, 1.1, -x / 9}, savedHealth{true, int32(i % 100), 100}}
	})
	return w
}

func columnsOf(w *registry.World) (c savedColumns) {
	for e, row := range view.Of3[savedPosition, savedVelocity, savedHealth](w).All() {
		p, v, h := row.Get()
		id := e.UUID()
		c.IDs = append(c.IDs, struct{ Hi, Lo uint64 }{binary.BigEndian.Uint64(id[:8]), binary.BigEndian.Uint64(id[8:])})
		c.P, c.V, c.H = append(c.P, *p), append(c.V, *v), append(c.H, *h)
	}
	return c
}

// BenchmarkRollback compares with copying 100,000 entities' ids and components,
// and also with copying all that a snapshot holds, which adds 12 bytes an entity
// for finding its row.
func BenchmarkRollback(b *testing.B) {
	const n, valueBytes, indexBytes = 100_000, 16 + 3*12, 12
	w := worldToSave(b, n)
	s := w.Snapshot(nil)
	copying := func(size int) func() time.Duration {
		src, dst := bytes.Repeat([]byte{1}, size), make([]byte, size)
		return timed(func() { copy(dst, src) })
	}
	for _, op := range []struct {
		name string
		run  func()
	}{
		{"Snapshot", func() { w.Snapshot(s) }},
		{"Restore", func() { succeed(b, w.Restore(s)) }},
		{"Hash", func() { _, err := save.Hash(w); succeed(b, err) }},
	} {
		b.Run(op.name, func(b *testing.B) {
			reportRatio(b, "x-copy-values", timed(op.run), copying(n*valueBytes))
			reportRatio(b, "x-copy-all", timed(op.run), copying(n*(valueBytes+indexBytes)))
			b.ReportMetric(testing.AllocsPerRun(10, op.run), "allocs")
		})
	}
}

// collected times f after a collection, so that neither side of a ratio pays for
// the other's garbage.
func collected(f func()) func() time.Duration {
	return func() time.Duration {
		runtime.GC()
		return timed(f)()
	}
}

// saving returns the timings of writing n entities to a buffer, and of reading
// them into a new World.
func saving(b *testing.B, w *registry.World) (write, read func() time.Duration) {
	var file bytes.Buffer
	write = collected(func() {
		file.Reset()
		succeed(b, save.Write(&file, w))
	})
	write()
	return write, collected(func() { succeed(b, save.Read(bytes.NewReader(file.Bytes()), worldToSave(b, 0))) })
}

// BenchmarkSave reports how many times as fast as gob a save of 1,000,000
// entities is, and its time for each entity against one of 250,000.
func BenchmarkSave(b *testing.B) {
	const n = 1_000_000
	w := worldToSave(b, n)
	write, read := saving(b, w)
	smallWrite, smallRead := saving(b, worldToSave(b, n/4))

	var file bytes.Buffer
	columns := columnsOf(w)
	gobWrite := collected(func() {
		file.Reset()
		succeed(b, gob.NewEncoder(&file).Encode(&columns))
	})
	gobWrite()
	gobRead := collected(func() { succeed(b, gob.NewDecoder(bytes.NewReader(file.Bytes())).Decode(new(savedColumns))) })

	compare := func(ours, small, theirs func() time.Duration) func(*testing.B) {
		return func(b *testing.B) {
			reportRatio(b, "times-as-fast-as-gob", theirs, ours)
			reportRatio(b, "x-linear", ours, func() time.Duration { return 4 * small() })
		}
	}
	b.Run("Write", compare(write, smallWrite, gobWrite))
	b.Run("Read", compare(read, smallRead, gobRead))
}

type (
	savedBag  struct{ Counts []int32 }
	savedItem struct {
		Kind   string
		Weight float32
	}
	savedCarrier struct{ Slot int32 }
)

// worldOfPlayers returns n entities that each carry two items by cascading links.
// Every eighth is a prefab's live instance, and the child of the one before it.
func worldOfPlayers(b *testing.B, n int, seed uint64) (w *registry.World, players []registry.Entity) {
	w = worldToSave(b, 0)
	w.Reseed(seed)
	carried, err := registry.RegisterRelation[savedCarrier](w, "CarriedBy", registry.Cascade())
	succeed(b, err, registry.Define[savedBag](w, "Bag"), registry.Define[savedItem](w, "Item"))
	lib := prefab.NewLibrary()
	_, err = lib.Reload(map[string][]byte{"pet": []byte("name = Pet\ncomponent = Position: 1 / 2 / 3")})
	succeed(b, err)
	for i := range n {
		var e registry.Entity
		if i%8 == 7 {
			e, err = lib.Spawn(w, "Pet")
			succeed(b, err, w.SetParent(e, players[i-1]))
		} else {
			e = w.CreateNamed(fmt.Sprint("player ", i))
			registry.Add(w, e, savedPosition{X: float32(i)})
		}
		registry.Add(w, e, savedHealth{true, 70, 100})
		registry.Add(w, e, savedBag{[]int32{1, 2, 3}})
		for slot := range int32(2) {
			item := w.Create()
			registry.Add(w, item, savedItem{"sword", 1.5})
			succeed(b, carried.Link(item, e, savedCarrier{slot}))
		}
		players = append(players, e)
	}
	return w, players
}

// handOver moves an entity and all that it owns to another World, through a save.
func handOver(b *testing.B, file *bytes.Buffer, from, to *registry.World, e registry.Entity) {
	owned := slices.Collect(save.Owned(from, e))
	succeed(b, save.WriteEntities(file, from, slices.Values(owned)))
	from.DestroyOnly(owned...)
	succeed(b, save.Read(file, to))
}

// BenchmarkFreeze compares Freeze with Snapshot, each reusing its memory: on 100,000
// entities of plain data, and on 10,000 players of whom half came from another World.
func BenchmarkFreeze(b *testing.B) {
	compare := func(b *testing.B, w *registry.World) {
		f, s := save.Freeze(w, nil), w.Snapshot(nil)
		freeze := func() { save.Freeze(w, f) }
		reportRatio(b, "x-snapshot", timed(freeze), timed(func() { w.Snapshot(s) }))
		b.ReportMetric(testing.AllocsPerRun(10, freeze), "allocs")
	}
	b.Run("Plain", func(b *testing.B) { compare(b, worldToSave(b, 100_000)) })
	b.Run("Players", func(b *testing.B) {
		w, _ := worldOfPlayers(b, 5_000, 1)
		other, players := worldOfPlayers(b, 5_000, 2)
		for _, e := range players {
			if other.Alive(e) {
				handOver(b, new(bytes.Buffer), other, w, e)
			}
		}
		compare(b, w)
	})
}

// BenchmarkHandOver times the move of a player with two items from one running
// World to another, among 1,000 and among 1,000,000 entities in each.
func BenchmarkHandOver(b *testing.B) {
	for _, n := range []int{1_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			from, players := worldOfPlayers(b, n/3, 1)
			to, _ := worldOfPlayers(b, n/3, 2)
			var file bytes.Buffer
			b.ReportAllocs()
			for b.Loop() {
				handOver(b, &file, from, to, players[0])
				from, to = to, from
			}
		})
	}
}
