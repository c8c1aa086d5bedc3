package replicate

import (
	"cmp"
	"slices"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/replicate/internal/fifo"
	"github.com/muster/muster/replicate/internal/replica"
	"github.com/muster/muster/replicate/internal/wire"
)

// A scene is what a Mirror has put in its World. It outlasts connections: the entities of
// the last one are stale until the next has either sent them again or shown all that it has.
type scene struct {
	world     *core.World
	smoother  *smoother
	predictor *predictor
	linker    linker
	server    uint32
	guest     *marker // It is nil without a Guest rule.

	byID      map[core.ID]*mirrored
	byAlias   []*mirrored
	resources mirrored
	avatar    *mirrored
	stale     []*mirrored
	lingering []*mirrored           // These have left, at a tick that is not yet shown.
	families  map[*mirrored]bool    // This says, for the roots of some that are leaving, whether they linger.
	pending   fifo.Queue[*mirrored] // The World does not yet show what has come for these.

	types, added []*core.Type // These serve one call of partsOf.

	readers []*reader
	columns map[*core.Type]int // This has the components that the server sends.
}

// A mirrored is one entity of a scene, or its resources.
type mirrored struct {
	id core.ID
	// replica is nil for one that is stale, has left, or is only predicted.
	replica   *replica.Replica
	confirmed bool   // The server has sent it.
	showing   bool   // A guest has put it in the World. See scene.controls.
	leftAt    uint64 // This is the tick of its removal, until it has gone or returned.
	role      wire.Role
	shown     uint64       // The World has its State of this tick. With 0, nothing is known.
	held      []*core.Type // These components or resources came from the server, or were predicted to.

	links      linkState
	own        ownParts
	tracks     []*track
	prediction *prediction
}

func (s *scene) init(rules *ruleSet, guest *marker, smoother *smoother, predictor *predictor) {
	*s = scene{world: rules.world, guest: guest, smoother: smoother, predictor: predictor, byID: map[core.ID]*mirrored{}, families: map[*mirrored]bool{}}
	s.linker.init(s, rules.of(wire.Relation))
}

// connect takes the schema of a new connection.
func (s *scene) connect(schema *wire.Schema, readers []*reader) {
	if s.guest != nil {
		s.dropNews()
		s.disconnect()
		readers = s.guest.filter(readers)
	}
	s.readers, s.columns = readers, map[*core.Type]int{}
	for i, r := range readers {
		if r != nil && r.use == wire.Component {
			s.columns[r.typ] = i
		}
	}
	s.linker.connect(schema, readers)
}

// dropNews leaves only the removals pending. The others would be taken for such once they are stale.
func (s *scene) dropNews() {
	for range s.pending.Len() {
		if e := s.pending.Pop(); e.replica == nil {
			s.pending.Push(e)
		}
	}
}

// disconnect makes everything stale.
func (s *scene) disconnect() {
	for _, e := range s.byAlias {
		if e != nil {
			e.replica, s.stale = nil, append(s.stale, e)
		}
	}
	s.stale, s.lingering = slices.Concat(s.stale, s.lingering, s.predictor.restart()), nil
	s.byAlias, s.resources.replica = nil, nil
}

// inherit takes the entities of a scene whose connection has ended.
func (s *scene) inherit(old *scene) {
	old.disconnect()
	for old.pending.Len() > 0 {
		old.stale = append(old.stale, old.pending.Pop())
	}
	for _, e := range old.stale {
		if old.byID[e.id] == e && s.byID[e.id] == nil {
			e.links, e.tracks = linkState{parented: e.links.parented, linked: e.links.linked}, nil
			s.byID[e.id], s.stale = e, append(s.stale, e)
		}
	}
	s.resources.held = append(s.resources.held, old.resources.held...)
	old.byID, old.stale, old.avatar = nil, nil, nil
}

// dropStale has the entities that the present connection lacks removed.
func (s *scene) dropStale() {
	for _, e := range s.stale {
		if e.replica == nil && e.prediction == nil {
			e.leftAt = 0
			s.pending.Push(e)
		}
	}
	s.stale = nil
}

func (s *scene) dropResources() { s.dropTypes(&s.resources, nil, false) }

// note takes a Change that has been committed.
func (s *scene) note(c *replica.Change) {
	var e *mirrored
	switch {
	case c.Alias == 0:
		e = &s.resources
	case c.WasLive:
		e = s.byAlias[c.Alias]
	case c.Removed:
		return
	default:
		e = s.entity(c.ID)
		s.byAlias = container.Lengthened(s.byAlias, int(c.Alias)+1)
		s.byAlias[c.Alias], e.confirmed = e, true
	}
	if e.replica, e.leftAt = c.Replica, 0; c.Removed {
		e.replica, e.leftAt, s.byAlias[c.Alias] = nil, c.Replica.Tick, nil
	} else if !c.WasLive {
		e.shown = 0
	}
	s.pending.Push(e)
}

// entity returns the mirrored with an id, making it if need be.
func (s *scene) entity(id core.ID) *mirrored {
	e := s.byID[id]
	if e == nil {
		e = &mirrored{id: id}
		s.byID[id] = e
	}
	return e
}

// show brings the World up to date with what has been noted.
func (s *scene) show() (err error) {
	if s.pending.Len() == 0 && s.linker.isIdle() {
		return nil
	}
	clear(s.families)
	s.change(func() {
		for ; s.pending.Len() > 0; s.pending.Drop(1) { // If a hook panics, the next call goes on from here.
			if e := s.pending.Items()[0]; e.replica != nil {
				err = cmp.Or(err, s.update(e, news))
			} else if s.lingers(e) {
				s.lingering = append(s.lingering, e)
			} else {
				s.remove(e)
			}
		}
	})
	return err
}

// change calls f, then makes the parents and links that it has left to do, and then runs the hooks.
func (s *scene) change(f func()) {
	defer s.world.Announce() // What is in place gets its hooks, even if another has panicked.
	s.world.Withhold(func() {
		f()
		s.linker.run()
	})
}

// remove takes an entity from the scene and the World, and no other with it.
func (s *scene) remove(e *mirrored) {
	if s.byID[e.id] != e {
		return
	}
	if s.linker.stopWaiting(e); s.controls(e) {
		s.linker.leave(e)
		s.world.Destroy(e.id, false)
	}
	e.showing = false
	delete(s.byID, e.id)
	s.setRole(e, wire.Other)
	s.smoother.drop(e)
}

func (s *scene) setRole(e *mirrored, role wire.Role) {
	if e.role != role {
		e.role, e.shown = role, 0
	}
	if role == wire.Avatar {
		if s.avatar == nil || s.avatar.replica == nil || s.avatar.replica.Tick <= e.replica.Tick {
			s.avatar = e
		}
	} else if s.avatar == e {
		s.avatar = nil
	}
	s.predictor.follow(e)
}
