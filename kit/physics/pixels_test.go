package physics_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/registry"
)

// px returns a level in pixels, with tiles of 16 and a gravity of 900. Its bottom left is at origin.
func px(t testing.TB, origin v3, rows ...string) (scene, registry.Entity) {
	s := newScene(t)
	registry.SetResource(s.W, physics.Gravity{0, -900, 0})
	e := s.level(rows...)
	registry.Get[tile.Layer](s.W, e).CellSize = mgl32.Vec2{16, 16}
	s.local(e).Position = origin.Add(v3{0, 16 * float32(len(rows)), 0})
	return s, e
}

func (s scene) tick(n int) {
	for range n {
		s.Must(s.S.Update(time.Second / 60))
	}
}

// Each is 14 high.
var pxShapes = []physics.Collider{box(5, 7, 5), {Shape: physics.Sphere, Radius: 7}, {Shape: physics.Capsule, Radius: 5, Height: 4}}

func (s scene) pxHero(at v3, shape physics.Collider, step float32) hero {
	e := s.body(at, v3{}, shape, physics.RigidBody{Type: physics.Dynamic, GravityFactor: 1, Lock: physics.XY})
	registry.Add(s.W, e, physics.Character{StepHeight: step})
	return hero{s, e}
}

// eachDeck stands a hero on a one-way deck, which step moves in each way and at each speed.
func eachDeck(t *testing.T, speeds []v3, test func(t *testing.T, h hero, deck registry.Entity, step func())) {
	for _, how := range []string{"velocity", "transform"} {
		for _, v := range speeds {
			t.Run(fmt.Sprint(how, v), func(t *testing.T) {
				s, _ := px(t, v3{-9999, 0, 0}, "#")
				c := box(64, 4, 8)
				c.OneWay = true
				deck := s.body(v3{}, v3{}, c, physics.RigidBody{Type: physics.Kinematic, Friction: 0.5})
				h := s.pxHero(v3{0, 11, 0}, pxShapes[0], 0)
				s.tick(5)
				test(t, h, deck, func() {
					if how == "velocity" {
						s.rigid(deck).Velocity = v
					} else {
						s.shift(deck, v.Mul(1./60))
					}
					s.tick(1)
				})
			})
		}
	}
}

func TestACharacterDropsThroughAMovingPlatform(t *testing.T) {
	eachDeck(t, []v3{{0, 40, 0}, {40, 0, 0}, {0, -20, 0}, {0, -60, 0}}, func(t *testing.T, h hero, deck registry.Entity, step func()) {
		for range 10 {
			step()
		}
		h.state().DropThrough = true
		for range 60 {
			step()
		}
		if h.state().Ground == deck {
			t.Errorf("it still stands on the deck, at %v", h.at(h.e).Sub(h.at(deck)))
		}
	})
}

func TestACharacterStandsOnACrateOnALift(t *testing.T) {
	eachDeck(t, []v3{{0, 60, 0}, {60, 0, 0}, {0, -60, 0}}, func(t *testing.T, h hero, deck registry.Entity, step func()) {
		rigid := registry.Type[physics.RigidBody](h.W).Default()
		rigid.Lock = physics.XY
		h.shift(h.e, v3{0, 16, 0})
		c := h.body(v3{0, 12, 0}, v3{}, box(8, 8, 8), rigid)
		h.tick(30)
		air := 0
		for range 120 {
			if step(); !h.state().Grounded {
				air++
			}
		}
		if d := h.at(h.e).Sub(h.at(c)); air > 8 || d.Sub(v3{0, 15, 0}).Len() > 5 {
			t.Errorf("air %d, hero on crate at %v, crate on deck %v", air, d, h.at(c).Sub(h.at(deck)))
		}
	})
}

func TestACharacterStandsOnItsParent(t *testing.T) {
	eachDeck(t, []v3{{0, 60, 0}, {60, 0, 0}, {0, -60, 0}}, func(t *testing.T, h hero, deck registry.Entity, step func()) {
		h.under(deck, h.e)
		air := 0
		for range 60 {
			if step(); !h.state().Grounded {
				air++
			}
		}
		if d := h.at(h.e).Sub(h.at(deck)); air > 0 || d.Sub(v3{0, 11, 0}).Len() > 0.1 {
			t.Errorf("air %d, at %v", air, d)
		}
	})
}

func TestALiftTakesLooseCratesAndItsChildren(t *testing.T) {
	eachDeck(t, []v3{{0, 60, 0}, {60, 60, 0}, {0, -60, 0}}, func(_ *testing.T, h hero, deck registry.Entity, step func()) {
		rigid := registry.Type[physics.RigidBody](h.W).Default()
		rigid.Lock = physics.XY
		c := h.body(v3{30, 12, 0}, v3{}, box(8, 8, 8), rigid)
		kid := h.under(deck, h.body(v3{-30, 12, 0}, v3{}, box(8, 8, 8), rigid))
		h.tick(10)
		for range 60 {
			step()
		}
		h.Near("loose", h.at(c).Sub(h.at(deck)), v3{30, 12, 0}, 4)
		h.Near("child", h.at(kid).Sub(h.at(deck)), v3{-30, 12, 0}, 0.1)
	})
}

func TestCharacterStandsStillUnderALoadOnASlope(t *testing.T) {
	s, _ := px(t, v3{}, `    /#`, `   /##`, `  /###`, ` /####`, `######`)
	h := s.pxHero(v3{60, 73, 0}, pxShapes[0], 0)
	s.tick(30)
	at := h.at(h.e)
	other := s.pxHero(at.Add(v3{0, 14.5, 0}), pxShapes[0], 0)
	for range 300 {
		h.rigid(h.e).Velocity[0], other.rigid(other.e).Velocity[0] = 0, 0
		s.tick(1)
	}
	s.Near("the lower character", h.at(h.e), at, 0.1)
}

func TestCharacterStandsStillOnADynamicRamp(t *testing.T) {
	s, _ := px(t, v3{}, `############`)
	ramp := s.body(v3{90, 40, 0}, v3{}, turned(box(60, 4, 8)), physics.RigidBody{Type: physics.Dynamic, Mass: 1000, GravityFactor: 1, Friction: 1, Lock: physics.XY})
	s.local(ramp).Rotation = aboutZ(20)
	h := s.pxHero(v3{110, 65, 0}, pxShapes[0], 0)
	s.tick(30)
	at := h.at(h.e)
	for range 300 {
		h.rigid(h.e).Velocity[0] = 0
		s.tick(1)
	}
	s.Near("it", h.at(h.e), at, 0.1)
}

func TestALiftComesUpThroughTheFloor(t *testing.T) {
	for _, oneWay := range []bool{false, true} {
		for _, shape := range pxShapes {
			s, _ := px(t, v3{}, "######")
			h := s.pxHero(v3{48, 23, 0}, shape, 5)
			c := box(16, 3, 8)
			c.OneWay = oneWay
			deck := s.body(v3{48, 0.3, 0}, v3{0, 50, 0}, c, physics.RigidBody{Type: physics.Kinematic})
			air := 0
			for range 60 {
				if s.tick(1); !h.state().Grounded {
					air++
				}
			}
			s.Near("going up", s.at(h.e).Sub(s.at(deck)), v3{0, 10, 0}, 0.1)
			s.rigid(deck).Velocity[1] = -50
			for range 60 {
				if s.tick(1); !h.state().Grounded {
					air++
				}
			}
			if s.Near("left on the floor", s.at(h.e), v3{48, 23, 0}, 0.1); air > 0 {
				t.Error(oneWay, shape.Shape, "air", air)
			}
		}
	}
}

func TestACharacterWalksAOneWayRamp(t *testing.T) {
	for _, shape := range pxShapes {
		for _, speed := range []float32{20, 90, 200} {
			s, e := px(t, v3{}, `    /=====`, `   /      `, `##########`)
			l := registry.Get[tile.Layer](s.W, e)
			l.Tiles = append([]tile.Tile(nil), l.Tiles...)
			l.Tiles[1].OneWay = true
			h := s.pxHero(v3{16, 23, 0}, shape, 0)
			s.tick(3)
			air := 0
			for _, way := range []float32{speed, -speed} {
				for range int(6000 / speed) {
					h.rigid(h.e).Velocity[0] = way
					if s.tick(1); !h.state().Grounded {
						air++
					}
				}
				if want := 39 + 16*way/speed; air > 0 || s.at(h.e)[1] < want-0.1 || s.at(h.e)[1] > want+0.1 {
					t.Error(shape.Shape, way, "air", air, s.at(h.e))
				}
			}
		}
	}
}

func TestAHillFarAwayOrMirroredIsTheSame(t *testing.T) {
	for _, x := range []float32{0, 16000, 65536, 200000} {
		for _, mirror := range []float32{1, -1} {
			for _, shape := range pxShapes {
				s, e := px(t, v3{x, -x, 0}, `    /#\      `, `   /###\ /\  `, `#############`)
				s.local(e).Scale = v3{mirror, 1, 1}
				h := s.pxHero(v3{x + 16*mirror, 23 - x, 0}, shape, 4)
				s.local(h.e).Scale = v3{mirror, 1, 1}
				s.tick(3)
				air := 0
				for range 120 {
					h.rigid(h.e).Velocity[0] = 90 * mirror
					if s.tick(1); !h.state().Grounded {
						air++
					}
				}
				if p := s.at(h.e).Sub(v3{x + 196*mirror, 23 - x, 0}); air > 0 || p.Len() > 1.5 {
					t.Error(x, mirror, shape.Shape, "air", air, "off by", p)
				}
			}
		}
	}
}

func TestATiltingOneWayPlatformHoldsItsRider(t *testing.T) {
	for _, shape := range pxShapes {
		s, _ := px(t, v3{-9999, 0, 0}, "#")
		c := turned(box(64, 4, 8))
		c.OneWay = true
		deck := s.body(v3{}, v3{}, c, physics.RigidBody{Type: physics.Kinematic, Friction: 0.5})
		h := s.pxHero(v3{40, 11, 0}, shape, 0)
		s.tick(5)
		for i := range 100 {
			s.local(deck).Rotation = aboutZ(0.2 * float32(i))
			s.tick(1)
		}
		if !h.state().Grounded {
			t.Error(shape.Shape, "fell through, to", s.at(h.e))
		}
	}
}

func TestACharacterThatGrowsStaysOnAOneWayTile(t *testing.T) {
	s, _ := px(t, v3{}, "======")
	h := s.pxHero(v3{48, 23, 0}, pxShapes[0], 0)
	s.tick(5)
	s.local(h.e).Scale = v3{1, 1.01, 1}
	if s.tick(30); !h.state().Grounded {
		t.Error("a 1% stretch dropped it through, to", s.at(h.e))
	}
}

func TestABodyTooBigForItsGapStaysInIt(t *testing.T) {
	s, _ := px(t, v3{}, "##########", "#        #", "##########")
	h := s.pxHero(v3{80, 23, 0}, pxShapes[0], 0)
	s.tick(5)
	registry.Get[physics.Collider](s.W, h.e).HalfExtents[1] = 8.1
	s.tick(5)
	if y := h.at(h.e)[1]; y < 16 || y > 32 {
		t.Errorf("it left the closed room, to %v", h.at(h.e))
	}
}
