package physics_test

import (
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

var platform = physics.RigidBody{Type: physics.Kinematic, Friction: 1}

func TestABodyIsNotPushedByWhatItCarries(t *testing.T) {
	for _, kind := range []physics.BodyType{physics.Static, physics.Kinematic, physics.Dynamic} {
		s := newScene(t)
		s.fixed(v3{}, ground)
		porter := s.body(v3{0, 0.5, 0}, v3{1, 0, 0}, crate, falling)
		parcel := s.under(s.under(porter, s.W.Create()), s.body(v3{0.6, 0, 0}, v3{}, box(0.2, 0.2, 0.2), physics.RigidBody{Type: kind}))
		s.Run(100)
		s.Near("the porter of a "+kind.String()+" parcel", s.at(porter), v3{1, 0.5, 0}, 1e-4)
		s.Near("the parcel", s.at(parcel), v3{1.6, 0.5, 0}, 1e-4)
	}
}

func TestACarriedBodyCollidesWhereItIs(t *testing.T) {
	s := newScene(t)
	s.fixed(v3{5.01, 0, 0}, box(0.01, 9, 2))
	cart := s.body(v3{0, 20, 0}, v3{90, 0, 0}, crate, platform)
	towed := s.under(cart, s.body(v3{0, -20, 0}, v3{}, ball, floating))
	s.under(cart, s.body(v3{0, -20, 9}, v3{}, crate, platform))
	pushed := s.body(v3{3, 0, 9}, v3{}, ball, floating)
	s.Run(10)
	s.Near("the towed ball", s.at(towed), v3{4.5, 0, 0}, 1e-3)
	s.Near("the ball before the plough", s.at(pushed), v3{10, 0, 9}, 1e-3)
}

func TestAPassengerStandsOnItsKinematicCarrier(t *testing.T) {
	s := newScene(t)
	ship := s.body(v3{}, v3{5, 1, 0}, box(3, 0.5, 3), platform)
	passenger := s.under(ship, s.body(v3{1, 1.5, 0}, v3{}, crate, registry.Type[physics.RigidBody](s.W).Default()))
	s.Run(200)
	s.Near("the passenger", s.local(passenger).Position, v3{1, 1, 0}, 1e-3)
}

func TestWhateverMovesAPlatformMovesItsRiders(t *testing.T) {
	way := v3{2, -3, 1}
	movers := map[string]func(s scene, deck registry.Entity, dt float32){
		"a write":  func(s scene, deck registry.Entity, dt float32) { s.shift(deck, way.Mul(dt)) },
		"a parent": func(s scene, deck registry.Entity, dt float32) { s.shift(s.W.Parent(deck), way.Mul(dt)) },
		"a carrier": func(s scene, deck registry.Entity, _ float32) {
			registry.Set(s.W, s.W.Parent(deck), physics.RigidBody{Type: physics.Kinematic, Velocity: way})
		},
		"a turn": func(s scene, deck registry.Entity, dt float32) {
			s.local(deck).Rotation = s.local(deck).Rotation.Mul(mgl32.QuatRotate(dt, v3{0, 1, 0}))
		},
	}
	for name, move := range movers {
		for _, frame := range []time.Duration{3 * time.Millisecond, stocktest.Step, 35 * time.Millisecond} {
			w := registry.NewWorld()
			s := scene{&stocktest.Game{TB: t, W: w, S: system.NewScheduler(w, system.WithFixedStep(stocktest.Step))}}
			s.Must(physics.Install(s.S))
			holder := s.W.Create()
			registry.Add(w, holder, transform.Transform{})
			deck := s.under(holder, s.body(v3{}, v3{}, turned(box(4, 0.5, 4)), platform))
			s.local(deck).Rotation = mgl32.QuatIdent()
			seats := []v3{{2, 1, 0}, {2, 2, 0}, {-2, 1, 0}}
			var riders []registry.Entity
			for _, at := range seats {
				riders = append(riders, s.body(at, v3{}, crate, falling))
			}
			registry.Add(w, riders[2], physics.Character{})
			s.Run(2)
			for range time.Second / frame {
				move(s, deck, float32(frame.Seconds()))
				s.Must(s.S.Update(frame))
			}
			s.Run(1)
			for i, e := range riders {
				s.Near("a rider moved by "+name+" each "+frame.String(), s.at(e), mgl32.TransformCoordinate(seats[i], transform.WorldMatrix(w, deck)), 0.01)
				s.Near("its velocity", s.rigid(e).Velocity, v3{}, 1e-3)
			}
		}
	}
}

func (s scene) shift(e registry.Entity, by v3) { s.local(e).Position = s.local(e).Position.Add(by) }

func TestARiderIsNotMovedTwiceNorTeleported(t *testing.T) {
	s := newScene(t)
	deck, rider := s.body(v3{}, v3{}, box(2, 0.5, 2), platform), s.body(v3{0, 1, 0}, v3{}, crate, falling)
	s.Run(2)
	for range 10 {
		s.shift(deck, v3{0.1, 0, 0})
		s.shift(rider, v3{0.1, 0, 0})
		s.Run(1)
	}
	s.Near("a rider that the game moves too", s.at(rider), v3{1, 1, 0}, 1e-3)
	bystander := s.body(v3{20, 0, 0}, v3{}, ball, floating)
	s.shift(deck, v3{40, 0, 0})
	s.Run(1)
	s.Near("the rider of a teleported deck", s.at(rider), v3{1, 1, 0}, 1e-2)
	s.Near("a body on the way", s.at(bystander), v3{20, 0, 0}, 0)
}

func TestCargoStaysOnAShipMovedByItsTransform(t *testing.T) {
	for _, v := range []v3{{0, -1, 0}, {0, 1, 0}, {1, 0, 0}, {3, -1, 0}} {
		for _, character := range []bool{false, true} {
			s := newScene(t)
			ship := s.body(v3{}, v3{}, box(5, 0.5, 5), physics.RigidBody{Type: physics.Kinematic, Friction: 0.5})
			e := s.under(ship, s.body(v3{0, 1, 0}, v3{}, crate, registry.Type[physics.RigidBody](s.W).Default()))
			if character {
				registry.Add(s.W, e, physics.Character{})
			}
			s.Run(10)
			for range 200 {
				s.shift(ship, v.Mul(0.01))
				s.Run(1)
			}
			if p := s.local(e).Position; p.Sub(v3{0, 1, 0}).Len() > 0.02 {
				t.Errorf("ship at %v, character %v: the cargo is at %v on the ship", v, character, p)
			}
		}
	}
}

func TestATeleportedGateSweepsNothing(t *testing.T) {
	s := newScene(t)
	gate := s.body(v3{}, v3{}, box(0.1, 5, 5), physics.RigidBody{Type: physics.Kinematic})
	e := s.body(v3{2, 0, 0}, v3{}, ball, floating)
	s.Run(2)
	s.local(gate).Position[0] = 8
	s.Run(1)
	s.Near("the bystander", s.at(e), v3{2, 0, 0}, 1e-3)
}

func TestCargoIsNotCarriedThroughAWall(t *testing.T) {
	for _, how := range []string{"velocity", "transform"} {
		s := newScene(t)
		s.fixed(v3{5, 0, 0}, box(0.05, 9, 9))
		parent := s.W.Create()
		registry.Add(s.W, parent, transform.Transform{})
		registry.Add(s.W, parent, physics.RigidBody{Type: physics.Kinematic})
		registry.Add(s.W, parent, physics.Collider{HalfExtents: v3{3, 0.5, 3}, Offset: v3{0, -1, 0}})
		e := s.under(parent, s.body(v3{}, v3{}, box(0.1, 0.1, 0.1), floating))
		for range 50 {
			if how == "velocity" {
				s.rigid(parent).Velocity[0] = 20
			} else {
				s.shift(parent, v3{0.2, 0, 0})
			}
			s.Run(1)
		}
		if s.at(e)[0] > 5 {
			t.Errorf("%s: it passed the wall, to %v", how, s.at(e))
		}
	}
}
