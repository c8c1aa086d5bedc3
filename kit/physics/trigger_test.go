package physics_test

import (
	"slices"
	"testing"

	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/registry"
)

func TestABodyPassesThroughAZone(t *testing.T) {
	onBothStorages(t, func(s scene) {
		triggers := stocktest.Listen[physics.Trigger](s.Game)
		z, e := s.fixed(v3{}, zone), s.body(v3{-3, 0, 0}, v3{100, 0, 0}, ball, floating)
		s.fixed(v3{0, 1.9, 0}, zone) // overlaps the other zone, above the path
		s.Run(8)
		var want []physics.Trigger
		for _, state := range []physics.TriggerState{physics.Enter, physics.Stay, physics.Stay, physics.Exit} {
			want = append(want, physics.Trigger{Zone: z, Other: e, State: state})
		}
		if got := triggers(); !slices.Equal(got, want) {
			s.Errorf("got %v, want %v", got, want)
		}
		s.Near("the body", s.at(e), v3{5, 0, 0}, 1e-4)
	})
}

func TestEveryWayOutOfAZoneIsOneExit(t *testing.T) {
	ways := map[string]func(w *registry.World, e registry.Entity){
		"destroyed":    func(w *registry.World, e registry.Entity) { w.Destroy(e) },
		"switched off": func(w *registry.World, e registry.Entity) { life.SetActive(w, e, false) },
		"stripped":     registry.Remove[physics.Collider],
		"masked":       func(w *registry.World, e registry.Entity) { registry.Get[physics.Collider](w, e).Mask = 2 },
	}
	for name, leave := range ways {
		for side := range 2 {
			s := newScene(t)
			triggers := stocktest.Listen[physics.Trigger](s.Game)
			pair := [2]registry.Entity{s.fixed(v3{}, zone), s.fixed(v3{}, ball)}
			s.Run(1)
			leave(s.W, pair[side])
			s.Run(2)
			want := []physics.Trigger{{pair[0], pair[1], physics.Enter}, {pair[0], pair[1], physics.Exit}}
			if got := triggers(); !slices.Equal(got, want) {
				t.Errorf("side %d %s: got %v, want %v", side, name, got, want)
			}
		}
	}
}

func TestAZoneIgnoresItsOwnBody(t *testing.T) {
	s := newScene(t)
	triggers := stocktest.Listen[physics.Trigger](s.Game)
	s.Must(s.W.SetParent(s.fixed(v3{}, zone), s.body(v3{}, v3{}, ball, floating)))
	s.Run(1)
	if got := triggers(); len(got) != 0 {
		t.Errorf("got %v", got)
	}
}
