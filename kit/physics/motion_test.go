package physics_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

func TestAFallMatchesItsClosedFormAtAnyFrameRate(t *testing.T) {
	for _, frames := range []int{1, 8, 200} {
		s := newScene(t)
		plain := s.body(v3{}, v3{3, 5, 0}, ball, falling)
		damped := s.body(v3{0, 0, 9}, v3{3, 0, 0}, ball, falling)
		s.rigid(damped).LinearDamping, s.rigid(damped).GravityFactor = 0.5, 2
		for range frames {
			s.Must(s.S.Update(2 * time.Second / time.Duration(frames)))
		}
		s.Near("the position", s.at(plain), v3{6, 10 - gravity*2, 0}, 1e-3)
		s.Near("the velocity", s.rigid(plain).Velocity, v3{3, 5 - gravity*2, 0}, 1e-3)
		const lost, terminal = 1 - 1/math.E, -2 * gravity / 0.5
		s.Near("the damped position", s.at(damped), v3{3 * lost / 0.5, terminal * (2 - lost/0.5), 9}, 1e-3)
		s.Near("the damped velocity", s.rigid(damped).Velocity, v3{3 / math.E, terminal * lost, 0}, 1e-3)
	}
}

func TestGravityIsAResource(t *testing.T) {
	s := newScene(t)
	registry.SetResource(s.W, physics.Gravity{2, 0, 0})
	e := s.body(v3{}, v3{}, ball, falling)
	s.Run(100)
	s.Near("the position", s.at(e), v3{1, 0, 0}, 1e-4)
}

func TestABounceKeepsRestitutionSquaredOfItsHeight(t *testing.T) {
	for _, restitution := range []float32{0.5, 0.8, 1} {
		s := newScene(t)
		s.fixed(v3{}, ground)
		e := s.body(v3{0, 4.5, 0}, v3{}, ball, falling)
		s.rigid(e).Restitution = restitution
		want := float32(4)
		for range 3 {
			for s.rigid(e).Velocity[1] <= 0 {
				s.Run(1)
			}
			for s.rigid(e).Velocity[1] > 0 {
				s.Run(1)
			}
			want *= restitution * restitution
			s.Close("the peak", s.at(e)[1]-0.5, want, 2e-3)
		}
		if restitution < 1 {
			s.Run(1000)
			s.Near("the velocity at rest", s.rigid(e).Velocity, v3{}, 1e-5)
		}
	}
}

func TestAHeadOnCollisionMatchesItsClosedForm(t *testing.T) {
	onBothStorages(t, func(s scene) {
		contacts := stocktest.Listen[physics.Contact](s.Game)
		for i, e := range []float32{0, 0.5, 1} {
			z := 10 * float32(i)
			a, b := s.body(v3{0, 0, z}, v3{4, 0, 0}, ball, floating), s.body(v3{1.02, 0, z}, v3{-1, 0, 0}, crate, floating)
			s.rigid(a).Mass, s.rigid(b).Mass, s.rigid(b).Restitution = 2, 3, e
			s.Run(1)
			impulse := (1 + e) * 5 * 2 * 3 / (2 + 3)
			s.Near("a's velocity", s.rigid(a).Velocity, v3{4 - impulse/2, 0, 0}, 1e-5)
			s.Near("b's velocity", s.rigid(b).Velocity, v3{-1 + impulse/3, 0, 0}, 1e-5)
			got := contacts()
			if len(got) != 1 {
				s.Fatalf("contacts are %v", got)
			}
			c := got[0]
			if c.A == b {
				c.A, c.B, c.Normal = c.B, c.A, c.Normal.Mul(-1)
			}
			if c.A != a || c.B != b {
				s.Errorf("the contact is %v", c)
			}
			s.Near("the normal", c.Normal, v3{1, 0, 0}, 1e-6)
			s.Close("the time", c.Time, 0.4, 1e-4)
			s.Near("the point", c.Point, v3{0.516, 0, z}, 1e-4)
			s.Close("the impulse", c.Impulse, impulse, 1e-4)
			s.W.Destroy(a)
			s.W.Destroy(b)
		}
	})
}

func TestACrowdKeepsItsMomentumAndGainsNoEnergy(t *testing.T) {
	s := newScene(t)
	r := rand.New(rand.NewPCG(1, 2))
	var bodies []registry.Entity
	for i := range 150 {
		at := within(r, 12)
		b := physics.RigidBody{Type: physics.Dynamic, Mass: 1 + 4*r.Float32(), Friction: r.Float32(), Restitution: r.Float32()}
		bodies = append(bodies, s.body(at, v3{6, 6, 6}.Sub(at), []physics.Collider{ball, crate, pill}[i%3], b))
	}
	totals := func() (momentum v3, energy float32) {
		for _, e := range bodies {
			b := s.rigid(e)
			momentum, energy = momentum.Add(b.Velocity.Mul(b.Mass)), energy+b.Mass*b.Velocity.LenSqr()/2
		}
		return momentum, energy
	}
	before, energyBefore := totals()
	s.Run(150)
	after, energyAfter := totals()
	s.Near("momentum", after, before, 0.01)
	if !(energyAfter < energyBefore*0.9) {
		t.Errorf("energy went from %v to %v", energyBefore, energyAfter)
	}
}

func TestFrictionStopsASlideAtItsClosedForm(t *testing.T) {
	s := newScene(t)
	s.fixed(v3{}, ground)
	e := s.body(v3{0, 0.5, 0}, v3{3, 0, 4}, crate, falling)
	s.rigid(e).Friction = 0.5
	s.Run(200)
	const distance = 5 * 5 / (2 * 0.5 * gravity)
	s.Near("the resting place", s.at(e), v3{0.6 * distance, 0.5, 0.8 * distance}, 1e-3)
}

func TestASlopeHoldsOnlyWhatFrictionCan(t *testing.T) {
	s := newScene(t)
	const angle = math.Pi / 6
	s.local(s.fixed(v3{}, ground)).Rotation = mgl32.QuatRotate(angle, v3{0, 0, 1})
	sin, cos := float32(math.Sin(angle)), float32(math.Cos(angle))
	start := v3{-sin, cos, 0}.Mul(0.5)
	held, sliding := s.body(start, v3{}, ball, falling), s.body(start.Add(v3{0, 0, 5}), v3{}, ball, falling)
	s.rigid(held).Friction, s.rigid(sliding).Friction = 0.6, 0.2
	s.Run(200)
	s.Near("the rough ball", s.at(held), start, 1e-3)
	slid := gravity * (sin - 0.2*cos) * 2
	s.Near("the smooth ball", s.at(sliding), start.Add(v3{-cos * slid, -sin * slid, 5}), 1e-2)
}

func TestATopHeavyStackStands(t *testing.T) {
	s := newScene(t)
	s.fixed(v3{0, -0.5, 0}, crate)
	var stack []registry.Entity
	for i := range 20 {
		e := s.body(v3{0, 0.5 + float32(i), 0}, v3{}, crate, registry.Type[physics.RigidBody](s.W).Default())
		s.rigid(e).Mass = 1 + 50*float32(i)
		stack = append(stack, e)
	}
	s.Run(500)
	for i, e := range stack {
		s.Near("a crate", s.at(e), v3{0, 0.5 + float32(i), 0}, 1e-3)
		s.Near("its velocity", s.rigid(e).Velocity, v3{}, 1e-3)
	}
}

func TestBodyTypes(t *testing.T) {
	onBothStorages(t, func(s scene) {
		wall := s.body(v3{3, 0, 9}, v3{1, 1, 1}, crate, physics.RigidBody{GravityFactor: 1})
		ghost := s.body(v3{0, 0, 9}, v3{2, 0, 0}, crate, physics.RigidBody{Type: physics.Kinematic, GravityFactor: 1, LinearDamping: 1})
		s.body(v3{}, v3{2, 0, 0}, crate, physics.RigidBody{Type: physics.Kinematic})
		pushed := s.body(v3{2, 0, 0}, v3{}, ball, floating)
		s.Run(200)
		s.Near("the static body", s.at(wall), v3{3, 0, 9}, 0)
		s.Near("the kinematic body", s.at(ghost), v3{4, 0, 9}, 1e-3)
		s.Near("the pushed body", s.at(pushed), v3{5, 0, 0}, 1e-3)
	})
}

func TestEveryShapeRestsOnEveryOther(t *testing.T) {
	s := newScene(t)
	for _, under := range []physics.Collider{ground, ball, crate, pill} {
		for _, over := range []physics.Collider{ball, crate, pill} {
			base := s.fixed(v3{0, -0.5, 0}, under)
			if under == ground {
				s.local(base).Position = v3{}
			}
			e := s.body(v3{0, 2, 0}, v3{}, over, falling)
			s.Run(100)
			s.Near(over.Shape.String()+" on "+under.Shape.String(), s.at(e), v3{0, 0.5, 0}, 1e-4)
			s.W.Destroy(e)
			s.W.Destroy(base)
		}
	}
}

func TestAChildColliderBelongsToItsAncestorsBody(t *testing.T) {
	onBothStorages(t, func(s scene) {
		s.fixed(v3{}, ground)
		hull, joint, leg := s.body(v3{0, 4, 0}, v3{}, crate, falling), s.W.Create(), s.fixed(v3{0, -0.75, 0}, ball)
		s.Must(s.W.SetParent(joint, hull))
		s.Must(s.W.SetParent(leg, joint))
		s.Run(150)
		s.Near("the hull", s.at(hull), v3{0, 1.25, 0}, 1e-4)
	})
}

func TestABodyUnderATurnedParentMovesInWorldSpace(t *testing.T) {
	s := newScene(t)
	s.fixed(v3{}, ground)
	parent, e := s.W.Create(), s.body(v3{2, 0, 0}, v3{0, 0, 1}, ball, falling)
	registry.Add(s.W, parent, transform.Transform{Position: v3{10, 0, 0}, Rotation: mgl32.QuatRotate(math.Pi/2, v3{0, 0, 1}), Scale: v3{2, 2, 2}})
	s.Must(s.W.SetParent(e, parent))
	s.Run(200)
	s.Near("the ball, twice its size", s.at(e), v3{10, 1, 2}, 1e-3)
}

func TestInactiveBodiesNeitherMoveNorBlock(t *testing.T) {
	s := newScene(t)
	off, floor, asleep := s.W.Create(), s.fixed(v3{}, ground), s.body(v3{}, v3{1, 0, 0}, ball, falling)
	life.SetActive(s.W, off, false)
	s.Must(s.W.SetParent(floor, off))
	s.Must(s.W.SetParent(asleep, off))
	e := s.body(v3{0, 2, 0}, v3{}, ball, falling)
	s.Run(100)
	s.Near("the inactive body", s.at(asleep), v3{}, 0)
	s.Near("the active body", s.at(e), v3{0, 2 - gravity/2, 0}, 1e-3)
}

func TestBadNumbersStayWhereTheyAre(t *testing.T) {
	for _, bad := range []float32{nan, inf, -inf, math.MaxFloat32, 1e9, -1, 0, 1e-40} {
		for field := range 14 {
			s := newScene(t)
			bodies := s.heap(rand.New(rand.NewPCG(1, 1)).Perm(40))
			for _, e := range bodies[:6] {
				l, b, c := s.local(e), s.rigid(e), registry.Get[physics.Collider](s.W, e)
				l.Scale = v3{1, 1, 1}
				*[]*float32{
					&l.Position[0], &l.Rotation.W, &l.Scale[1], &b.Mass, &b.Friction, &b.Restitution, &b.LinearDamping,
					&b.GravityFactor, &b.Velocity[1], &c.HalfExtents[0], &c.Radius, &c.Height, &c.Offset[2], &b.Velocity[0],
				}[field] = bad
			}
			contacts := stocktest.Listen[physics.Contact](s.Game)
			s.Run(5)
			finite := func(v v3) bool { return v.Mul(0) == v3{} }
			for _, e := range bodies[6:] {
				if !finite(s.local(e).Position) || !finite(s.rigid(e).Velocity) {
					t.Fatalf("%v in field %d spread: %v at %v", bad, field, s.rigid(e).Velocity, s.local(e).Position)
				}
			}
			for _, c := range contacts() {
				if !finite(c.Point) || !finite(c.Normal.Mul(c.Impulse)) {
					t.Fatalf("%v in field %d gave the contact %v", bad, field, c)
				}
			}
		}
	}
}

func TestResultsDoNotDependOnStorageOrder(t *testing.T) {
	a, b := newScene(t), newScene(t)
	r := rand.New(rand.NewPCG(5, 5))
	first, second := a.heap(r.Perm(120)), b.heap(r.Perm(120))
	a.Run(100)
	b.Run(100)
	for i := range first {
		a.Near("a body", a.at(first[i]), b.at(second[i]), 0)
	}
}

func TestSteadyFramesDoNotAllocate(t *testing.T) {
	s := newScene(t)
	bodies := s.heap(rand.New(rand.NewPCG(1, 1)).Perm(100))
	s.Must(s.W.SetParent(s.fixed(v3{0, 1, 0}, ball), bodies[0]))
	s.Steady(200)
}

// Walking up from each link would take a billion steps.
func TestADeepChainOfCollidersIsWalkedOnce(t *testing.T) {
	s := newScene(t)
	depth := 50_000
	if testenv.Race {
		depth = 5000
	}
	tip := s.fixed(v3{0, -2, 0}, ball)
	top := tip
	for range depth - 1 {
		link := s.fixed(v3{0, -2, 0}, ball)
		s.Must(s.W.SetParent(top, link))
		top = link
	}
	root := s.body(v3{0, 2*float32(depth) + 0.25, 0}, v3{}, ball, floating)
	s.Must(s.W.SetParent(top, root))
	s.fixed(v3{}, ground)
	s.Run(1)
	s.Near("the tip", s.at(tip), v3{0, 0.5, 0}, 0.02)
}

func TestBothSidesOfAContactAreTold(t *testing.T) {
	s := newScene(t)
	var told int
	for _, e := range []registry.Entity{s.fixed(v3{}, ground), s.body(v3{0, 0.5, 0}, v3{}, ball, falling)} {
		system.EventsOf[physics.Contact](s.S).Subscribe(e, func(registry.Entity, physics.Contact) {
			told++
			s.W.Destroy(e)
		})
	}
	s.Run(2)
	if told != 2 || s.W.Len() != 0 {
		t.Errorf("%d were told, and %d are left", told, s.W.Len())
	}
}
