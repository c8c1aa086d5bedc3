package ai

import (
	"errors"

	"github.com/muster/muster/kit/internal/stock"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/transform"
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
	return s.Add(system.Spec{Name: "ai.steer", Phase: system.AI, Priority: 100, Run: new(steerer).run})
}

// A steerer holds what one run of the system reads.
type steerer struct {
	inactive life.InactiveSet
	disabled *registry.Component[registry.Disabled]
	poses    transform.Poses
	dt       float32
}

func (r *steerer) run(f *system.Frame) error {
	w := f.World
	agents := view.Of3[Steering, physics.RigidBody, Route](w, view.Optional[Route]())
	if !(f.Dt > 0) || agents.Count() == 0 {
		return nil
	}
	r.inactive.Collect(w)
	r.poses, r.dt, r.disabled = transform.Propagated(w), f.Dt, registry.Type[registry.Disabled](w)
	for e, row := range agents.All() {
		s, body, route := row.Get()
		if s.Behavior == Idle {
			continue
		}
		if at, ok := r.position(e); ok {
			body.Velocity = r.turn(s, vec.Of(body.Velocity), r.wish(s, route, at)).Vec3()
		}
	}
	return nil
}

// position returns where e is, if it takes part in the frame.
func (r *steerer) position(e registry.Entity) (vec.V, bool) {
	p, ok := r.poses.Position(e)
	at := vec.Of(p)
	return at, ok && at.Usable() && !r.inactive.Has(e)
}

// wish returns the velocity that s would like to have.
func (r *steerer) wish(s *Steering, route *Route, at vec.V) vec.V {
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
		return vec.V{X: speed}
	}
	return dir.Scale(-speed)
}

// approach returns the highest speed from which s can stop within dist.
func (r *steerer) approach(s *Steering, dist float32) float32 {
	if dist <= 0 {
		return 0
	}
	speed := min(vec.Size(s.Speed), dist/r.dt)
	if a := vec.Size(s.Acceleration); a > 0 {
		// Braking in steps from v covers v²/2a + v·dt/2. Solve that for v, in
		// the form that does not cancel when dist is small.
		half := r.dt / 2
		speed = min(speed, 2*dist/(half+vec.Sqrt(half*half+2*dist/a)))
	}
	return speed
}

// patrol moves on past the waypoints that are reached, at most once round.
func (r *steerer) patrol(s *Steering, route *Route, at vec.V) vec.V {
	if route == nil {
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
		if goal := vec.Of(route.Waypoints[route.Next]); goal.Usable() {
			dir, dist := s.flatten(goal.Sub(at)).Unit()
			if dist > max(vec.Size(s.Radius), speed*r.dt/2) {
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
func (r *steerer) turn(s *Steering, v, wish vec.V) vec.V {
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

func (s *Steering) flatten(v vec.V) vec.V {
	if s.Planar {
		v.Y = 0
	}
	return v
}
