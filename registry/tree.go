package registry

import "github.com/muster/muster/internal/core"

// Disabled is the component that hides an entity from views and queries, unless
// they name it or include the disabled. Everything else still sees the entity.
//
// Every World has it registered as "muster.Disabled", and as "Disabled" unless
// the game gives that name to a type of its own.
type Disabled struct{}

// DisableDeep gives [Disabled] to e and all its descendants, and reports whether
// e is alive. A child that is attached later is not affected.
func (w *World) DisableDeep(e Entity) bool { return w.core().DisableDeep(core.ID(e)) }

// EnableDeep takes [Disabled] from e and all its descendants, and reports whether e is alive.
func (w *World) EnableDeep(e Entity) bool { return w.core().EnableDeep(core.ID(e)) }

// CloneDeep is [World.Clone] for e and all its descendants. A link to any of
// them leads to its copy, and so does an Entity in a field, array, slice or map.
// Those to any other entity stay, as does whatever is behind a pointer or an
// interface. If the copies do not all fit, it makes none and panics with [ErrFull].
func (w *World) CloneDeep(e Entity) Entity { return Entity(w.core().CloneDeep(core.ID(e))) }

// Owner returns an entity whose [World.DestroyDeep] would take e along: the parent
// of e, or else the target of one of its [Cascade] links, other than e itself. That is
// the oldest such link of the relation with the lowest id. If there is none, or e
// is dead, it returns the zero Entity. Owners can form a cycle.
func (w *World) Owner(e Entity) Entity { return Entity(w.core().OwnerOf(core.ID(e))) }

// MoveTo moves e, and all that [World.DestroyDeep] would destroy with it, to
// another World under the same ids. Components go with them, and so do the
// parents and links among them. First w runs the callbacks and hooks of a
// destroy, and then the destination those of a spawn.
//
// It fails, changing neither World, with [ErrDead], [ErrFull] or [ErrShared],
// with [ErrExists] if one of the ids is alive in the destination, and with
// [ErrMissing] for a type that w has registered and the destination has not.
func (w *World) MoveTo(destination *World, e Entity) error {
	return w.core().MoveTo(destination.core(), core.ID(e))
}

// Find follows a path of names down from root, and returns the zero Entity if it
// leads nowhere. A zero root starts among the entities that have no parent. If
// several entities fit the whole path, it returns the first.
//
// It reads the name of each child on the way, and for a zero root every name in
// the World. To look up many names among many entities, use an [Index].
func (w *World) Find(root Entity, names ...string) Entity {
	if t := known[Name](w); t != nil {
		return Entity(w.core().FindPath(&t.typ, core.ID(root), names))
	}
	return Entity{}
}
