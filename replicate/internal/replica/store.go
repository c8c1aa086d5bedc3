// Package replica is a mirror's record of what the server has sent, apart from any World.
//
// A body of records is first staged, which checks all of it and changes nothing, and
// then committed, which cannot fail.
package replica

import (
	"fmt"
	"slices"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/replicate/internal/wire"
)

// A Replica is what has come under one alias.
type Replica struct {
	ID   core.ID
	Role wire.Role
	// Moment is that of the newest record, which may have been a removal.
	wire.Moment

	// versions are those that the server may yet use as a baseline, oldest first. There is
	// none after a removal. The memory of old ones lies beyond the length.
	versions []version
	staged   uint64 // This is the last staging that had a record for it.
}

type version struct {
	tick  uint64
	state wire.State
}

// IsLive reports whether the entity is in the client's sight.
func (r *Replica) IsLive() bool { return len(r.versions) > 0 }

// State returns the newest State of a live Replica.
func (r *Replica) State() wire.State { return r.versions[len(r.versions)-1].state }

// At returns the State that came at a tick, if that is still kept.
func (r *Replica) At(tick uint64) (wire.State, bool) {
	if v := r.upTo(tick); v != nil && v.tick == tick {
		return v.state, true
	}
	return nil, false
}

// upTo returns the newest version that came at or before a tick, or nil.
func (r *Replica) upTo(tick uint64) *version {
	for i := len(r.versions) - 1; i >= 0; i-- {
		if r.versions[i].tick <= tick {
			return &r.versions[i]
		}
	}
	return nil
}

// add adds the newest version, and drops those that the server is past. It keeps the one before.
func (r *Replica) add(tick, baseTick uint64, state wire.State) {
	kept := 0
	for i, v := range r.versions {
		if v.tick == baseTick || v.tick > baseTick && v.tick+wire.Window >= tick || i == len(r.versions)-1 {
			r.versions[kept], r.versions[i] = v, r.versions[kept]
			kept++
		}
	}
	if len(state) > keptRoom {
		clear(r.versions[min(kept+1, len(r.versions)):])
	}
	r.versions = slices.Grow(r.versions[:kept], 1)[:kept+1]
	r.versions[kept] = version{tick, append(r.versions[kept].state[:0], state...)}
}

// keptRoom is the largest State for which the memory of several old versions is kept.
const keptRoom = 2048

// A Store has the Replicas of one connection.
type Store struct {
	// Events are those of the staged body. They are not checked, and point into it.
	Events []Event
	// Changes are the records of the staged body that are news.
	Changes []Change

	decoder  *wire.Decoder
	aliases  []*Replica
	live     map[core.ID]*Replica
	limit    int
	maxSize  int
	stagings uint64
	moment   wire.Moment
	states   wire.State
	arriving map[core.ID]bool
	fresh    map[uint32]bool // These aliases have their first record in the staged body.

	// unheard counts the aliases below first that have had no record.
	first, unheard int
}

// An Event is an unreliable one.
type Event struct {
	Column uint64
	Value  []byte
}

// A Change is a record that has been read. Commit sets its Replica.
type Change struct {
	wire.Head
	Replica *Replica
	// WasLive is set if the Replica was live before. If not, a removal removes nothing.
	WasLive    bool
	baseTick   uint64
	start, end int
}

// New returns an empty Store for at most limit entities, whose States have at most maxSize
// bytes. Check may refuse a value.
func New(schema *wire.Schema, limit, maxSize int, check func(column int, value []byte) error) *Store {
	s := &Store{
		decoder: wire.NewDecoder(schema), live: map[core.ID]*Replica{}, limit: limit, maxSize: maxSize,
		arriving: map[core.ID]bool{}, fresh: map[uint32]bool{},
	}
	s.decoder.Check = check
	return s
}

func (s *Store) tooMany() error {
	return wire.Full("the server shows more entities than Limits.Entities, which is %d", s.limit)
}

// maxAlias bounds the aliases. Those of entities that have left are in use for a while longer.
func (s *Store) maxAlias() uint64 { return 4*uint64(s.limit) + 1<<16 }

func (s *Store) find(alias uint32) *Replica {
	if uint(alias) < uint(len(s.aliases)) {
		return s.aliases[alias]
	}
	return nil
}

// Stage reads a body, and returns by how many the entities would grow.
func (s *Store) Stage(m wire.Moment, body []byte) (growth int, err error) {
	d := s.decoder
	s.Events, s.Changes, s.states, s.moment = s.Events[:0], s.Changes[:0], s.states[:0], m
	s.stagings++
	clear(s.arriving)
	clear(s.fresh)
	d.Begin(body)
	for column, value, ok := d.Event(); ok; column, value, ok = d.Event() {
		s.Events = append(s.Events, Event{column, value})
	}
	for h, ok := d.Head(); ok; h, ok = d.Head() {
		if err := s.stage(h); err != nil {
			d.Fail(err)
		}
	}
	if err := d.End(); err != nil {
		return 0, err
	}
	for i := range s.Changes {
		if c := &s.Changes[i]; c.Removed && c.WasLive {
			growth--
		} else if !c.Removed && !c.WasLive && c.Alias != 0 {
			growth++
		}
	}
	if len(s.live)+growth > s.limit {
		return 0, s.tooMany()
	}
	return growth, nil
}

func (s *Store) stage(h wire.Head) error {
	r := s.find(h.Alias)
	switch {
	case s.moment.Tick == 0:
		return wire.Damaged("it has a record from before the first tick")
	case uint64(h.Alias) > s.maxAlias():
		return s.tooMany()
	case r == nil && s.fresh[h.Alias] || r != nil && r.staged == s.stagings:
		return wire.Damaged("it has two records of one entity")
	case r == nil:
		s.fresh[h.Alias] = true
	case r.Tick >= s.moment.Tick:
		if !h.Removed {
			s.decoder.Skip()
		}
		return nil
	default:
		r.staged = s.stagings
	}
	c := Change{Head: h, WasLive: r != nil && r.IsLive(), start: len(s.states)}
	base, err := s.baseline(&c, r)
	if err != nil {
		return err
	}
	if !h.Removed {
		s.states = s.decoder.Apply(s.states, base)
	}
	if c.end = len(s.states); c.end-c.start > s.maxSize {
		return fmt.Errorf("%w: an entity has %d bytes, and Limits.MessageSize is %d", wire.ErrTooLarge, c.end-c.start, s.maxSize)
	}
	s.Changes = append(s.Changes, c)
	return nil
}

// baseline checks that a record fits what has come before, completes its Head, and returns its baseline.
func (s *Store) baseline(c *Change, r *Replica) (wire.State, error) {
	switch {
	case c.Removed && c.Alias == 0:
		return nil, wire.Damaged("it removes the resources' alias")
	case c.Removed:
		return nil, nil
	case c.Age > 0:
		if c.WasLive && c.Age < s.moment.Tick {
			if base := r.upTo(s.moment.Tick - c.Age); base != nil {
				c.ID, c.Role, c.baseTick = r.ID, r.Role, base.tick
				return base.state, nil
			}
		}
		return nil, wire.Damaged("it rests on a state that the mirror does not have")
	case (c.ID == core.ID{}) != (c.Alias == 0) || c.Alias == 0 && c.Role != wire.Other,
		c.WasLive && r.ID != c.ID, !c.WasLive && (s.live[c.ID] != nil || s.arriving[c.ID]):
		return nil, wire.Damaged("it gives the entity %v an alias that is not its own", c.ID)
	}
	s.arriving[c.ID] = true
	return nil, nil
}

// StagedState returns the State that a staged Change gives.
func (s *Store) StagedState(c *Change) wire.State { return s.states[c.start:c.end] }

// Commit makes the staged Changes.
func (s *Store) Commit() {
	for i := range s.Changes {
		c := &s.Changes[i]
		r := s.replica(c.Alias)
		if c.Replica, r.Moment = r, s.moment; c.Removed {
			if c.WasLive {
				c.ID = r.ID
				delete(s.live, r.ID)
			}
			if r.versions = r.versions[:0]; c.WasLive && cap(r.versions[:1][0].state) > keptRoom {
				r.versions = nil
			}
			continue
		}
		if r.ID, r.Role = c.ID, c.Role; !c.WasLive && c.Alias != 0 {
			s.live[r.ID] = r
		}
		r.add(s.moment.Tick, c.baseTick, s.StagedState(c))
	}
}

func (s *Store) replica(alias uint32) *Replica {
	if r := s.find(alias); r != nil {
		return r
	}
	s.aliases = container.Lengthened(s.aliases, int(alias)+1)
	if s.aliases[alias] = new(Replica); int(alias) < s.first {
		s.unheard--
	}
	return s.aliases[alias]
}

// Expect says how many aliases the server's first tick had.
func (s *Store) Expect(n uint64) error {
	switch {
	case s.first > 0 || n == 0:
		return wire.Damaged("it counts the first tick's entities twice, or as none")
	case n-1 > uint64(s.limit):
		return s.tooMany()
	}
	s.first, s.unheard = int(n), int(n)
	for _, r := range s.aliases[:min(s.first, len(s.aliases))] {
		if r != nil {
			s.unheard--
		}
	}
	return nil
}

// HasFirstTick reports whether every entity of the server's first tick has been heard of.
func (s *Store) HasFirstTick() bool { return s.first > 0 && s.unheard == 0 }
