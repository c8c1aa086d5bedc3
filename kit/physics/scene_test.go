package physics_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

type v3 = mgl32.Vec3

const gravity = 9.81

var (
	nan, inf = float32(math.NaN()), float32(math.Inf(1))

	ball   = physics.Collider{Shape: physics.Sphere, Radius: 0.5}
	crate  = physics.Collider{HalfExtents: v3{0.5, 0.5, 0.5}}
	pill   = physics.Collider{Shape: physics.Capsule, Radius: 0.25, Height: 0.5}
	ground = physics.Collider{Shape: physics.Plane}
	zone   = physics.Collider{HalfExtents: v3{1, 1, 1}, IsTrigger: true}

	// Neither has friction, restitution or damping.
	falling  = physics.RigidBody{Type: physics.Dynamic, Mass: 1, GravityFactor: 1}
	floating = physics.RigidBody{Type: physics.Dynamic, Mass: 1}
)

type scene struct{ *stocktest.Game }

func newScene(t testing.TB) scene { return scene{stocktest.New(t, physics.Install)} }

func onBothStorages(t *testing.T, test func(scene)) {
	t.Run("tables", func(t *testing.T) { test(newScene(t)) })
	t.Run("sparse", func(t *testing.T) {
		test(scene{stocktest.New(t, stocktest.Sparse[physics.RigidBody]("RigidBody"),
			stocktest.Sparse[physics.Collider]("Collider"), physics.Install)})
	})
}

func (s scene) fixed(at v3, c physics.Collider) registry.Entity {
	e := s.W.Create()
	registry.Add(s.W, e, transform.Transform{Position: at})
	registry.Add(s.W, e, c)
	return e
}

func (s scene) body(at, velocity v3, c physics.Collider, b physics.RigidBody) registry.Entity {
	e := s.fixed(at, c)
	b.Velocity = velocity
	registry.Add(s.W, e, b)
	return e
}

func (s scene) local(e registry.Entity) *transform.Transform {
	return registry.Get[transform.Transform](s.W, e)
}

func (s scene) rigid(e registry.Entity) *physics.RigidBody {
	return registry.Get[physics.RigidBody](s.W, e)
}

func (s scene) at(e registry.Entity) v3 { return transform.WorldMatrix(s.W, e).Col(3).Vec3() }

func within(r *rand.Rand, size float32) v3 {
	return v3{r.Float32(), r.Float32(), r.Float32()}.Mul(size)
}

// heap drops n mixed bodies through a zone onto the ground, creating them in
// the given order.
func (s scene) heap(order []int) []registry.Entity {
	s.fixed(v3{}, ground)
	s.fixed(v3{2, 1, 2}, zone)
	bodies := make([]registry.Entity, len(order))
	for _, i := range order {
		r := rand.New(rand.NewPCG(uint64(i), 0))
		b := registry.Type[physics.RigidBody](s.W).Default()
		bodies[i] = s.body(within(r, 5), within(r, 1), []physics.Collider{ball, crate, pill}[i%3], b)
	}
	return bodies
}

var moreSeeds = flag.Int("seeds", 1, "multiplies the number of seeds of each property test")

func seeds(n int) int {
	if testenv.Race {
		return n / 3
	}
	return n * *moreSeeds
}
