package physics_test

import (
	"math/rand/v2"
	"testing"

	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/registry"
)

type hero struct {
	scene
	e registry.Entity
}

// Each is 0.8 high.
var heroShapes = []physics.Collider{box(0.3, 0.4, 0.3), {Shape: physics.Sphere, Radius: 0.4}, {Shape: physics.Capsule, Radius: 0.25, Height: 0.3}}

func eachHero(t *testing.T, x, feet float32, test func(h hero), rows ...string) {
	for _, shape := range heroShapes {
		t.Run(shape.Shape.String(), func(t *testing.T) {
			s := newScene(t)
			s.level(rows...)
			e := s.fixed(v3{x, feet + 0.4, 0}, shape)
			registry.Add(s.W, e, physics.Character{})
			s.rigid(e).Lock = physics.XY
			s.Run(1)
			test(hero{s, e})
		})
	}
}

func (h hero) state() *physics.Character { return registry.Get[physics.Character](h.W, h.e) }

func (h hero) feet() float32 { return h.at(h.e)[1] - 0.4 }

// run holds the stick for some steps, and returns for how many of them it was in the air.
func (h hero) run(speed float32, steps int) (airborne int) {
	for range steps {
		h.rigid(h.e).Velocity[0] = speed
		if h.Run(1); !h.state().Grounded {
			airborne++
		}
	}
	return airborne
}

func TestACharacterKeepsItsSpeedAndItsFeetOverAHill(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range seeds(5) {
		speed := 1 + 14*r.Float32()
		eachHero(t, 0.5, 1, func(h hero) {
			steps := int(1300 / speed)
			for _, way := range []float32{speed, -speed} {
				from := h.at(h.e)[0]
				if airborne := h.run(way, steps); airborne > 0 {
					h.Errorf("at %v it was in the air for %d steps", way, airborne)
				}
				h.Near("the end", h.at(h.e), v3{from + way*float32(steps)/100, 1.4, 0}, 0.02)
			}
		}, `   /#\         `, `  /###\  /\    `, `###############`)
	}
}

func TestACharacterStandsStillOnASlope(t *testing.T) {
	eachHero(t, 2, 2.6, func(h hero) {
		h.Run(100)
		at := h.at(h.e)
		h.Run(300)
		h.Near("its place", h.at(h.e), v3{2, at[1], 0}, 1e-4)
		h.Near("its velocity", h.rigid(h.e).Velocity, v3{}, 1e-5)
		h.Near("the ground's normal", h.state().GroundNormal, v3{-1, 1, 0}.Normalize(), 1e-3)

		h.state().MaxSlope = 40
		h.Run(200)
		if h.run(3, 100); h.feet() > 1.01 || !h.state().Grounded || h.state().WallNormal[0] >= 0 {
			h.Errorf("on too steep a slope its feet are at %v, and it is %+v", h.feet(), h.state())
		}
	}, `  /#`, ` /##`, `####`)
}

func TestACharacterClimbsOnlyStepsThatAreLowEnough(t *testing.T) {
	for _, speed := range []float32{0.7, 6} {
		eachHero(t, 0.5, 1, func(h hero) {
			h.state().StepHeight = 0.2
			if h.run(speed, int(300/speed)); h.feet() > 1.01 {
				h.Fatalf("it climbed too high a step, to %v", h.at(h.e))
			}
			h.state().StepHeight = 0.3
			if airborne := h.run(speed, int(150/speed)); airborne > 0 {
				h.Errorf("it was in the air for %d steps", airborne)
			}
			h.Close("its feet on the step", h.feet(), 1.25, 1e-3)
			h.run(speed, int(600/speed))
			h.Close("its feet at the wall", h.feet(), 1, 1e-3)
			h.Near("the wall's normal", h.state().WallNormal, v3{-1, 0, 0}, 1e-3)
		}, `  __  #`, `#######`)
	}
}

func TestACharacterSlidesDownAWallAndStopsAtACeiling(t *testing.T) {
	eachHero(t, 0.5, 1, func(h hero) {
		h.run(3, 50)
		h.rigid(h.e).Velocity[1] = 5
		if airborne := h.run(3, 150); airborne < 100 || airborne > 103 {
			h.Errorf("a jump against the wall took %d steps, want 102", airborne)
		}
		h.rigid(h.e).Velocity[1] = 50
		h.run(3, 7)
		h.Close("its feet under the ceiling", h.feet(), 3.2, 0.01)
		h.Close("its speed", h.rigid(h.e).Velocity[1], -0.2, 0.11)
	}, `###`, `  #`, `  #`, `  #`, `###`)
}

func TestACharacterJumpsOntoAndDropsThroughOneWayTiles(t *testing.T) {
	eachHero(t, 1.9, 1, func(h hero) {
		h.rigid(h.e).Velocity[1] = 7
		h.Run(150)
		h.Close("its feet on top", h.feet(), 3, 1e-3)
		for range 2 {
			h.state().DropThrough = true
			h.Run(100)
			h.Close("its feet below", h.feet(), 1, 1e-3)
		}
		if c := h.state(); c.DropThrough || !c.Grounded {
			h.Errorf("it is %+v", c)
		}
	}, `====`, `    `, `####`)
}

func TestACharacterRidesAPlatformBackAndForth(t *testing.T) {
	eachHero(t, 20, 10, func(h hero) {
		deck := h.body(v3{20, 9.5, 0}, v3{}, physics.Collider{HalfExtents: v3{1, 0.5, 1}, OneWay: true}, platform)
		h.local(h.e).Position[1], h.rigid(h.e).Velocity = 10.5, v3{}
		h.Run(30)
		for _, velocity := range []v3{{4, 6, 0}, {-9, -8, 0}, {0, 3, 0}} {
			h.rigid(deck).Velocity = velocity
			if airborne := h.run(0, 40); airborne > 0 || h.state().Ground != deck {
				h.Errorf("at %v it was in the air for %d steps", velocity, airborne)
			}
			h.Near("its place on the deck", h.at(h.e).Sub(h.at(deck)), v3{0, 0.9, 0}, 2e-3)
		}
	}, `#`)
}

func TestACharacterPushesACrateAndStandsOnIt(t *testing.T) {
	eachHero(t, 0.5, 1, func(h hero) {
		rigid := registry.Type[physics.RigidBody](h.W).Default()
		rigid.Lock = physics.XY
		e := h.body(v3{2, 1.5, 0}, v3{}, crate, rigid)
		if airborne := h.run(3, 400); airborne > 0 {
			h.Errorf("it was in the air for %d steps", airborne)
		}
		h.Near("the crate", h.at(e), v3{5.5, 1.5, 0}, 2e-3)
		h.rigid(h.e).Velocity[1] = 6
		if h.run(3, 200); h.state().Ground != e {
			h.Errorf("it is %+v", h.state())
		}
		h.Close("its feet", h.feet(), 2, 2e-3)
	}, `      #`, `      #`, `      #`, `#######`)
}

func TestACharacterSeenFromAboveSlidesAlongWalls(t *testing.T) {
	eachHero(t, 0.5, 2, func(h hero) {
		registry.SetResource(h.W, physics.Gravity{})
		for range 100 {
			h.rigid(h.e).Velocity = v3{3, -3, 0}
			h.Run(1)
		}
		h.Near("its place", h.at(h.e), v3{3.5, 1.4, 0}, 2e-3)
		if c := h.state(); c.Grounded || c.WallNormal.Sub(v3{0, 1, 0}).Len() > 1e-3 {
			h.Errorf("it is %+v", c)
		}
	}, `######`)
}

func TestACharacterStandsInASteepGully(t *testing.T) {
	eachHero(t, 1.2, 2.5, func(h hero) {
		h.state().MaxSlope = 30
		if h.Run(300); !h.state().Grounded || h.rigid(h.e).Velocity.Len() > 1e-4 {
			h.Errorf("it is %+v, at %v", h.state(), h.rigid(h.e).Velocity)
		}
	}, `\/`, `##`)
}
