package physics_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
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

func states(triggers []physics.Trigger) (list []physics.TriggerState) {
	for _, t := range triggers {
		list = append(list, t.State)
	}
	return list
}

func TestWhatCrossesAZoneInOneStepEntersAndExits(t *testing.T) {
	sensor := physics.Collider{Shape: physics.Sphere, Radius: 0.05, IsTrigger: true}
	for name, build := range map[string]func(s scene){
		"a sensor and a wall": func(s scene) {
			s.fixed(v3{5, 0.5, 0}, box(0.01, 1, 1))
			s.body(v3{0, 0.5, 0}, v3{900, 0, 0}, sensor, floating)
		},
		"a sensor and tiles": func(s scene) { s.level("   ## /"); s.body(v3{0, 0.5, 0}, v3{900, 0, 0}, sensor, platform) },
		"a sensor and a body": func(s scene) {
			s.body(v3{5, 0, 0}, v3{-900, 0, 0}, ball, floating)
			s.body(v3{}, v3{}, sensor, floating)
		},
		"a body and a checker": func(s scene) { s.fixed(v3{5, 0, 0}, sensor); s.body(v3{}, v3{900, 0, 0}, ball, floating) },
	} {
		s := newScene(t)
		triggers := stocktest.Listen[physics.Trigger](s.Game)
		build(s)
		s.Run(3)
		if got := states(triggers()); !slices.Equal(got, []physics.TriggerState{physics.Enter, physics.Exit}) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestASensorMeetsThingsInTheOrderOfItsPath(t *testing.T) {
	s := newScene(t)
	triggers := stocktest.Listen[physics.Trigger](s.Game)
	far, near := s.fixed(v3{-7, 0, 0}, ball), s.fixed(v3{-4, 0, 0}, crate)
	s.body(v3{}, v3{-1200, 0, 0}, zone, floating)
	s.Run(1)
	if got := triggers(); len(got) != 2 || got[0].Other != near || got[1].Other != far {
		t.Errorf("got %v", got)
	}
}

func TestALoadIntoARunningGameKeepsTheVisitsOfBoth(t *testing.T) {
	var file bytes.Buffer
	room := newScene(t)
	room.fixed(v3{50, 0, 0}, zone)
	room.fixed(v3{50, 0, 0}, ball)
	room.Run(1)
	room.Must(save.Write(&file, room.W))

	s := newScene(t)
	s.fixed(v3{}, zone)
	s.fixed(v3{}, ball)
	s.Run(1)
	_, err := save.ReadCopy(&file, s.W)
	s.Must(err)
	triggers := stocktest.Listen[physics.Trigger](s.Game)
	s.Run(1)
	if got := states(triggers()); !slices.Equal(got, []physics.TriggerState{physics.Stay, physics.Stay}) {
		t.Errorf("got %v", got)
	}
}

func TestAZoneCanNoticeZones(t *testing.T) {
	curious := zone
	curious.DetectsTriggers = true
	for kinds := range 4 {
		s := newScene(t)
		triggers := stocktest.Listen[physics.Trigger](s.Game)
		pair := [2]registry.Entity{s.fixed(v3{}, curious), s.fixed(v3{1, 0, 0}, zone)}
		for i, e := range pair {
			if kinds>>i&1 == 1 {
				registry.Add(s.W, e, platform)
			}
		}
		s.Run(2)
		if got, want := triggers(), []physics.Trigger{{pair[0], pair[1], physics.Enter}, {pair[0], pair[1], physics.Stay}}; !slices.Equal(got, want) {
			t.Errorf("kinds %02b: got %v, want %v", kinds, got, want)
		}
	}
}

func TestAllContactsReportsAKinematicBodyAtAWall(t *testing.T) {
	for asking := range 4 {
		s := newScene(t)
		contacts := stocktest.Listen[physics.Contact](s.Game)
		wall, shot := box(0.01, 2, 2), ball
		wall.AllContacts, shot.AllContacts = asking&1 != 0, asking&2 != 0
		a, b := s.fixed(v3{5, 0, 0}, wall), s.body(v3{}, v3{900, 0, 0}, shot, platform)
		s.Run(2)
		s.Near("the body", s.at(b), v3{18, 0, 0}, 1e-4)
		got := contacts()
		if len(got) != min(asking, 1) {
			t.Fatalf("asking %02b: got %v", asking, got)
		}
		for _, c := range got {
			if c.A == b {
				c.A, c.B, c.Normal = c.B, c.A, c.Normal.Mul(-1)
			}
			if s.Near("the point", c.Point, v3{4.99, 0, 0}, 0.01); c.A != a || c.B != b || c.Normal[0] != -1 {
				t.Errorf("asking %02b: got %v", asking, c)
			}
		}
	}
}
