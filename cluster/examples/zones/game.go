package main

import (
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/cluster"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

type (
	place     struct{ At mgl32.Vec2 }
	velocity  struct{ Of mgl32.Vec2 }
	item      struct{ Kind, Worth int }
	carriedBy struct{}
)

const (
	speed    = 5
	itemsPer = 2
)

var grid = cluster.Grid{
	Columns: 3, Rows: 3, Size: 1000, Margin: 1, Sight: 20,
	Rules: []replicate.Rule{replicate.Component[place](replicate.Step("", 0.01))},
	Positions: func(w *registry.World) iter.Seq2[registry.Entity, mgl32.Vec2] {
		return func(yield func(registry.Entity, mgl32.Vec2) bool) {
			for e, p := range view.Of[place](w).All() {
				if !yield(e, p.At) {
					return
				}
			}
		}
	},
}

// newGame returns a zone's systems, which run while playing is true.
func newGame(z *cluster.Zone, playing func(*system.Frame) bool) (*system.Scheduler, error) {
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	return s, errors.Join(
		registry.Define[place](w, "Place"),
		registry.Define[velocity](w, "Velocity"),
		registry.Define[item](w, "Item"),
		registry.DefineRelation[carriedBy](w, "CarriedBy", registry.Cascade(), registry.Exclusive()),
		s.Add(system.Spec{Name: "wander", Phase: system.Physics, If: playing, Run: wander}),
		s.Add(system.Spec{Name: "give", Phase: system.AI, If: playing, Run: give}),
		grid.Install(z),
	)
}

// populate makes a zone's share of the wanderers.
func populate(z *cluster.Zone, wanderers int, seed uint64) error {
	w, zones := z.World(), grid.Zones()
	index := slices.Index(zones, z.Name())
	random := rand.New(rand.NewPCG(seed, uint64(index)))
	low, _, _ := grid.Bounds(z.Name())
	for n := index; n < wanderers; n += len(zones) {
		e := w.Create()
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		registry.Add(w, e, place{low.Add(mgl32.Vec2{random.Float32(), random.Float32()}.Mul(grid.Size))})
		registry.Add(w, e, velocity{mgl32.Vec2{float32(cos), float32(sin)}.Mul(speed)})
		for range itemsPer {
			thing := w.Create()
			registry.Add(w, thing, item{random.IntN(20), random.IntN(100)})
			if err := registry.RelationOf[carriedBy](w).Link(thing, e, carriedBy{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// wander turns back at the edge of the world. Mirrors have no velocity, so it passes them by.
func wander(f *system.Frame) error {
	size := mgl32.Vec2{float32(grid.Columns), float32(grid.Rows)}.Mul(grid.Size)
	for _, row := range view.Of2[place, velocity](f.World).All() {
		p, v := row.Get()
		p.At = p.At.Add(v.Of.Mul(f.Dt))
		for axis, x := range p.At {
			if x < 0 && v.Of[axis] < 0 || x > size[axis] && v.Of[axis] > 0 {
				v.Of[axis] = -v.Of[axis]
			}
		}
	}
	return nil
}

// give has one wanderer in 500 pass an item to the next, so that what each owns keeps changing.
func give(f *system.Frame) error {
	carried := registry.RelationOf[carriedBy](f.World)
	random := f.Random(0)
	var gift registry.Entity
	skip := random.IntN(500)
	for e := range view.Of[velocity](f.World).Entities() {
		if !gift.IsZero() {
			if err := carried.Link(gift, e, carriedBy{}); err != nil {
				return err
			}
			gift = registry.Entity{}
		}
		if skip--; skip < 0 {
			skip = 500
			for gift = range carried.Sources(e) {
				break
			}
		}
	}
	return nil
}
