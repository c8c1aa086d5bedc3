package physics

import (
	"cmp"
	"slices"
	"sort"

	"github.com/muster/muster/kit/internal/inplace"
	"github.com/muster/muster/kit/internal/vec"
	"github.com/muster/muster/kit/physics/internal/collide"
	"github.com/muster/muster/kit/physics/internal/solids"
	"github.com/muster/muster/kit/physics/internal/solve"
)

// rounds is the most times that an island's moves are solved. Each may push a body
// into something that it was not known to touch.
const rounds = 3

// A lane is one worker's share of a step, with its scratch memory.
type lane struct {
	step *stepper
	output
	sights  sights
	fetched []int32
	sink    float32 // It keeps the reads of prefetch from being optimised away.

	// These are about the island being solved.
	actors     []actor // The first stands for all that contacts do not move.
	candidates []candidate
	contacts   []contact
	apart      []neighbours // These pairs have no contact yet.
	arena      solids.Arena
	solver     solve.Solver
	values     []solve.Body
	rows       []solve.Row
	solved     []int32 // These are the contacts of the rows.
	tolerance  float32
	characters bool // It has one at least.
	restless   bool // It depends on something that sleep does not check.
}

// An actor is a body while its island is solved.
type actor struct {
	*motion
	id int32
	// base is a move that is known to be free. Sweeps start from it.
	base vec.V
	// reach holds the moves for which candidates has every obstacle.
	reach      collide.Bounds
	candidates span
	first      int32 // This is 1 more than the place of its latest contact with an obstacle.
	seat       int32 // This is the platform that it rides.

	platforms bool // Some of the candidates move.
	strayed   bool // Its reach has been widened.
	lodged    bool // It began the step deep in the scenery.
	walked    bool // Its base is at the end of the step, where the platforms have moved.
	footing   footing
}

// A solveJob solves the islands that are awake.
type solveJob stepper

// Do implements pool.Job.
func (j *solveJob) Do(worker, task int) {
	s := (*stepper)(j)
	l, queue := s.lanes[worker], s.islands.queue
	from, to := task*taskWork, (task+1)*taskWork
	place := func(bodies int) int {
		return sort.Search(len(queue), func(i int) bool { return int(queue[i].after) >= bodies })
	}
	turns := queue[place(from):place(to)]
	l.prefetch(turns)
	for _, t := range turns {
		l.solve(&s.islands.list[t.island])
	}
}

// prefetch reads a word from each cache line of some islands' bodies, in loops short
// enough for the misses to overlap.
func (l *lane) prefetch(turns []turn) {
	s := l.step
	l.fetched = l.fetched[:0]
	for _, t := range turns {
		part := s.islands.list[t.island].bodies
		l.fetched, _ = appendSpan(l.fetched, s.islands.bodies, part)
	}
	for i, id := range l.fetched {
		b, m := &s.bodies[id], &s.motions[id]
		l.fetched[i] = b.solid
		l.sink += m.launch.X + m.velocity.X + m.size + b.at.X
		if len(s.recall.loads) > 0 && s.recall.first[id] != 0 {
			l.sink += s.recall.loads[s.recall.first[id]-1].Normal.X
		}
	}
	for _, id := range l.fetched {
		l.sink += s.solids[id].Center.X + s.solids[id].Friction
	}
}

func (l *lane) reset() {
	l.actors, l.candidates, l.contacts, l.apart = l.actors[:0], l.candidates[:0], l.contacts[:0], l.apart[:0]
	inplace.Append(&l.actors).motion = &l.step.motions[0]
	l.arena.Reset()
	l.tolerance, l.restless, l.characters = vec.Limit, false, false
}

func (l *lane) solve(is *island) {
	s := l.step
	l.reset()
	bodies := s.islands.bodies[is.bodies.from:is.bodies.to]
	if len(bodies) > 1 {
		slices.SortFunc(bodies, func(i, j int32) int {
			a, b := &s.bodies[i], &s.bodies[j]
			return cmp.Or(solids.ComparePoints(a.at, b.at), solids.CompareEntities(a.entity, b.entity))
		})
	}
	for _, id := range bodies {
		l.enrol(id)
	}
	for i := range int32(len(bodies)) {
		l.begin(i + 1)
	}
	l.meetNeighbours(s.islands.pairs[is.pairs.from:is.pairs.to])
	l.solveMoves()
	for i := int32(1); int(i) < len(l.actors) && l.characters; i++ {
		l.reland(i)
	}
	l.solveVelocities()
	calm, still := l.calm()
	is.lane, is.contacts, is.loads, is.riders = l, l.report(), l.record(still), l.seat()
	for i := 1; i < len(l.actors); i++ {
		if a := &l.actors[i]; calm {
			a.move, a.velocity = vec.V{}, vec.V{}
		} else if a.strayed || !a.reach.Holds(a.move) {
			s.islands.follow(s, a.id)
		}
	}
	if is.still = still && !l.restless && l.repeats(is); is.still {
		for _, id := range bodies {
			is.tiles += s.tilesAbout(id, &l.arena)
		}
	}
}

// enrol makes an actor of a body.
func (l *lane) enrol(id int32) int32 {
	m := &l.step.motions[id]
	a := inplace.Append(&l.actors)
	a.motion, a.id, a.reach = m, id, m.reach()
	l.tolerance, m.actor = min(l.tolerance, m.size*2e-5), int32(len(l.actors)-1)
	return m.actor
}

// begin moves an actor as far as the obstacles allow, as if it were alone.
func (l *lane) begin(i int32) {
	a, b := &l.actors[i], &l.step.bodies[l.actors[i].id]
	l.restless = l.restless || b.character != nil || b.carrier != 0
	l.lookAround(a, true)
	l.dislodge(i)
	if b.character != nil {
		l.characters = true
		l.walk(i, b.character)
		b.character.forget()
		return
	}
	l.touch(i)
	swept := len(l.contacts)
	a.move = l.slide(i, a.base.Add(a.wish()), false)
	l.prune(i, swept)
}

// nudge returns a carried body's move with something added, as far as the scenery allows.
func (l *lane) nudge(id int32, extra vec.V) vec.V {
	m := &l.step.motions[id]
	if !m.dynamic || m.size == 0 {
		return m.move.Add(extra)
	}
	l.reset()
	i := l.enrol(id)
	a := &l.actors[i]
	a.base, a.walked, a.reach = m.move, true, collide.Span(m.move, m.move.Add(extra), m.size/8)
	l.lookAround(a, false)
	l.touch(i)
	return l.slide(i, m.move.Add(extra), true)
}

// calm reports whether the island moves so little that it should not move at all, and
// whether it was also at rest before. A larger one is solved less exactly.
func (l *lane) calm() (calm, still bool) {
	s := l.step
	share := min(0.002*float32(len(l.actors)-1), 0.1)
	still, slow := true, true
	for i := 1; i < len(l.actors); i++ {
		a := &l.actors[i]
		var speed, distance float32
		if len(l.contacts) > 0 {
			speed = share*s.pull*vec.Abs(a.gravityFactor)*s.dt + l.tolerance/s.dt
			distance = speed*s.dt + s.bodies[a.id].at.Abs().Dot(vec.Splat(1.2e-7))
		}
		if a.move.Dot(a.move) > distance*distance || a.carry != (vec.V{}) || a.ride != (vec.V{}) {
			return false, false
		}
		slow = slow && max(a.launch.Dot(a.launch), a.velocity.Dot(a.velocity)) <= speed*speed
		still = still && a.launch == vec.V{}
	}
	// In a pile, a velocity that moves nothing is the solver's error, unless it is a bounce.
	calm = slow || len(l.actors) > 2 && len(l.contacts) > 0 && !slices.ContainsFunc(l.rows, func(r solve.Row) bool { return r.Bounce > s.pull*s.dt })
	return calm, calm && still
}

// repeats reports whether the island leaves the same loads that it was given.
func (l *lane) repeats(is *island) bool {
	s := l.step
	old := s.sleep.before(s, l.actors[1].id)
	if old == nil || !s.recall.intact || int(old.size) != len(l.actors)-1 {
		return false
	}
	for i := 2; i < len(l.actors); i++ {
		if s.sleep.before(s, l.actors[i].id) != old {
			return false
		}
	}
	return slices.Equal(l.loads[is.loads.from:is.loads.to], s.results.loads[old.loads.from:old.loads.to])
}
