package physics_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
)

// pile drops n bodies into a bin.
func (s scene) pile(r *rand.Rand, n int, lock physics.Lock, shapes ...physics.Collider) (bodies []registry.Entity) {
	s.fixed(v3{}, ground)
	s.fixed(v3{-1, 0, 0}, box(0.5, 200, 20))
	s.fixed(v3{6, 0, 0}, box(0.5, 200, 20))
	s.fixed(v3{0, 0, -2}, box(20, 200, 0.5))
	s.fixed(v3{0, 0, 2}, box(20, 200, 0.5))
	for i := range n {
		rigid := registry.Type[physics.RigidBody](s.W).Default()
		rigid.Lock, rigid.Mass = lock, 1+4*r.Float32()
		at := v3{float32(i%4)*1.4 + 0.3*r.Float32(), 1 + float32(i/4)*1.2, 0}
		if lock == physics.Unlocked {
			at[2] = 2*r.Float32() - 1
		}
		bodies = append(bodies, s.body(at, v3{}, shapes[i%len(shapes)], rigid))
	}
	return bodies
}

func TestPilesComeToRest(t *testing.T) {
	for seed := range uint64(seeds(6)) {
		s, r := newScene(t), rand.New(rand.NewPCG(seed, 3))
		shapes := [][]physics.Collider{{ball}, {crate}, {ball, crate, pill}}[seed%3]
		bodies := s.pile(r, 100, physics.Lock(seed%2), shapes...)
		moving := func() bool {
			return slices.ContainsFunc(bodies, func(e registry.Entity) bool { return s.rigid(e).Velocity != v3{} })
		}
		steps := 0
		for s.Run(1); moving() && steps < 1500; steps++ {
			s.Run(1)
		}
		t.Logf("seed %d: at rest after %d steps", seed, steps)
		s.Run(100)
		places := make([]v3, len(bodies))
		for i, e := range bodies {
			places[i] = s.at(e)
		}
		s.Run(50)
		var space physics.Space
		space.Collect(s.W)
		for i, e := range bodies {
			if s.at(e) != places[i] || moving() {
				t.Fatalf("seed %d: body %d went from %v to %v, at %v", seed, i, places[i], s.at(e), s.rigid(e).Velocity)
			}
			core := *registry.Get[physics.Collider](s.W, e)
			core.Radius, core.HalfExtents = core.Radius-0.03, core.HalfExtents.Sub(v3{0.03, 0.03, 0.03})
			if got := slices.Collect(space.Overlap(core, s.at(e))); len(got) != 1 {
				t.Fatalf("seed %d: body %d is sunk into %d others", seed, i, len(got)-1)
			}
		}
	}
}

// A stepper that is new has nothing asleep and nothing indexed. So a game that is loaded
// afresh for every step shows what sleeping bodies and kept scenery ought to do.
func TestWhatAStepKeepsChangesNoResult(t *testing.T) {
	for seed := range uint64(seeds(6)) {
		r, s := rand.New(rand.NewPCG(seed, 5)), newScene(t)
		layer := s.level("        ", "########")
		s.fixed(v3{0, -3, 0}, ground)
		props := []registry.Entity{s.body(v3{30, 0, 0}, v3{}, box(2, 0.5, 2), physics.RigidBody{Type: physics.Kinematic, Friction: 1})}
		for i := range 6 {
			props = append(props, s.fixed(v3{10 + 3*float32(i), 0.5, 0}, []physics.Collider{crate, turned(crate), zone}[i%3]))
		}
		registry.Add(s.W, props[1], physics.Immovable{})
		var bodies []registry.Entity
		for i, x := range []float32{1, 1, 1, 4, 6.5, 10, 10, 13, 16, 19, 22, 30, 30} {
			bodies = append(bodies, s.body(v3{x, 1.6 + 1.1*float32(i%3), 0}, v3{}, crate, registry.Type[physics.RigidBody](s.W).Default()))
		}
		pick := func(list []registry.Entity) registry.Entity { return list[r.IntN(len(list))] }
		snapshot := s.S.Snapshot(nil)
		changes := []func(){
			func() { s.rigid(pick(bodies)).Velocity[r.IntN(2)] = 2 },
			func() { s.local(pick(bodies)).Position[0] += 0.7 },
			func() { s.rigid(pick(bodies)).Mass = 1 + 9*r.Float32() },
			func() { registry.Get[physics.Collider](s.W, pick(bodies)).HalfExtents[1] = 0.4 },
			func() { s.local(pick(props[2:])).Position[1] -= 0.3 },
			func() { s.local(props[0]).Position[0] -= 0.3 },
			func() { registry.Get[tile.Layer](s.W, layer).Set(r.IntN(8), 1, tile.Cell(r.IntN(5))) },
			func() { life.SetActive(s.W, pick(append(props, bodies...)), r.IntN(2) == 0) },
			func() { registry.Set(s.W, pick(props), registry.Disabled{}) },
			func() { s.fixed(s.at(pick(bodies)).Add(v3{0.9, 0, 0}), crate) },
			func() { registry.SetResource(s.W, physics.Gravity{0, -5 - 5*r.Float32(), 0}) },
			func() { s.S.Snapshot(snapshot) },
			func() { s.Must(s.S.Restore(snapshot)) },
		}
		contacts, triggers := stocktest.Listen[physics.Contact](s.Game), stocktest.Listen[physics.Trigger](s.Game)
		for round := range 40 {
			s.Run(r.IntN(120))
			changes[r.IntN(len(changes))]()
			for range 3 {
				var file bytes.Buffer
				twin := newScene(t)
				s.Must(save.Write(&file, s.W))
				s.Must(save.Read(&file, twin.W))
				twinContacts, twinTriggers := stocktest.Listen[physics.Contact](twin.Game), stocktest.Listen[physics.Trigger](twin.Game)
				contacts()
				triggers()
				s.Run(1)
				twin.Run(1)
				ours, _ := save.HashTypes(s.W)
				theirs, err := save.HashTypes(twin.W)
				s.Must(err)
				if diff := ours.Diff(theirs); len(diff) > 0 || !slices.Equal(contacts(), twinContacts()) || !slices.Equal(triggers(), twinTriggers()) {
					t.Fatalf("seed %d, round %d: the events or the types %v differ", seed, round, diff)
				}
			}
		}
	}
}

func TestAnyNumberOfWorkersGivesTheSameStep(t *testing.T) {
	play := func(workers int) (uint64, []physics.Contact, []physics.Trigger) {
		w := registry.NewWorld(registry.WithSeed(1))
		s, r := scene{&stocktest.Game{TB: t, W: w, S: system.NewScheduler(w, system.WithWorkers(workers))}}, rand.New(rand.NewPCG(1, 1))
		s.Must(physics.Install(s.S))
		s.fixed(v3{}, ground)
		for i := range 1500 {
			at := within(r, 60)
			at[1] /= 20
			s.body(at, within(r, 3), []physics.Collider{ball, crate, pill, zone}[i%4], falling)
		}
		contacts, triggers := stocktest.Listen[physics.Contact](s.Game), stocktest.Listen[physics.Trigger](s.Game)
		s.Run(20)
		hash, err := save.Hash(w)
		s.Must(err)
		return hash, contacts(), triggers()
	}
	hash, contacts, triggers := play(1)
	for _, workers := range []int{2, 7} {
		if h, c, z := play(workers); h != hash || !slices.Equal(c, contacts) || !slices.Equal(z, triggers) || len(c) == 0 || len(z) == 0 {
			t.Errorf("%d workers differ from one", workers)
		}
	}
}

func TestImmovableCollidersComeAndGoAtOnce(t *testing.T) {
	ways := map[string]func(s scene, e registry.Entity){
		"destroyed":    func(s scene, e registry.Entity) { s.W.Destroy(e) },
		"disabled":     func(s scene, e registry.Entity) { registry.Add(s.W, e, registry.Disabled{}) },
		"switched off": func(s scene, e registry.Entity) { life.SetActive(s.W, s.W.Parent(e), false) },
		"stripped":     func(s scene, e registry.Entity) { registry.Remove[physics.Collider](s.W, e) },
		"released": func(s scene, e registry.Entity) {
			registry.Remove[physics.Immovable](s.W, e)
			s.local(e).Position[2] = 9
		},
		"replaced": func(s scene, e registry.Entity) {
			s.W.Destroy(e)
			registry.Add(s.W, s.fixed(v3{0, 0, 9}, crate), physics.Immovable{})
		},
		"moved against its promise": func(s scene, e registry.Entity) {
			s.local(e).Position[2] = 9
			s.Run(10)
		},
	}
	for name, leave := range ways {
		s := newScene(t)
		var last registry.Entity
		for i := range 200 {
			last = s.under(s.W.Create(), s.fixed(v3{199 - float32(i), 0, 0}, crate))
			registry.Add(s.W, last, physics.Immovable{})
		}
		e := s.body(v3{0, 1, 0}, v3{}, ball, falling)
		s.Run(5)
		s.Near("the ball on it", s.at(e), v3{0, 1, 0}, 1e-5)
		leave(s, last)
		if s.Run(1); s.rigid(e).Velocity[1] >= 0 {
			t.Errorf("%s: it still holds the ball", name)
		}
	}
}

func TestATopHeavyStackGripsByItsWholeWeight(t *testing.T) {
	s := newScene(t)
	contacts := stocktest.Listen[physics.Contact](s.Game)
	floor, rough := s.fixed(v3{}, ground), falling
	rough.Friction = 0.5
	light := s.body(v3{0, 0.5, 0}, v3{}, box(9, 0.5, 9), rough)
	rough.Mass = 200
	heavy := s.body(v3{0, 1.5, 0}, v3{}, crate, rough)
	s.Run(300)
	contacts()
	s.Run(1)
	for _, c := range contacts() {
		if c.A == floor || c.B == floor {
			s.Close("the floor's impulse", c.Impulse, 201*gravity/100, 0.2)
		}
	}
	s.rigid(heavy).Velocity[0] = 3
	s.Run(200)
	s.Near("the heavy crate", s.at(heavy), v3{9 / gravity, 1.5, 0}, 0.3)
	s.Near("the light slab", s.at(light), v3{0, 0.5, 0}, 0.3)
}

func TestABouncyCrowdInARoomGainsNoEnergy(t *testing.T) {
	for seed := range uint64(seeds(4)) {
		s, r := newScene(t), rand.New(rand.NewPCG(seed, 11))
		registry.SetResource(s.W, physics.Gravity{})
		s.level("########", "#/    \\#", "#      #", "#      #", "#      #", "#      #", "#\\    /#", "########")
		var bodies []registry.Entity
		for i := range 32 {
			rigid := physics.RigidBody{Type: physics.Dynamic, Lock: physics.XY, Mass: float32(math.Pow(10, 4*r.Float64())), Restitution: 1}
			at := v3{1.5 + float32(i%6), 1.5 + float32(i/6), 0}
			bodies = append(bodies, s.body(at, within(r, 40).Sub(v3{20, 20, 20}), []physics.Collider{ball, box(0.4, 0.4, 0.4)}[i%2], rigid))
		}
		energy := func() (sum float32) {
			for _, e := range bodies {
				sum += s.rigid(e).Mass * s.rigid(e).Velocity.Vec2().LenSqr()
			}
			return sum
		}
		start := energy()
		for step := range 200 {
			if s.Run(1); !(energy() <= start*1.01) {
				t.Fatalf("seed %d, step %d: the energy went from %v to %v", seed, step, start, energy())
			}
		}
	}
}

func TestALoadBesideAnotherEntityIsExact(t *testing.T) {
	s := newScene(t)
	bodies := s.pile(rand.New(rand.NewPCG(1, 3)), 40, physics.XY, ball, crate)
	s.Run(200)
	var file bytes.Buffer
	s.Must(save.Write(&file, s.W))
	twin := scene{&stocktest.Game{TB: t, W: registry.NewWorld(registry.WithSeed(2))}}
	twin.S = system.NewScheduler(twin.W)
	twin.Must(physics.Install(twin.S))
	twin.W.CreateNamed("camera")
	s.Must(save.Read(&file, twin.W))
	s.Run(100)
	twin.Run(100)
	for _, e := range bodies {
		if s.at(e) != twin.at(e) {
			t.Fatalf("%v against %v", s.at(e), twin.at(e))
		}
	}
}
