package replicate

import (
	"slices"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core"
)

// worldMirrors lists the open Mirrors of one World, and tells them when that is reset or restored.
type worldMirrors struct {
	core.Exempt
	list []*Mirror
}

var mirrorsOf = core.NewKind[worldMirrors]()

// rewinds is what a Mirror has heard of its World.
type rewinds struct {
	pending bool    // It has been reset or restored since the scene last looked,
	holds   holding // and this is what is now the Mirror's in it.
	// loaded is set once it has been reset. A save may then have brought entities that were mirrored.
	loaded bool
}

// A holding is what a Mirror has put in its World.
type holding struct {
	entities []heldEntity // The one with no id stands for the resources.
	types    []*core.Type // These are the entities', one after another.
}

type heldEntity struct {
	id               core.ID
	types            int
	parented, linked bool
}

func (h *holding) copyFrom(src *holding) {
	h.entities, h.types = append(h.entities[:0], src.entities...), append(h.types[:0], src.types...)
}

func (h *holding) add(e *mirrored) {
	h.entities, h.types = append(h.entities, heldEntity{e.id, len(e.held), e.links.parented, e.links.linked}), append(h.types, e.held...)
}

// A savedHolding is one Mirror's part of a snapshot.
type savedHolding struct {
	mirror *Mirror
	server uint32
	holding
}

func (h *savedHolding) isInheritedBy(m *Mirror) bool {
	return h.mirror.closed && h.server == m.scene.server && h.mirror.scene.guest.isSame(m.scene.guest)
}

// Clear implements core.Owner. The resources outlast a Reset.
func (all *worldMirrors) Clear(*core.World) {
	for _, m := range all.list {
		m.rewinds = rewinds{pending: true, loaded: true}
		m.rewinds.holds.add(&m.scene.resources)
	}
}

// Capture implements core.Owner.
func (all *worldMirrors) Capture(_ *core.World, reuse any) any {
	list := container.Reused[[]savedHolding](reuse)
	*list = slices.Grow((*list)[:0], len(all.list))[:len(all.list)]
	for i, m := range all.list {
		saved := &(*list)[i]
		saved.mirror, saved.server = m, m.scene.server
		if saved.copyFrom(&m.rewinds.holds); !m.rewinds.pending {
			saved.add(&m.scene.resources)
			for _, e := range m.scene.byID {
				if e.showing || m.scene.guest == nil {
					saved.add(e)
				}
			}
		}
	}
	return list
}

// Restore implements core.Owner. A Mirror also gets what was held by one that it took over from.
func (all *worldMirrors) Restore(_ *core.World, saved any) {
	list := *container.Reused[[]savedHolding](saved)
	for _, m := range all.list {
		m.rewinds.pending, m.rewinds.holds = true, holding{}
		for i := range list {
			if old := &list[i]; old.mirror == m && len(m.rewinds.holds.entities) == 0 || old.isInheritedBy(m) {
				m.rewinds.holds.copyFrom(&old.holding)
			}
		}
	}
}

// resync has a World that was reset or restored made to show the newest records again.
func (m *Mirror) resync() {
	if !m.rewinds.pending {
		return
	}
	s, holds := &m.scene, m.rewinds.holds
	m.rewinds.pending, m.rewinds.holds = false, holding{}
	s.each(s.doubt)
	var gone []*mirrored
	for _, was := range holds.entities {
		e := &s.resources
		if was.id != (core.ID{}) {
			known := s.byID[was.id] != nil
			if e = s.entity(was.id); !known {
				gone = append(gone, e)
			}
		}
		e.held, e.links.parented, e.links.linked = slices.Clone(holds.types[:was.types]), was.parented, was.linked
		e.showing, holds.types = true, holds.types[was.types:]
	}
	slices.SortFunc(gone, func(a, b *mirrored) int { return a.id.Compare(b.id) })
	s.pending.PushAll(gone)
}

// doubt forgets what the World was known to have of an entity, and has it compared in full.
func (s *scene) doubt(e *mirrored) {
	e.shown, e.held, e.links.parented, e.links.linked, e.showing = 0, nil, false, false, false
	if s.smoother.drop(e); e.prediction != nil {
		*e.prediction = prediction{}
	}
	if e.replica != nil {
		s.pending.Push(e)
	}
}
