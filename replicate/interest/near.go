// Package interest shows each client of a replicate.Server what is near its avatar.
//
// Keep one [Near] for the Server, with its Radius set. Each tick, call [Near.Update] after the
// game has run and before the clients' Send. To choose by anything but distance, call
// [replicate.Client.SetVisible] yourself.
package interest

import (
	"fmt"
	"iter"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit/spatial"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/view"
)

// Near sets what clients see by distance. An entity comes into sight within Radius of the
// avatar, and stays until it is further than Radius plus Margin, so one at the edge does not flicker.
//
// A client also sees its avatar, all that it owns and every tile layer, wherever they are, and the
// ancestors of whatever it sees. While its avatar is dead or has no position, it goes on looking
// from where that last was.
//
// Set the fields, and call Update before each round of Send. One Near serves one Server.
type Near struct {
	Radius float32
	// Margin is a tenth of Radius if it is zero.
	Margin float32
	// Positions yields each entity that has a place, once. If it is nil, those are the entities
	// with a Transform that are not disabled, at their world positions.
	Positions iter.Seq2[registry.Entity, mgl32.Vec3]
	// Viewpoint, unless it is nil or returns false, says where a client such as a spectator looks
	// from, in place of its avatar.
	Viewpoint func(*replicate.Client) (mgl32.Vec3, bool)
	// Also, unless it is nil, yields further entities for a client, such as its team or those
	// that have no place.
	Also func(*replicate.Client) iter.Seq[registry.Entity]

	world   *core.World
	index   spatial.Index[mgl32.Vec3, uint32] // Its values are the World's slots.
	spots   []spot                            // These are by slot.
	viewers map[*replicate.Client]*viewer
	updates uint64
	looks   uint64

	// These are kept, since making them allocates.
	place   func(registry.Entity, mgl32.Vec3) bool
	show    func(registry.Entity) bool
	each    iter.Seq[registry.Entity]
	visible []registry.Entity
	layers  []registry.Entity
}

type spot struct {
	at     mgl32.Vec3
	placed uint64 // This is the last update that gave it a position.
	seen   uint64 // This is the last look whose viewer had it in sight before.
	listed uint64 // This is the last look that listed it as an ancestor.
}

// A viewer is what a Near remembers of one client.
type viewer struct {
	at      mgl32.Vec3
	placed  bool
	near    []registry.Entity
	updated uint64
}

// Update calls SetVisible for every client of s. Like transform.Propagate, it must not run
// beside other systems. It panics if Radius or Margin is negative or not a number.
func (n *Near) Update(s *replicate.Server) {
	if !(n.Radius >= 0 && n.Margin >= 0) {
		panic(fmt.Errorf("interest: Radius is %v and Margin %v, and neither may be negative", n.Radius, n.Margin))
	}
	if n.viewers == nil {
		n.init()
	}
	n.world = (*core.World)(s.World())
	n.updates++
	n.collect(s.World())
	for c := range s.Clients() {
		v := n.viewers[c]
		if v == nil {
			v = new(viewer)
			n.viewers[c] = v
		}
		v.updated = n.updates
		n.look(v, c)
		n.visible = append(append(append(n.visible[:0], v.near...), n.layers...), c.Avatar())
		owned := len(n.visible)
		c.Owned()(n.show)
		// The order decides the aliases, and so the bytes that are sent.
		slices.SortFunc(n.visible[owned:], func(a, b registry.Entity) int { return core.ID(a).Compare(core.ID(b)) })
		if n.Also != nil {
			if more := n.Also(c); more != nil {
				more(n.show)
			}
		}
		n.addAncestors()
		c.SetVisible(n.each)
	}
	for c, v := range n.viewers {
		if v.updated != n.updates {
			delete(n.viewers, c)
		}
	}
}

func (n *Near) init() {
	n.viewers = map[*replicate.Client]*viewer{}
	n.place = func(e registry.Entity, at mgl32.Vec3) bool {
		if slot := n.world.Slot(core.ID(e)); slot != 0 {
			n.index.Add(at, slot)
			n.spots[slot].at, n.spots[slot].placed = at, n.updates
		}
		return true
	}
	n.show = func(e registry.Entity) bool {
		n.visible = append(n.visible, e)
		return true
	}
	n.each = func(yield func(registry.Entity) bool) {
		for _, e := range n.visible {
			if !yield(e) {
				return
			}
		}
	}
}

func (n *Near) collect(w *registry.World) {
	n.spots = container.Lengthened(n.spots, n.world.Slots())
	n.index.Clear()
	if n.Positions != nil {
		n.Positions(n.place)
	} else {
		poses := transform.Propagated(w)
		for e := range view.Of[transform.Transform](w).Entities() {
			if at, ok := poses.Position(e); ok {
				n.place(e, at)
			}
		}
	}
	n.index.Build()
	n.layers = n.layers[:0]
	for e := range view.Of[tile.Layer](w).Entities() {
		n.layers = append(n.layers, e)
	}
}

// addAncestors lists those of the visible entities, without which they would be out of place.
func (n *Near) addAncestors() {
	if !n.world.HasHierarchy() {
		return
	}
	for _, e := range n.visible {
		for slot := n.world.ParentSlot(n.world.Slot(core.ID(e))); slot != 0 && n.spots[slot].listed != n.looks; slot = n.world.ParentSlot(slot) {
			n.spots[slot].listed, n.visible = n.looks, append(n.visible, registry.Entity(n.world.LiveID(slot)))
		}
	}
}

// look finds what is near a viewer now.
func (n *Near) look(v *viewer, c *replicate.Client) {
	n.looks++
	if slot := n.world.Slot(core.ID(c.Avatar())); slot != 0 && n.spots[slot].placed == n.updates {
		v.at, v.placed = n.spots[slot].at, true
	}
	if n.Viewpoint != nil {
		if at, ok := n.Viewpoint(c); ok {
			v.at, v.placed = at, true
		}
	}
	if !v.placed {
		return
	}
	for _, e := range v.near {
		n.spots[n.world.Slot(core.ID(e))].seen = n.looks
	}
	margin := n.Margin
	if margin == 0 {
		margin = n.Radius / 10
	}
	v.near = v.near[:0]
	for found := range n.index.Within(v.at, n.Radius+margin) {
		if found.Distance <= n.Radius || n.spots[found.Value].seen == n.looks {
			v.near = append(v.near, registry.Entity(n.world.LiveID(found.Value)))
		}
	}
}
