package physics

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/solve"
	"github.com/muster/muster/registry"
)

// A footing is how a Character reads the surfaces that it meets.
type footing struct {
	up       vec.V
	flattest float32
	// perched means that it stands where no ground is flat enough: on the edge of a
	// step that it climbs, or between two steep slopes.
	perched bool
	landed  bool // It ended its walk on an obstacle.
	rising  bool // It is moving up, and so does not stand.
}

func (f *footing) isGround(normal vec.V) bool {
	rise := normal.Dot(f.up)
	return rise >= f.flattest || f.perched && rise > 0.01
}

func (f *footing) isCeiling(normal vec.V) bool { return normal.Dot(f.up) < -0.7 }

// resolve returns the direction in which a surface stops the Character. Ground does
// not deflect it sideways, nor a wall upwards.
func (f *footing) resolve(normal vec.V) vec.V {
	switch {
	case f.isGround(normal):
		return f.up
	case f.isCeiling(normal):
		return f.up.Negated()
	}
	across, _ := normal.Sub(f.up.Scale(normal.Dot(f.up))).Unit()
	return across
}

// A walker moves one Character among the obstacles, by moving its base.
type walker struct {
	*lane
	*actor
	stepHeight float32
}

// walk moves a Character with its platform, then across, and then up or down. Other
// Dynamic bodies are left to the solver.
func (l *lane) walk(i int32, c *Character) {
	a := &l.actors[i]
	up, _ := l.step.up.Mul(a.free).Unit()
	rise := a.flown.Dot(up)
	a.footing = footing{up: up, flattest: c.flattest(), rising: a.launch.Dot(up) > 0 && rise > 0}
	if carried := a.carry.Add(a.ride).Add(a.moved); a.platforms || carried != (vec.V{}) {
		known, first := len(l.contacts), a.first
		l.touch(i)
		a.base = l.slide(i, a.base.Add(carried), false)
		l.contacts, a.first = l.contacts[:known], first
	}
	a.walked = true
	w := walker{l, a, vec.Size(c.StepHeight)}
	w.goTo(a.base)
	standing := c.Grounded && a.launch.Dot(up) <= 0
	if c.DropThrough && w.drop() {
		standing = false
	}
	across := a.flown.Sub(up.Scale(rise))
	w.goAcross(across, standing)
	a.footing.landed = a.footing.perched || w.goUpOrDown(up.Scale(rise)) || standing && w.land(across)
	a.move = a.base
	l.touch(i)
}

// reland keeps a Character on the ground that it stood on, after others have pushed it.
func (l *lane) reland(i int32) {
	a := &l.actors[i]
	pushed := a.move.Sub(a.base)
	if !a.footing.landed || pushed.Dot(a.footing.up) > a.size/500 || pushed.Len() < a.size/500 {
		return
	}
	w := walker{lane: l, actor: a}
	w.goTo(a.move)
	w.land(pushed)
	a.move = a.base
	l.touch(i)
}

// support makes a row hold a Character straight up, if it stands on the other side.
// Otherwise it would slide down a slope under a load, or down a Dynamic one.
func (l *lane) support(r *solve.Row) {
	f, out := &l.actors[r.B].footing, float32(1)
	if r.Normal.Dot(l.step.up) < 0 {
		f, out = &l.actors[r.A].footing, -1
	}
	if rise := out * r.Normal.Dot(f.up); f.up != (vec.V{}) && rise >= f.flattest {
		apart, up := l.values[r.B].Value.Sub(l.values[r.A].Value).Sub(r.Surface), f.up.Scale(out)
		r.Least, r.Normal = apart.Dot(up)+(r.Least-apart.Dot(r.Normal))/rise, up
	}
}

// stand makes a row of velocities hold a Character straight up on a Dynamic body. As on
// a platform, it takes no speed from one that rises.
func (l *lane) stand(r *solve.Row) {
	lower, upper, out := r.A, r.B, float32(1)
	if r.Normal.Dot(l.step.up) < 0 {
		lower, upper, out = upper, lower, -1
	}
	f := &l.actors[upper].footing
	if f.up == (vec.V{}) || out*r.Normal.Dot(f.up) < f.flattest {
		return
	}
	if r.Normal = f.up.Scale(out); l.actors[lower].launch.Dot(f.up) > 0 {
		r.A, r.B, r.Normal, r.Load = 0, upper, f.up, solve.Load{}
	}
}

func (w *walker) goTo(base vec.V) {
	w.base = base
	w.cover(w.actor, base)
	w.measure(w.actor)
}

// advance moves the Character by way, or up to the first surface. It returns that
// surface's normal, and what is left of way.
func (w *walker) advance(way vec.V) (normal, rest vec.V, stopped bool) {
	dir, length := way.Unit()
	if length == 0 {
		return normal, rest, false
	}
	// Looking further finds a surface that the move would only sink into a little.
	beyond := w.base.Add(dir.Scale(length + 3*slopBetween(w.size, w.step.bodies[w.id].at, w.step.bodies[w.id].at)))
	w.cover(w.actor, beyond)
	c, impact := w.firstHit(w.actor, beyond, func(*candidate) bool { return false })
	if c != nil {
		if free := impact.Width / -impact.Normal.Dot(dir); free <= length {
			// A Character that has sunk in a little comes back out the way that it is going.
			back := vec.V{}
			if !c.deep() && impact.Normal.Dot(dir) < -0.5 {
				back = dir.Scale(min(free, 0))
			}
			free = max(free, 0)
			w.goTo(w.base.Add(dir.Scale(free)).Add(back))
			return impact.Normal, dir.Scale(length - free), true
		}
	}
	w.goTo(w.base.Add(way))
	return normal, rest, false
}

// goAcross moves at right angles to up, over slopes and steps and along walls.
func (w *walker) goAcross(wish vec.V, standing bool) {
	f := &w.footing
	for way, tries := wish, 0; tries < 8 && way.Dot(wish) > 0; tries++ {
		normal, rest, stopped := w.advance(way)
		level := rest.Sub(f.up.Scale(rest.Dot(f.up)))
		switch {
		case !stopped:
			return
		case normal.Dot(f.up) >= f.flattest:
			way = level.Sub(f.up.Scale(level.Dot(normal) / normal.Dot(f.up)))
		case standing && w.climb(level):
			return
		case normal.Dot(f.up) < -0.01 && !standing && !f.isCeiling(normal):
			way = rest.Sub(normal.Scale(rest.Dot(normal)))
		default:
			wall, _ := normal.Sub(f.up.Scale(normal.Dot(f.up))).Unit()
			if way = level.Sub(wall.Scale(min(level.Dot(wall), 0))); wall == (vec.V{}) || way.Len() < 1e-4*level.Len() {
				return
			}
		}
	}
}

// climb tries to go up a step that is in the way, and reports whether it did.
func (w *walker) climb(way vec.V) bool {
	dir, length := way.Unit()
	if w.stepHeight == 0 || length == 0 {
		return false
	}
	f, start, height := &w.footing, w.base, w.stepHeight+w.size/100
	w.advance(f.up.Scale(height))
	top := w.base
	// A round Character would land on the edge, so it tries the ground further on.
	w.advance(dir.Scale(max(length, w.size)))
	ahead := w.base.Sub(top).Dot(dir)
	normal, _, landed := w.advance(f.up.Scale(-height))
	rise := w.base.Sub(start).Dot(f.up)
	if !landed || ahead < w.size/50 || normal.Dot(f.up) < f.flattest || rise < w.size/500 || rise+w.roundness()*(1-normal.Dot(f.up)) > height {
		w.goTo(start)
		return false
	}
	w.goTo(top.Add(dir.Scale(min(length, ahead))))
	w.advance(f.up.Scale(-height))
	f.perched = true
	return true
}

// roundness returns the largest radius among the Character's solids.
func (w *walker) roundness() (radius float32) {
	for _, c := range w.near(w.actor) {
		radius = max(radius, c.own.Radius)
	}
	return radius
}

// goUpOrDown jumps or falls, sliding along what is too steep. It reports whether it landed.
func (w *walker) goUpOrDown(wish vec.V) bool {
	f := &w.footing
	var last vec.V
	for way, tries := wish, 0; tries < 4; tries++ {
		normal, rest, stopped := w.advance(way)
		if !stopped || f.isCeiling(normal) {
			return false
		}
		if f.isGround(normal) {
			return true
		}
		way = rest.Sub(normal.Scale(rest.Dot(normal)))
		if tries > 0 && (way.Dot(last) < -1e-3*rest.Len() || way.Dot(wish) < 1e-3*rest.Len()*wish.Len()) { // It is between two surfaces, and can only follow their crease.
			crease, _ := normal.Cross(last).Unit()
			if way = crease.Scale(rest.Dot(crease)); vec.Abs(crease.Dot(f.up)) < 0.3 {
				f.perched = wish.Dot(f.up) < 0
				return f.perched
			}
		}
		last = normal
	}
	return false
}

// land puts the Character on the ground, if that is no further below than a slope or
// a step can have fallen in a move across. It reports whether it did.
func (w *walker) land(across vec.V) bool {
	f, start := &w.footing, w.base
	depth := max(w.stepHeight, across.Len()*vec.Sqrt(1-f.flattest*f.flattest)/f.flattest) + w.size/100
	normal, _, landed := w.advance(f.up.Scale(-depth))
	if !landed || !f.isGround(normal) {
		w.goTo(start)
		return false
	}
	return true
}

// drop sinks the Character into the one-way solids that it stands on, after which it
// passes them. It reports whether there were any.
func (w *walker) drop() bool {
	var depth float32
	for _, c := range w.near(w.actor) {
		if c.passing || c.gap.Width > c.slop || !w.footing.isGround(c.gap.Normal) {
			continue
		}
		own := c.own.Moved(c.from)
		if sweep := c.sweep(own, w.actor); !sweep.Blocks(c.gap) {
			continue
		}
		if c.other.Up == (vec.V{}) {
			return false
		}
		depth = max(depth, (4*c.slop+w.size/6)/c.gap.Normal.Dot(w.footing.up))
	}
	if depth > 0 { // It keeps up with a platform that is going down.
		w.velocity = w.velocity.Add(w.footing.up.Scale(min(w.ride.Dot(w.footing.up), 0) / w.step.dt))
	}
	w.goTo(w.base.Sub(w.footing.up.Scale(depth)))
	return depth > 0
}

// tellCharacters sets the fields that say what each Character touches.
func (l *lane) tellCharacters() {
	for k := range l.contacts {
		if c := &l.contacts[k]; c.touching {
			l.tell(&l.actors[c.b], c.Normal, c.other.Entity)
			l.tell(&l.actors[c.a], c.Normal.Negated(), c.own.Entity)
		}
	}
}

func (l *lane) tell(a *actor, normal vec.V, other registry.Entity) {
	if !a.walked {
		return
	}
	switch c, f := l.step.bodies[a.id].character, &a.footing; {
	case f.isGround(normal):
		if !f.rising && (!c.Grounded || normal.Dot(f.up) > vec.Of(c.GroundNormal).Dot(f.up)) {
			c.Grounded, c.Ground, c.GroundNormal = true, other, normal.Vec3()
		}
	case !f.isCeiling(normal):
		c.WallNormal = normal.Vec3()
	}
}

// forget clears what the last step told c, and its wish to drop.
func (c *Character) forget() {
	c.DropThrough, c.Grounded, c.Ground, c.GroundNormal, c.WallNormal = false, false, registry.Entity{}, mgl32.Vec3{}, mgl32.Vec3{}
}
