package main

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// A level is n unit blocks in floors 4 apart, as wide as they are high together. The
// top floor is at y = 0.
type level func(w *registry.World, columns, floors int)

func blocks(immovable bool) level {
	return func(w *registry.World, columns, floors int) {
		for i := range columns * floors {
			e := w.Create()
			registry.Add(w, e, transform.Transform{Position: mgl32.Vec3{float32(i%columns) + 0.5, -4*float32(i/columns) - 0.5, 0}})
			if registry.Add(w, e, registry.Type[physics.Collider](w).Default()); immovable {
				registry.Add(w, e, physics.Immovable{})
			}
		}
	}
}

func tiles(w *registry.World, columns, floors int) {
	cells := make([]tile.Cell, 4*floors*columns)
	for i := range cells {
		if i/columns%4 == 0 {
			cells[i] = 1
		}
	}
	registry.Add(w, w.Create(), tile.Layer{Columns: int32(columns), Cells: cells, Tiles: []tile.Tile{{Solid: true}}, CellSize: mgl32.Vec2{1, 1}})
}

// levelSteps returns a function that times 20 steps of some crates, strewn over all the
// floors of a level. They are pushed to and fro at some speed.
func levelSteps(b *testing.B, build level, n, bodies int, speed float32) func() time.Duration {
	w := registry.NewWorld()
	s := system.NewScheduler(w, system.WithWorkers(1))
	if err := physics.Install(s); err != nil {
		b.Fatal(err)
	}
	columns := 2 * int(math.Sqrt(float64(n)))
	floors := (n + columns - 1) / columns
	build(w, columns, floors)
	crates := make([]registry.Entity, bodies)
	for i, place := range rand.New(rand.NewPCG(1, 2)).Perm(floors * (columns/3 - 1))[:bodies] {
		rigid := registry.Type[physics.RigidBody](w).Default()
		crates[i], rigid.Lock = w.Create(), physics.XY
		registry.Add(w, crates[i], transform.Transform{Position: mgl32.Vec3{float32(place/floors)*3 + 1.3, 0.5 - 4*float32(place%floors), 0}})
		registry.Add(w, crates[i], registry.Type[physics.Collider](w).Default())
		registry.Add(w, crates[i], rigid)
	}
	return timed(func() {
		for step := range 20 {
			for _, e := range crates {
				registry.Get[physics.RigidBody](w, e).Velocity[0] = speed * float32(1-step/10*2)
			}
			if err := s.Update(time.Second / 60); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// BenchmarkPhysicsLevel times 100 sliding crates in a large level, against among 1,000
// static colliders of the same kind.
func BenchmarkPhysicsLevel(b *testing.B) {
	compare := func(name string, large level, n int, small level) {
		b.Run(name, func(b *testing.B) {
			reportRatio(b, "large/small", levelSteps(b, large, n, 100, 3), levelSteps(b, small, 1000, 100, 3))
		})
	}
	compare("immovable", blocks(true), 100_000, blocks(true))
	compare("compared", blocks(false), 100_000, blocks(false))
	compare("tiles", tiles, 250_000, blocks(true)) // This is 1,000 × 1,000 cells.
}

// BenchmarkPhysicsSleep times 10,000 crates at rest, against the same sliding.
func BenchmarkPhysicsSleep(b *testing.B) {
	for name, build := range map[string]level{"immovable": blocks(true), "tiles": tiles} {
		b.Run(name, func(b *testing.B) {
			reportRatio(b, "resting/sliding", levelSteps(b, build, 40_000, 10_000, 0), levelSteps(b, build, 40_000, 10_000, 3))
		})
	}
}
