package physics_test

import (
	"testing"

	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/registry"
)

func TestAFastBodyReportsWhereAndWhenItHit(t *testing.T) {
	for _, speed := range []float32{300, 3000, 300000} {
		s := newScene(t)
		s.fixed(v3{}, ball)
		s.body(v3{-3, 0, 0}, v3{speed, 0, 0}, ball, floating)
		contacts := stocktest.Listen[physics.Contact](s.Game)
		s.Run(1)
		got := contacts()
		if len(got) != 1 {
			t.Fatalf("at %v the contacts are %v", speed, got)
		}
		s.Near("the point", got[0].Point, v3{-0.5, 0, 0}, 1e-3)
		s.Close("the distance flown", got[0].Time*speed/100, 2, 1e-3)
	}
}

func TestContactsComeInTheOrderMet(t *testing.T) {
	for _, kind := range []physics.BodyType{physics.Dynamic, physics.Kinematic} {
		for _, way := range []float32{1, -1} {
			s := newScene(t)
			near, wall := s.body(v3{5 * way, 0.55, 0}, v3{}, ball, floating), s.fixed(v3{7 * way, 0, 0}, box(0.1, 9, 9))
			s.body(v3{9 * way, 0, 0}, v3{}, ball, floating)
			tip := physics.Collider{Shape: physics.Sphere, Radius: 0.1, AllContacts: true}
			arrow := s.body(v3{}, v3{1500 * way, 0, 0}, tip, physics.RigidBody{Type: kind, Mass: 0.1})
			contacts := stocktest.Listen[physics.Contact](s.Game)
			s.Run(1)
			var met []registry.Entity
			for _, c := range contacts() {
				if c.A == arrow {
					met = append(met, c.B)
				} else if c.B == arrow {
					met = append(met, c.A)
				}
			}
			if len(met) < 2 || met[0] != near || met[1] != wall {
				t.Errorf("a %v arrow going %v met %v, want %v and then %v", kind, way, met, near, wall)
			}
		}
	}
}
