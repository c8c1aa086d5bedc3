package physics

import (
	"github.com/muster/muster/internal/pool"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/kit/physics/internal/solids"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// A stepper is the system "physics.step". What it keeps from one step to the next only
// saves work: a new stepper gives the same results, so saves and snapshots need none of it.
//
//	collect ─► fly freely ─► find islands ─► solve each ─► write back, notice zones ─► send events
//	                                         └────── in lanes, side by side ───────┘
type stepper struct {
	scene
	weather
	motions   []motion     // They are beside the scene's bodies.
	platforms solids.Index // These solids move, but no contact moves them.
	islands   islands
	sleep     sleep
	recall    recall
	watch     watch
	results   results
	impacts   []impact

	lanes   []*lane
	workers int
	group   pool.Group

	contactEvents *system.Events[Contact]
	triggerEvents *system.Events[Trigger]
}

// weather is what a step is for all bodies alike.
type weather struct {
	dt      float32
	gravity vec.V
	up      vec.V // It is zero if gravity is.
	pull    float32
}

func weatherOf(f *system.Frame) weather {
	w := weather{dt: f.Dt, gravity: vec.V{Y: -9.81}}
	if g := registry.Resource[Gravity](f.World); g != nil {
		if v := (vec.V{X: g[0], Y: g[1], Z: g[2]}); v.Usable() {
			w.gravity = v
		}
	}
	w.up, w.pull = w.gravity.Negated().Unit()
	return w
}

func (s *stepper) run(f *system.Frame) error {
	if !(f.Dt > 0) {
		return nil
	}
	w := f.World
	s.moving, s.before = s.before, s.moving
	s.collect(w, false)
	s.scenery.promise.watch(s.world)
	s.weather, s.workers = weatherOf(f), f.Workers
	remembered := registry.Resource[memory](w)
	s.planMotions(remembered)
	s.indexPlatforms()
	s.sleep.review(s, remembered)
	s.islands.find(s)
	s.recall.index(s, remembered)
	for _, l := range s.lanes {
		l.output.reset()
		l.sights.reset()
	}
	s.inLanes(s.islands.awake, (*solveJob)(s))
	s.finishCarried()
	s.watch.prepare(s)
	s.inLanes(len(s.watch.watchers)+endTasks*taskWork, (*endJob)(s))
	s.results.remember(s, w)
	s.watch.gather(s)
	s.watch.compare(w)
	s.send(w)
	return nil
}

// An endJob does what is left once every move is known: endTasks that each take a whole
// list, and then the watchers' tasks.
type endJob stepper

const endTasks = 2

// Do implements pool.Job.
func (j *endJob) Do(worker, task int) {
	switch s := (*stepper)(j); task {
	case 0:
		s.results.gather(s)
	case 1:
		s.writeBack()
	default:
		rest := s.watch.watchers[(task-endTasks)*taskWork:]
		for _, own := range rest[:min(len(rest), taskWork)] {
			s.lanes[worker].sights.lookAbout(s, own)
		}
	}
}

// A task is about taskWork bodies or zones, and a lane is not worth waking for fewer
// than laneWork.
const taskWork, laneWork = 32, 128

// inLanes shares some work out, as tasks of taskWork. Each worker has its own lane.
func (s *stepper) inLanes(work int, job pool.Job) {
	workers := max(min(work/laneWork, s.workers), 1)
	for len(s.lanes) < workers {
		s.lanes = append(s.lanes, &lane{step: s})
	}
	if failure := s.group.Run(workers, (work+taskWork-1)/taskWork, job); failure != nil {
		panic(failure)
	}
}

func (s *stepper) indexPlatforms() {
	s.platforms.Clear(s.solids)
	for id := int32(1); int(id) < len(s.solids); id++ {
		if solid := &s.solids[id]; !solid.Zone && !s.yields(solid) {
			s.platforms.Add(id, s.path(solid))
		}
	}
	s.platforms.Build()
}

// yields reports whether contacts move a solid.
func (s *stepper) yields(solid *solids.Solid) bool {
	return !solid.Zone && solid.Kind != collide.Plane && s.motions[solid.Body].dynamic
}

// path returns the room that a solid passes through, by its body's move so far.
func (s *stepper) path(solid *solids.Solid) collide.Bounds {
	bounds, moves := solid.Bounds(), collide.Span(vec.V{}, s.motions[solid.Body].move, 0)
	return bounds.Plus(&moves)
}

// finishCarried makes up the difference between how far each carrier was expected to
// move, and how far it did.
func (s *stepper) finishCarried() {
	for _, id := range s.carried {
		m := &s.motions[id]
		actual := s.motions[s.bodies[id].carrier].shift()
		if extra := actual.Sub(m.carry); extra != (vec.V{}) {
			m.move = s.lanes[0].nudge(id, extra)
			s.islands.follow(s, id)
		}
		m.carry = actual
	}
}

func (s *stepper) writeBack() {
	for id := 1; id < len(s.bodies); id++ {
		b, m := &s.bodies[id], &s.motions[id]
		if b.local == nil {
			continue
		}
		m.velocity.Store(&b.rigid.Velocity)
		if !m.velocity.Usable() {
			vec.V{}.Store(&b.rigid.Velocity)
		}
		offset := m.shift().Sub(m.carry)
		if !m.dynamic {
			offset = m.flown
		}
		if b.parent != 0 {
			local, ok := s.frames.list[b.parent].matrix.InverseVector(offset.Vec3())
			if offset = vec.Of(local); !ok {
				continue
			}
		}
		if to := vec.Of(b.local.Position).Add(offset); to.Usable() {
			to.Store(&b.local.Position)
		}
	}
}
