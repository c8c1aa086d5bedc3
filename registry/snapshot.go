package registry

import "github.com/muster/muster/internal/core"

// A Snapshot is the state of one World at a moment: its entities, components,
// hierarchy, links, resources, dispose callbacks, order of iteration and ids to
// come. It shares no slice or map with the World. Types and hooks are not in it.
type Snapshot core.Snapshot

// Snapshot copies the state of w into reuse, or into a new Snapshot if that is
// nil, and returns the copy. It does not change w. For plain data, reusing a
// Snapshot allocates nothing.
func (w *World) Snapshot(reuse *Snapshot) *Snapshot {
	if reuse == nil {
		reuse = new(Snapshot)
	}
	w.core().Snapshot((*core.Snapshot)(reuse))
	return reuse
}

// Restore puts w back as it was at s, which can be restored again later. It
// fires no hook, ends open loops and voids all pointers to components. It fails,
// changing nothing, for a Snapshot of another World, and for one that has a
// type in tables that has since been registered [Sparse].
func (w *World) Restore(s *Snapshot) error { return w.core().Restore((*core.Snapshot)(s)) }
