package prefab

import (
	"cmp"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/origin"
)

// A linkChange is the links that one instance's lines gave before, and give now.
type linkChange struct {
	depth    int // It has this many makers above it.
	from, to []origin.Link
}

func (u *updater) noteLinks(id core.ID, from, to []origin.Link) {
	if len(from)+len(to) == 0 {
		return
	}
	c := linkChange{0, from, to}
	for id = origin.Of(u.world, id).Maker; id != (core.ID{}) && c.depth <= maxDepth; c.depth++ {
		id = origin.Of(u.world, id).Maker
	}
	u.links = append(u.links, c)
}

// relink updates the links of all the instances together, since a prefab and one
// that contains it may give the same link. The outer one's then counts.
func (u *updater) relink() {
	slices.SortStableFunc(u.links, func(a, b linkChange) int { return cmp.Compare(a.depth, b.depth) })
	var from, to []origin.Link
	for _, c := range u.links {
		from, to = append(from, c.from...), append(to, c.to...)
	}
	updateLinks(firstOfEach(from), firstOfEach(to))
}

type ends struct {
	relation       *core.Type
	source, target core.ID
}

func endsOf(l origin.Link) ends { return ends{l.Type, l.Source, l.Target} }

// firstOfEach drops each link that would overwrite or replace an earlier one.
func firstOfEach(links []origin.Link) []origin.Link {
	seen := make(map[ends]bool, len(links))
	return slices.DeleteFunc(links, func(l origin.Link) bool {
		if l.Type.IsExclusive() {
			l.Target = core.ID{}
		}
		repeated := seen[endsOf(l)]
		seen[endsOf(l)] = true
		return repeated
	})
}

// updateLinks treats links as a delta treats components. A hook may do anything at any step.
func updateLinks(from, to []origin.Link) {
	old, stays := make(map[ends]origin.Link, len(from)), make(map[ends]bool, len(to))
	for _, l := range to {
		stays[endsOf(l)] = true
	}
	for _, l := range from {
		old[endsOf(l)] = l
		if p := l.Type.LinkValue(l.Source, l.Target); p != nil && !stays[endsOf(l)] && differences(l.Type.GoType(), l.Type.Value(p), l.Data) == nil {
			l.Type.Unlink(l.Source, l.Target)
		}
	}
	for _, l := range to {
		before, had := old[endsOf(l)]
		switch p := l.Type.LinkValue(l.Source, l.Target); {
		case had && p != nil:
			value, _, _ := revise(before.Value, l.Value).merged(partOf(origin.Value{Type: l.Type, Data: l.Type.Value(p)}), nil)
			l.Type.Value(p).Set(value.value)
		case !had && mayLink(l.Type, l.Source, l.Target):
			value := partOf(l.Value).detached()
			if p, err := l.Type.Link(l.Source, l.Target); err == nil { // Otherwise an end has gone.
				l.Type.Value(p).Set(value.value)
				l.Type.Linked()
			}
		}
	}
}
