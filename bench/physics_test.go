package main

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// crowdStep returns a function that times one physics step of n bodies, strewn
// in no order at one per 8 cubic units. Every step starts from the same state,
// with about a third of the bodies touching another. The huge collider is a
// box under all of them, deep enough to hold a hundredth.
func crowdStep(b *testing.B, n int, huge bool) func() time.Duration {
	type body struct {
		Transform transform.Transform
		RigidBody physics.RigidBody
		Collider  physics.Collider
	}
	w := registry.NewWorld()
	s := system.NewScheduler(w)
	if err := physics.Install(s); err != nil {
		b.Fatal(err)
	}
	side := 2 * float32(math.Cbrt(float64(n)))
	if huge {
		registry.Add(w, w.Create(), physics.Collider{HalfExtents: mgl32.Vec3{1e4, 1e4, 1e4}, Offset: mgl32.Vec3{0, side/100 - 0.5 - 1e4, 0}})
	}
	registry.NewBundle[body](w).SpawnFunc(n, func(i int) body {
		collider := registry.Type[physics.Collider](w).Default()
		collider.Shape, collider.Height = physics.Shape(i%3), 0.2
		return body{RigidBody: registry.Type[physics.RigidBody](w).Default(), Collider: collider}
	})
	step := timed(func() {
		if err := s.Update(time.Second / 60); err != nil {
			b.Fatal(err)
		}
	})
	return func() time.Duration {
		r := rand.New(rand.NewPCG(1, 2))
		for _, row := range view.Of2[transform.Transform, physics.RigidBody](w).All() {
			local, rigid := row.Get()
			local.Position = mgl32.Vec3{r.Float32(), r.Float32(), r.Float32()}.Mul(side)
			rigid.Velocity = mgl32.Vec3{r.Float32(), r.Float32(), r.Float32()}
		}
		return step()
	}
}

// Linear growth would give a ratio of 10.
func BenchmarkPhysicsGrowth(b *testing.B) {
	b.Run("even", func(b *testing.B) {
		reportRatio(b, "100k/10k", crowdStep(b, 100_000, false), crowdStep(b, 10_000, false))
	})
	b.Run("huge", func(b *testing.B) {
		reportRatio(b, "100k/10k", crowdStep(b, 100_000, true), crowdStep(b, 10_000, true))
	})
}

func BenchmarkPhysicsStep(b *testing.B) {
	const n = 100_000
	step := crowdStep(b, n, false)
	step()
	var total time.Duration
	for b.Loop() {
		total += step()
	}
	b.ReportMetric(float64(total)/float64(b.N)/n, "ns/body")
	b.ReportMetric(0, "ns/op")
}
