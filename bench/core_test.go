package main

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/muster/muster/bench/internal/suite"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

type (
	place  = suite.Position
	pace   = suite.Velocity
	bonus  struct{ X, Y float64 }
	status struct{ X, Y float64 }
	walker struct {
		P place
		V pace
	}
)

// crowd is a World of walkers, with a table component and a sparse one to add.
type crowd struct {
	w       *registry.World
	walkers *registry.Bundle[walker]
	bonus   *registry.Component[bonus]
	status  *registry.Component[status]
	list    []registry.Entity
}

func newCrowd(b *testing.B) *crowd {
	w := registry.NewWorld()
	sparse, err := registry.Register[status](w, "Status", registry.Sparse())
	if err != nil {
		b.Fatal(err)
	}
	return &crowd{w: w, walkers: registry.NewBundle[walker](w), bonus: registry.Type[bonus](w), status: sparse}
}

func (c *crowd) refill(n int, laden bool) {
	c.w.Reset()
	c.walkers.SpawnN(n, walker{})
	c.list = slices.AppendSeq(c.list[:0], view.Of[place](c.w).Entities())
	if laden {
		view.AddAll(view.All(c.w), bonus{})
		view.AddAll(view.All(c.w), status{})
	}
}

// perEntity scales a measurement of n entities to that of a million.
func perEntity(n int, f func() time.Duration) func() time.Duration {
	return func() time.Duration { return f() * 1_000_000 / time.Duration(n) }
}

// BenchmarkChangeInLoop times one change to each entity from inside a loop,
// with the loop and the settling, against the same from a slice of ids.
func BenchmarkChangeInLoop(b *testing.B) {
	for _, op := range []struct {
		name  string
		laden bool
		do    func(*crowd, registry.Entity)
	}{
		{"spawn", false, func(c *crowd, _ registry.Entity) { c.walkers.Spawn(walker{}) }},
		{"destroy", false, func(c *crowd, e registry.Entity) { c.w.Destroy(e) }},
		{"add", false, func(c *crowd, e registry.Entity) { c.bonus.Add(e, bonus{}) }},
		{"remove", true, func(c *crowd, e registry.Entity) { c.bonus.Remove(e) }},
		{"add-sparse", false, func(c *crowd, e registry.Entity) { c.status.Add(e, status{}) }},
		{"remove-sparse", true, func(c *crowd, e registry.Entity) { c.status.Remove(e) }},
	} {
		measure := func(n int, inside bool) func() time.Duration {
			c := newCrowd(b)
			run := timed(func() {
				if inside {
					for e := range view.Of[place](c.w).Entities() {
						op.do(c, e)
					}
					return
				}
				for _, e := range c.list {
					op.do(c, e)
				}
			})
			return perEntity(n, func() time.Duration {
				c.refill(n, op.laden)
				return run()
			})
		}
		b.Run(op.name, func(b *testing.B) {
			reportRatio(b, "inside/outside", measure(16_000, true), measure(16_000, false))
			reportRatio(b, "160k/16k", measure(160_000, true), measure(16_000, true))
		})
	}
}

// BenchmarkBuildView times building and running a filtered view of one entity,
// among 10,000 tables that do not match and among none.
func BenchmarkBuildView(b *testing.B) {
	measure := func(tables int) func() time.Duration {
		c := newCrowd(b)
		c.refill(1, false)
		for i := range tables {
			e := c.w.Create()
			for _, name := range []string{"A" + strconv.Itoa(i/100), "B" + strconv.Itoa(i%100)} {
				id, err := c.w.RegisterRaw(name, 0)
				if err != nil || c.w.SetRaw(e, id, nil) != nil {
					b.Fatal("could not add ", name)
				}
			}
		}
		return timed(func() {
			for range 10_000 {
				for _, row := range view.Of2[place, pace](c.w, view.Without[bonus]()).All() {
					p, v := row.Get()
					p.X += v.X
				}
			}
		})
	}
	reportRatio(b, "10k/0", measure(10_000), measure(0))
}

// BenchmarkAdoptedGet times Get for a million random UUIDs against a Go map
// from the same ids to the values themselves.
func BenchmarkAdoptedGet(b *testing.B) {
	w, source := registry.NewWorld(), rand.NewChaCha8([32]byte{})
	places, table := registry.Type[place](w), map[registry.Entity]place{}
	ids := make([]registry.Entity, 1_000_000)
	for i := range ids {
		ids[i] = registry.FromUUID(uuid.Must(uuid.NewRandomFromReader(source)))
		if err := w.CreateWithID(ids[i]); err != nil {
			b.Fatal(err)
		}
		places.Add(ids[i], place{X: 1})
		table[ids[i]] = place{X: 1}
	}
	rand.New(source).Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	reportRatio(b, "Get/map", timed(func() {
		sum := 0.0
		for _, e := range ids {
			sum += places.Get(e).X
		}
		suite.Sink = sum
	}), timed(func() {
		sum := 0.0
		for _, e := range ids {
			sum += table[e].X
		}
		suite.Sink = sum
	}))
}

// BenchmarkScale times each entity among ten million against among one million.
func BenchmarkScale(b *testing.B) {
	for _, w := range suite.Single {
		if w.Name != "create, 2 components" && w.Name != "destroy, 2 components" {
			continue
		}
		b.Run(w.Name, func(b *testing.B) { reportScale(b, w.Make) })
	}
	b.Run("row loop", func(b *testing.B) {
		reportScale(b, func(n int) suite.Trial {
			c := newCrowd(b)
			c.walkers.SpawnN(n, walker{})
			return suite.Trial{Run: func() {
				view.Of2[place, pace](c.w).Each(func(_ registry.Entity, p *place, v *pace) { p.X, p.Y = p.X+v.X, p.Y+v.Y })
			}}
		})
	})
}

func reportScale(b *testing.B, trial func(n int) suite.Trial) {
	s := suite.Interleave(max(b.N, 10), trial(10_000_000), trial(1_000_000))
	b.ReportMetric(s[0].Over(s[1])/10, "10M/1M")
	b.ReportMetric(0, "ns/op")
	runtime.GC()
}
