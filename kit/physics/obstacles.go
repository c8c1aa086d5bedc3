package physics

import (
	"slices"

	"github.com/muster/muster/kit/internal/inplace"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/kit/physics/internal/solids"
)

// A candidate is an obstacle that one of an actor's solids may meet.
type candidate struct {
	own, other *solids.Solid
	// from is the actor's base, less the part of the obstacle's move that is over.
	// The gap is measured there.
	from vec.V
	gap  collide.Gap
	slop float32
	// porous means that it holds the actor only if they do not overlap. So it is for
	// one-way solids, and for those of the actor's carriers.
	porous  bool
	passing bool // It is porous, and the actor is on its way through.
}

func (c *candidate) deep() bool { return c.gap.Width < -c.slop }

// leeway returns how far an actor can be inside a porous obstacle and still be held.
// What has only sunk a little into a one-way solid, as by growing, stays on it.
func (c *candidate) leeway(a *actor) float32 {
	if up := c.other.Up; up != (vec.V{}) && a.launch.Dot(up) <= 0 && c.other.Stops(c.gap.Normal) {
		return max(1.5*c.slop, a.size/8)
	}
	return 1.5 * c.slop
}

// sweep returns the test of a shape against the obstacle.
func (c *candidate) sweep(own *collide.Shape, a *actor) collide.Sweep {
	return collide.Sweep{A: &c.other.Shape, B: own, Free: a.free, Slop: c.slop}
}

func (l *lane) near(a *actor) []candidate { return l.candidates[a.candidates.from:a.candidates.to] }

// lookAround lists the obstacles within an actor's reach, in order of place. If that is
// its first reach, the walls are known.
func (l *lane) lookAround(a *actor, first bool) {
	s := l.step
	a.candidates.from = int32(len(l.candidates))
	for id := s.bodies[a.id].solid; id != 0; id = s.solids[id].Next {
		own := &s.solids[id]
		if !s.yields(own) {
			continue
		}
		room := own.Bounds()
		room = room.Plus(&a.reach)
		walls := unmatched
		if first {
			walls = s.islands.walls.of[id]
		}
		consider := func(other *solids.Solid) {
			porous := other.Up != vec.V{}
			if other.Body != 0 {
				if l.restless = true; s.carries(a.id, other.Body) {
					return
				}
				a.platforms, porous = true, porous || s.carries(other.Body, a.id)
			}
			c := inplace.Append(&l.candidates)
			c.own, c.other, c.slop, c.porous = own, other, slopBetween(a.size, own.Center, other.Center), porous
		}
		s.eachCollider(own, &room, walls, consider)
		if len(s.grids) > 0 {
			s.eachTile(own, &room, &l.arena, consider)
		}
	}
	if a.candidates.to = int32(len(l.candidates)); a.candidates.to-a.candidates.from > 1 {
		slices.SortFunc(l.near(a), func(c, d candidate) int {
			if c.own != d.own {
				return solids.Compare(c.own, d.own)
			}
			return solids.Compare(c.other, d.other)
		})
	}
	l.measure(a)
}

// cover makes sure that an actor's candidates are good for a move.
func (l *lane) cover(a *actor, move vec.V) {
	if !a.reach.Holds(move) {
		wider := collide.Span(move, move, a.size/2)
		a.reach.Include(&wider)
		l.restless, a.strayed = true, true
		l.lookAround(a, false)
	}
}

// measure finds the gaps at an actor's base.
func (l *lane) measure(a *actor) {
	near, through := l.near(a), false
	for i := range near {
		c := &near[i]
		if c.from = a.base; a.walked {
			c.from = a.base.Sub(l.step.motions[c.other.Body].move)
		}
		own := c.own.Moved(c.from)
		c.gap = collide.Separate(&c.other.Shape, own, a.free)
		c.passing = c.porous && c.gap.Width < -c.leeway(a)
		if c.porous && !c.passing && a.walked && c.other.Body != 0 { // It may have begun the step inside.
			c.passing = collide.Separate(&c.other.Shape, &c.own.Shape, a.free).Width < -c.leeway(a)
		}
		through = through || c.passing
	}
	if through {
		joinOneWays(near)
	}
}

// joinOneWays lets an actor that is inside a one-way solid pass its neighbours too, or
// a round one would catch on their corners.
func joinOneWays(near []candidate) {
	top := func(s *solids.Solid, up vec.V) float32 { return s.Center.Dot(up) + s.Reach(up) }
	for i := range near {
		inside := &near[i]
		if up := inside.other.Up; inside.deep() && inside.passing && up != (vec.V{}) {
			for j := range near {
				if c := &near[j]; c.other.Up == up && vec.Abs(top(c.other, up)-top(inside.other, up)) <= c.slop {
					c.passing = true
				}
			}
		}
	}
}

// touch gives an actor a contact with each obstacle that it touches at its base.
func (l *lane) touch(i int32) {
	a := &l.actors[i]
	for k := range l.near(a) {
		c := &l.near(a)[k]
		if c.gap.Width > c.slop || c.passing || !c.other.Stops(c.gap.Normal) {
			continue
		}
		own := c.own.Moved(c.from)
		if sweep := c.sweep(own, a); c.deep() || sweep.Blocks(c.gap) {
			known := len(l.contacts)
			made := l.hold(i, c, c.gap, false)
			made.silent = made.silent || a.lodged && len(l.contacts) > known // Dislodging has told of what it was in.
			l.dropBuried(a, made)
		}
	}
}

// dropBuried idles those of an actor's contacts whose obstacles are wholly behind the
// plane of another, as at a seam. A ball or a turned box would meet a corner there.
func (l *lane) dropBuried(a *actor, c *contact) {
	for k := a.first; k != 0 && !c.idle; k = l.contacts[k-1].next {
		near, far := &l.contacts[k-1], c
		if near == c || near.idle || near.own != c.own || near.surface != c.surface {
			continue
		}
		if far.After(a.base) < near.After(a.base) {
			near, far = far, near
		}
		if !near.hides(far) {
			if near, far = far, near; !near.hides(far) {
				continue
			}
		}
		far.idle, far.Gap = true, collide.Gap{Normal: near.Normal, Width: far.After(a.base) - near.Normal.Dot(a.base)}
		far.silent = far.silent || far.other.Entity == near.other.Entity
	}
}

// hides reports whether the obstacle of far is behind c's plane.
func (c *contact) hides(far *contact) bool {
	return -collide.Clearance(&far.other.Shape, &far.own.Shape, c.Normal) >= c.Width-far.slop/2
}

// held returns an actor's contact with a candidate, or nil.
func (l *lane) held(a *actor, c *candidate) *contact {
	for k := a.first; k != 0; k = l.contacts[k-1].next {
		if known := &l.contacts[k-1]; known.own == c.own && (known.other == c.other || c.other.Tile && known.other.Same(c.other)) {
			return known
		}
	}
	return nil
}

// hold keeps an actor on one side of a plane of a candidate.
func (l *lane) hold(i int32, c *candidate, gap collide.Gap, late bool) *contact {
	a := &l.actors[i]
	made := l.held(a, c)
	if made == nil {
		made = inplace.Append(&l.contacts)
		made.b, made.own, made.other, made.slop, made.next, made.late, made.deep = i, c.own, c.other, c.slop, a.first, late, c.deep()
		a.first, made.surface = int32(len(l.contacts)), l.step.motions[c.other.Body].move
	}
	made.Gap, made.idle = collide.Gap{Normal: gap.Normal, Width: gap.Width - gap.Normal.Dot(c.from)}, false
	return made
}

// project returns the move nearest to wish that an actor's contacts with obstacles allow.
func (l *lane) project(a *actor, wish vec.V, sceneryOnly bool) vec.V {
	for pass, done := 0, false; pass < 12 && !done; pass++ {
		done = true
		for k := a.first; k != 0; k = l.contacts[k-1].next {
			c := &l.contacts[k-1]
			if pass == 0 {
				c.pushed = 0
			}
			if c.idle || sceneryOnly && c.other.Body != 0 {
				continue
			}
			if push := max(-c.After(wish.Sub(c.surface)), -c.pushed); push != 0 {
				c.pushed, wish = c.pushed+push, wish.Add(c.Normal.Scale(push))
				done = done && vec.Abs(push) <= c.slop/64
			}
		}
	}
	return wish
}

// firstHit returns the first obstacle on an actor's way from its base to a move. It
// leaves out those for which skip is true.
func (l *lane) firstHit(a *actor, move vec.V, skip func(*candidate) bool) (first *candidate, impact collide.Impact) {
	near := l.near(a)
	for k := range near {
		c := &near[k]
		way := move.Sub(l.step.motions[c.other.Body].move).Sub(c.from)
		if c.passing || c.gap.After(way) >= -c.slop {
			continue
		}
		own := c.own.Moved(c.from)
		sweep := c.sweep(own, a)
		if hit, ok := sweep.Run(c.gap, way); ok && (first == nil || hit.Time < impact.Time) && c.other.Stops(hit.Normal) && !skip(c) {
			first, impact = c, hit
		}
	}
	return first, impact
}

// slide returns the move nearest to wish that is free of obstacles all the way from an
// actor's base, and holds the actor at those that it meets. It takes them in the order
// met, so a face that is buried in an earlier one is only grazed. Between a platform
// and the scenery, the scenery wins.
func (l *lane) slide(i int32, wish vec.V, late bool) vec.V {
	move := l.slideAmong(i, wish, late, false)
	if l.actors[i].platforms {
		move = l.slideAmong(i, l.ease(&l.actors[i], move), late, true)
	}
	return move
}

// ease shortens a move that a platform has caused, if it is far longer than the
// platform's own. A narrow wedge would otherwise shoot a round body out.
func (l *lane) ease(a *actor, move vec.V) vec.V {
	var pushed float32
	for k := a.first; k != 0; k = l.contacts[k-1].next {
		if c := &l.contacts[k-1]; !c.idle && c.other.Body != 0 && c.After(move.Sub(c.surface)) <= c.slop {
			pushed = max(pushed, c.surface.Len(), -c.After(a.base))
		}
	}
	way, length := move.Sub(a.base).Unit()
	if most := a.wish().Len() + 3*pushed + a.size/2; pushed > 0 && length > most && len(l.actors) == 2 {
		return a.base.Add(way.Scale(most))
	}
	return move
}

func (l *lane) slideAmong(i int32, wish vec.V, late, sceneryOnly bool) vec.V {
	a := &l.actors[i]
	holds := func(c *candidate) bool { known := l.held(a, c); return known != nil && !known.idle }
	for tries := 0; ; tries++ {
		move := l.project(a, wish, sceneryOnly)
		if !move.Usable() {
			return a.base
		}
		l.cover(a, move)
		c, impact := l.firstHit(a, move, func(c *candidate) bool { return c.other.Body != 0 && (sceneryOnly || holds(c)) })
		if c == nil {
			return move
		}
		stuck := holds(c) || tries == 8
		if !holds(c) {
			l.hold(i, c, impact.Gap, late)
		}
		if way := move.Sub(a.base); stuck { // Its contacts contradict each other, so it stops short.
			return a.base.Add(way.Scale(min(impact.Time, vec.Size(impact.Width/-impact.Normal.Dot(way)))))
		}
	}
}

// prune lets go of those of an actor's contacts, from the one at first on, that later
// ones have made needless. That happens where it met a face and a buried one at once.
func (l *lane) prune(i int32, first int) {
	a := &l.actors[i]
	for k := first; k < len(l.contacts)-1; k++ {
		c := &l.contacts[k]
		c.idle = true
		move := l.project(a, a.base.Add(a.wish()), false)
		if hit, _ := l.firstHit(a, move, func(*candidate) bool { return false }); hit != nil || !a.reach.Holds(move) {
			c.idle = false
		} else {
			a.move, c.silent = move, true
		}
	}
}
