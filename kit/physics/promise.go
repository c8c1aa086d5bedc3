package physics

import (
	"slices"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// spotChecks is how many fixtures are looked at in each collect, in case a game has
// changed an immovable one.
const spotChecks = 32

// A promise knows whether the Immovable colliders are still the ones that it last saw.
type promise struct {
	broken     bool // One of them is on a moving body, so all are read each time.
	unwatched  bool
	slots      []uint32
	departures uint64
	off        []registry.Entity // These had Active false.
	inactive   int
	next       int // This fixture has the next spot check.
}

// departures counts the events that can put another entity in the slot of an
// immovable one.
type departures struct {
	core.Exempt
	count   uint64
	watched container.Paged[bool]
}

var departuresOf = core.NewKind[departures]()

// Clear implements core.Owner.
func (d *departures) Clear(*core.World) { d.count++ }

// Restore implements core.Owner.
func (d *departures) Restore(*core.World, any) { d.count++ }

// Clone implements core.EntityOwner.
func (*departures) Clone(_, _ uint32) {}

// Release implements core.EntityOwner.
func (d *departures) Release(slot uint32) {
	if d.watched.Get(slot) {
		*d.watched.At(slot) = false
		d.count++
	}
}

// holds reports whether the immovable fixtures can be left as they are. If not, the
// caller must note them all.
func (p *promise) holds(s *scene, fixed *scenery) bool {
	same := p.sameSlots(s)
	if len(p.slots) == 0 {
		return same
	}
	d := departuresOf.Of(s.world)
	if p.sameInactive(s) && same && !p.broken && p.departures == d.count && p.passesSpotChecks(s, fixed) {
		return true
	}
	p.broken, p.departures, p.unwatched = false, d.count, true
	return false
}

// watch asks to be told when an immovable entity goes. It must follow each collect, and
// is apart from that because it writes to the World's records.
func (p *promise) watch(w *core.World) {
	if !p.unwatched {
		return
	}
	d := departuresOf.Of(w)
	for _, slot := range p.slots {
		w.Tie(slot)
		*d.watched.At(slot) = true
	}
	p.unwatched = false
}

func (p *promise) sameSlots(s *scene) bool {
	same, n := true, 0
	var c core.Cursor
	for c.OpenIDs(s.world.Select(immovableTerms, nil)); c.Next(); n += c.N {
		if same = same && n+c.N <= len(p.slots) && affine.EqualWords(p.slots[n:n+c.N], c.Slots()); !same {
			p.slots = p.slots[:n]
			for i := range c.N {
				p.slots = append(p.slots, s.slotOf(&c.Run, i))
			}
		}
	}
	same = same && n == len(p.slots)
	p.slots = p.slots[:n]
	return same
}

func (p *promise) sameInactive(s *scene) bool {
	known := len(p.off)
	if s.inactive.Len() > 0 {
		for e, a := range view.Of[life.Active]((*registry.World)(s.world), view.IncludeDisabled()).All() {
			if !a.Active {
				p.off = append(p.off, e)
			}
		}
	}
	same := p.inactive == s.inactive.Len() && slices.Equal(p.off[:known], p.off[known:])
	p.off, p.inactive = slices.Delete(p.off, 0, known), s.inactive.Len()
	return same
}

func (p *promise) passesSpotChecks(s *scene, fixed *scenery) bool {
	colliders := s.world.Lookup(core.KeyFor[Collider]())
	for range min(spotChecks, len(fixed.fixtures)) {
		p.next = (p.next + 1) % len(fixed.fixtures)
		if f := &fixed.fixtures[p.next]; f.immovable {
			r := s.rowIn(f.slot)
			r.collider = valueAt[Collider](colliders, f.slot)
			if parent := s.frameOf(s.world.ParentSlot(f.slot)); parent.body != 0 || !f.matches(&r, parent) {
				return false
			}
		}
	}
	return true
}
