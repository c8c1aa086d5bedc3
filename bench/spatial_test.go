package main

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/spatial"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

const swarmSize = 100_000

// A swarm is a World of points, strewn in no order at one to a unit of area or
// volume. Each has a tiny sphere, for physics.Space to find. Each of its jobs
// collects from the World and then asks once about every point.
type swarm[V spatial.Vector] struct {
	world  *registry.World
	points []V
	radius float32
	found  int // by the latest job
}

// newSwarm returns a swarm whose radius takes in about the given number of others.
func newSwarm[V spatial.Vector](neighbours float64) *swarm[V] {
	type agent struct {
		Transform transform.Transform
		Collider  physics.Collider
	}
	s := &swarm[V]{world: registry.NewWorld(), points: make([]V, swarmSize)}
	side, radius := math.Sqrt(swarmSize), math.Sqrt(neighbours/math.Pi)
	if len(s.points[0]) == 3 {
		side, radius = math.Cbrt(swarmSize), math.Cbrt(neighbours*0.75/math.Pi)
	}
	s.radius = float32(radius)
	r := rand.New(rand.NewPCG(1, 2))
	registry.NewBundle[agent](s.world).SpawnFunc(swarmSize, func(i int) agent {
		for a := range len(s.points[i]) {
			s.points[i][a] = r.Float32() * float32(side)
		}
		return agent{transform.Transform{Position: in3D(s.points[i])}, physics.Collider{Shape: physics.Sphere, Radius: 1e-6}}
	})
	return s
}

func in3D[V spatial.Vector](v V) (at mgl32.Vec3) {
	for a := range len(v) {
		at[a] = v[a]
	}
	return at
}

func (s *swarm[V]) overlap() func() time.Duration {
	var space physics.Space
	return timed(func() {
		space.Collect(s.world)
		s.found = 0
		for _, at := range s.points {
			for range space.Overlap(physics.Collider{Shape: physics.Sphere, Radius: s.radius}, in3D(at)) {
				s.found++
			}
		}
	})
}

func (s *swarm[V]) within() func() time.Duration {
	var index spatial.Index[V, registry.Entity]
	agents := view.Of[physics.Collider](s.world)
	return timed(func() {
		spatial.Collect(&index, s.world, agents.Entities())
		s.found = 0
		for _, at := range s.points {
			for range index.Within(at, s.radius) {
				s.found++
			}
		}
	})
}

func (s *swarm[V]) nearest(k int) func() time.Duration {
	var index spatial.Index[V, registry.Entity]
	var near []spatial.Neighbor[V, registry.Entity]
	agents := view.Of[physics.Collider](s.world)
	return timed(func() {
		spatial.Collect(&index, s.world, agents.Entities())
		for _, at := range s.points {
			near = index.Nearest(near[:0], at, s.radius, k, nil)
		}
	})
}

func benchmarkSwarm[V spatial.Vector](b *testing.B) {
	within := func(neighbours float64) func(*testing.B) {
		return func(b *testing.B) {
			s := newSwarm[V](neighbours)
			within, overlap := s.within(), s.overlap()
			within()
			got := s.found
			if overlap(); math.Abs(float64(got-s.found)) > 1e-3*float64(got) {
				b.Fatalf("Within found %d, and Overlap %d", got, s.found)
			}
			reportRatio(b, "spatial/physics", within, overlap)
		}
	}
	b.Run("within1", within(1))
	b.Run("within8", within(8))
	b.Run("within32", within(32))
	// A Space has no nearest-k. It is timed only for listing the points in the
	// radius, and not for choosing among them.
	nearest := func(k int, neighbours float64) func(*testing.B) {
		return func(b *testing.B) {
			s := newSwarm[V](neighbours)
			reportRatio(b, "spatial/physics", s.nearest(k), s.overlap())
		}
	}
	b.Run("nearest1of8", nearest(1, 8))
	b.Run("nearest8of32", nearest(8, 32))
}

// The number after "within" or "of" is how many others a radius takes in.
func BenchmarkSpatial(b *testing.B) {
	b.Run("2D", benchmarkSwarm[mgl32.Vec2])
	b.Run("3D", benchmarkSwarm[mgl32.Vec3])
}
