package ai

import (
	"errors"
	"sync/atomic"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/locate"
	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// Register names Steering and Route in w, with all that physics.Register
// does, and sets their defaults. It can be repeated.
func Register(w *registry.World) error {
	return errors.Join(
		physics.Register(w),
		stock.Register(w, "Steering", Steering{Speed: 1}),
		stock.Register(w, "Route", Route{}),
	)
}

// Install registers the components and adds "ai.steer" to the AI phase at
// priority 100, so a game's system of default priority chooses goals first.
func Install(s *system.Scheduler) error {
	if err := Register(s.World()); err != nil {
		return err
	}
	r := &steerer{scheduler: s}
	r.steerChunk = r.steer
	return s.Add(system.Spec{Name: "ai.steer", Phase: system.AI, Priority: 100, Run: r.run})
}

// A steerer holds what one run of the system reads.
type steerer struct {
	inactive life.InactiveSet
	disabled *registry.Component[registry.Disabled]
	finder   locate.Finder
	dt       float32
	// horizon is the longest that a body may move by a velocity before it is steered again.
	horizon float32

	turnOf  group
	skipped atomic.Bool // The workers have left some agents for later.

	scheduler  *system.Scheduler
	steerChunk func(agents, *registry.Commands) // This is steer, bound once.
}

// A group is the agents that a loop steers. Workers take only those that the finder can
// place, with their targets, by reading alone.
type group uint8

const (
	everyone group = iota
	shallow
	deep
)

type agents = view.Chunk3[Steering, physics.RigidBody, Route]

// agentsPerWorker is the least number of agents that is worth waking a worker for.
const agentsPerWorker = 500

func (r *steerer) run(f *system.Frame) error {
	w := f.World
	all := view.Of3[Steering, physics.RigidBody, Route](w, view.Optional[Route]())
	n := all.Count()
	if !(f.Dt > 0) || n == 0 {
		return nil
	}
	r.inactive.Collect(w)
	r.finder.Reset(w)
	r.disabled = registry.Type[registry.Disabled](w)
	r.dt, r.horizon = f.Dt, f.Dt
	if step := r.scheduler.Delta(system.Physics); step > 0 && step != f.Delta {
		r.horizon = float32(((f.Delta + step - 1) / step * step).Seconds())
	}
	r.turnOf = everyone
	if workers := min(f.Workers, n/agentsPerWorker); workers > 1 {
		r.turnOf = shallow
		if all.Parallel(workers, nil, r.steerChunk); !r.skipped.Swap(false) {
			return nil
		}
		r.turnOf = deep
	}
	for chunk := range all.Chunks() {
		r.steer(chunk, nil)
	}
	return nil
}

func (r *steerer) steer(chunk agents, _ *registry.Commands) {
	steerings, bodies, routes := chunk.Get()
	for i := range steerings {
		s, body := agent{&steerings[i], bodies[i].Lock}, &bodies[i]
		if s.Behavior == Idle {
			continue
		}
		e := chunk.Entity(i)
		var route *Route
		if routes != nil {
			route = &routes[i]
		}
		if r.turnOf != everyone && r.groupOf(e, s.Target, route) != r.turnOf {
			r.skipped.Store(r.turnOf == shallow)
			continue
		}
		if at, ok := r.position(e); ok {
			r.turn(s, vec.Of(body.Velocity), r.wish(s, route, at)).Store(&body.Velocity)
		}
	}
}

func (r *steerer) groupOf(e, target registry.Entity, route *Route) group {
	if r.finder.Shallow(e) && r.finder.Shallow(target) && (route == nil || r.finder.Shallow(route.RelativeTo)) {
		return shallow
	}
	return deep
}

// position returns where e is, if it takes part in the frame.
func (r *steerer) position(e registry.Entity) (vec.V, bool) {
	var m affine.Matrix
	ok := r.finder.Matrix(e, &m)
	at := vec.V{X: m[0][3], Y: m[1][3], Z: m[2][3]}
	return at, ok && at.Usable() && !r.inactive.Has(e)
}

// wish returns the velocity that s would like to have.
func (r *steerer) wish(s agent, route *Route, at vec.V) vec.V {
	if s.Behavior == Patrol {
		return r.patrol(s, route, at)
	}
	goal := vec.Of(s.Point)
	ok := goal.Usable()
	if !s.Target.IsZero() {
		goal, ok = r.position(s.Target)
		ok = ok && !r.disabled.Has(s.Target)
	}
	if !ok {
		return vec.V{}
	}
	dir, dist := s.flatten(goal.Sub(at)).Unit()
	speed, radius := vec.Size(s.Speed), vec.Size(s.Radius)
	switch {
	case s.Behavior == Seek:
		return dir.Scale(speed)
	case s.Behavior == Arrive:
		return dir.Scale(r.approach(s, dist-radius))
	case s.Behavior != Flee, radius > 0 && dist >= radius:
		return vec.V{}
	case dist == 0: // on top of the threat, any way is away
		if s.lock == physics.YZ {
			return vec.V{Z: speed}
		}
		return vec.V{X: speed}
	}
	return dir.Scale(-speed)
}

// approach returns the highest speed from which s can stop within dist.
func (r *steerer) approach(s agent, dist float32) float32 {
	if dist <= 0 {
		return 0
	}
	speed := min(vec.Size(s.Speed), dist/r.horizon)
	if a := vec.Size(s.Acceleration); a > 0 {
		// Braking in steps from v covers v²/2a + v·dt/2. Solve that for v, in
		// the form that does not cancel when dist is small.
		half := r.horizon - r.dt/2 // Where frames and steps are out of time, braking lags too.
		speed = min(speed, 2*dist/(half+vec.Sqrt(half*half+2*dist/a)))
	}
	return speed
}

// patrol moves on past the waypoints that are reached, at most once round.
func (r *steerer) patrol(s agent, route *Route, at vec.V) vec.V {
	frame := affine.Identity
	if route == nil || !route.RelativeTo.IsZero() && !r.finder.Matrix(route.RelativeTo, &frame) {
		return vec.V{}
	}
	n, speed := int32(len(route.Waypoints)), vec.Size(s.Speed)
	for range n {
		if route.Next < 0 || route.Next >= n && !route.Once {
			route.Next = 0
		}
		if route.Next >= n {
			break
		}
		if goal := vec.Of(frame.Point(route.Waypoints[route.Next])); goal.Usable() {
			dir, dist := s.flatten(goal.Sub(at)).Unit()
			if dist > max(vec.Size(s.Radius), speed*r.horizon/2) {
				if route.Once && route.Next == n-1 {
					speed = r.approach(s, dist)
				}
				return dir.Scale(speed)
			}
		}
		route.Next++
	}
	return vec.V{}
}

// turn brings the velocity v as near to wish as s's Acceleration allows.
func (r *steerer) turn(s agent, v, wish vec.V) vec.V {
	if !v.Usable() {
		v = vec.V{}
	}
	if s.Planar {
		wish.Y = v.Y
	}
	dir, change := wish.Sub(v).Unit()
	if most := vec.Size(s.Acceleration) * r.dt; most > 0 && change > most {
		return v.Add(dir.Scale(most))
	}
	return wish
}

// An agent is a Steering, with the plane that its body is locked in.
type agent struct {
	*Steering
	lock physics.Lock
}

// flatten leaves the part of v that the agent can steer along.
func (s agent) flatten(v vec.V) vec.V {
	if s.Planar || s.lock == physics.XZ {
		v.Y = 0
	}
	switch s.lock {
	case physics.XY:
		v.Z = 0
	case physics.YZ:
		v.X = 0
	}
	return v
}
