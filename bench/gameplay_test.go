package main

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

type (
	drawDepth struct{ Y float32 }
	account   struct{ Number int64 }
)

// BenchmarkSorted sorts and visits 100,000 rows, against collecting them and
// calling slices.SortStableFunc. Their keys lie from 0 to 1,000.
func BenchmarkSorted(b *testing.B) {
	for _, c := range []struct {
		name string
		move func(r *rand.Rand, y float32) float32
	}{
		{"none moved", func(_ *rand.Rand, y float32) float32 { return y }},
		{"all moved up to 10 places", func(r *rand.Rand, y float32) float32 { return y + 0.2*r.Float32() - 0.1 }},
		{"all moved up to 100 places", func(r *rand.Rand, y float32) float32 { return y + 2*r.Float32() - 1 }},
		{"1% moved anywhere", func(r *rand.Rand, y float32) float32 {
			if r.IntN(100) == 0 {
				return 1000 * r.Float32()
			}
			return y
		}},
		{"all moved anywhere", func(r *rand.Rand, _ float32) float32 { return 1000 * r.Float32() }},
	} {
		b.Run(c.name, func(b *testing.B) {
			w, r := registry.NewWorld(), rand.New(rand.NewPCG(1, 1))
			for range 100_000 {
				registry.Add(w, w.Create(), drawDepth{1000 * r.Float32()})
			}
			type row struct {
				e registry.Entity
				d *drawDepth
			}
			v, sum := view.Of[drawDepth](w), float32(0)
			var rows []row
			sorted := timed(func() {
				for _, d := range v.Sorted(func(a, b *drawDepth) int { return cmp.Compare(a.Y, b.Y) }) {
					sum += d.Y
				}
			})
			reportRatio(b, "of-SortStableFunc", func() time.Duration {
				v.Each(func(_ registry.Entity, d *drawDepth) { d.Y = c.move(r, d.Y) })
				return sorted()
			}, timed(func() {
				rows = rows[:0]
				v.Each(func(e registry.Entity, d *drawDepth) { rows = append(rows, row{e, d}) })
				slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.d.Y, b.d.Y) })
			}))
		})
	}
}

// BenchmarkIndex looks up random keys among 1,000,000, against a Go map to entities.
func BenchmarkIndex(b *testing.B) {
	w, r := registry.NewWorld(), rand.New(rand.NewPCG(1, 1))
	numbers, names := make([]int64, 1_000_000), make([]registry.Name, 1_000_000)
	for i := range numbers {
		numbers[i], names[i] = r.Int64(), registry.Name("player "+strconv.Itoa(i))
		registry.Add(w, w.CreateNamed(string(names[i])), account{numbers[i]})
	}
	b.Run("numbers", func(b *testing.B) { lookUps(b, w, numbers, func(a *account) int64 { return a.Number }) })
	b.Run("names", func(b *testing.B) { lookUps(b, w, names, func(n *registry.Name) registry.Name { return *n }) })
}

func lookUps[T any, K comparable](b *testing.B, w *registry.World, all []K, key func(*T) K) {
	index, plain, r := registry.NewIndex(w, key), map[K]registry.Entity{}, rand.New(rand.NewPCG(2, 2))
	defer index.Close()
	for e, v := range view.Of[T](w).All() {
		plain[key(v)] = e
	}
	keys := make([]K, 300_000)
	for i := range keys {
		keys[i] = all[r.IntN(len(all))]
	}
	var last registry.Entity
	inMap := timed(func() {
		for _, k := range keys {
			last = plain[k]
		}
	})
	reportRatio(b, "First/map", timed(func() {
		for _, k := range keys {
			last = index.First(k)
		}
	}), inMap)
	reportRatio(b, "All/map", timed(func() {
		for _, k := range keys {
			for e := range index.All(k) {
				last = e
			}
		}
	}), inMap)
	if last.IsZero() {
		b.Fatal("a key was not found")
	}
}

// BenchmarkDisabled loops over 10,000 entities beside 90,000 disabled ones, against
// a World with only the 10,000.
func BenchmarkDisabled(b *testing.B) {
	loop := func(asleep int) func() time.Duration {
		w := registry.NewWorld()
		for i := range 10_000 * (1 + asleep) {
			e := w.Create()
			if registry.Add(w, e, drawDepth{}); i%(1+asleep) > 0 {
				w.DisableDeep(e)
			}
		}
		return timed(func() {
			for range 100 {
				for _, d := range view.Of[drawDepth](w).All() {
					d.Y++
				}
			}
		})
	}
	reportRatio(b, "of-none-disabled", loop(9), loop(0))
}
