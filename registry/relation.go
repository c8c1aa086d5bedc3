package registry

import (
	"iter"
	"reflect"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/core/links"
)

// A Relation is a kind of link from a source entity to a target, with a value
// of type T for each link; T may be an empty struct. An entity can be at either
// end of any number of links, with at most one of a Relation for each ordered
// pair. A link goes when either end is destroyed. Links never split tables.
//
// A pointer to a link's value is good while the link stands, until the next
// [World.Shrink], [World.Reset] or [World.Restore].
type Relation[T any] struct {
	_   [0]func(T) // so that it cannot be converted to another handle
	typ core.Type
}

// RelationOf returns the Relation for T. It counts as a first use, which gives
// it an id but no name. It has nothing to do with the component T.
func RelationOf[T any](w *World) *Relation[T] {
	return typed[Relation[T]](w.core().UseRelation(core.RelationKey[T](), reflect.TypeFor[T]()))
}

// RegisterRelation names the Relation for T, for saves. It is otherwise like [Register].
func RegisterRelation[T any](w *World, name string, opts ...TypeOption) (*Relation[T], error) {
	t, err := w.core().RegisterRelation(core.RelationKey[T](), reflect.TypeFor[T](), registration(name, opts))
	return typed[Relation[T]](t), err
}

// DefineRelation is [RegisterRelation] without the handle, like [Define].
func DefineRelation[T any](w *World, name string, opts ...TypeOption) error {
	_, err := RegisterRelation[T](w, name, opts...)
	return err
}

// Exclusive gives each source of a relation at most one target. A new link
// replaces the source's old one, whose OnUnlink hooks run first. It fails if an
// entity is the source of several links already.
func Exclusive() TypeOption { return func(r *core.Registration) { r.Exclusive = true } }

// Cascade makes a relation destroy the sources of an entity's incoming links
// before the entity itself. Under [World.DestroyDeep] their descendants go too.
func Cascade() TypeOption { return func(r *core.Registration) { r.Cascade = true } }

// ID returns the relation's number. In a query it stands for having a link
// from the entity to any target.
func (r *Relation[T]) ID() TypeID { return TypeID(r.typ.ID()) }

// Link links source to target, or overwrites the value of their link. It fails
// with [ErrDead] if either is not alive.
func (r *Relation[T]) Link(source, target Entity, v T) error {
	p, err := r.typ.Link(core.ID(source), core.ID(target))
	if err == nil {
		*(*T)(p) = v
		r.typ.Linked()
	}
	return err
}

// Unlink removes the link from source to target, and reports whether it was there.
func (r *Relation[T]) Unlink(source, target Entity) bool {
	return r.typ.Unlink(core.ID(source), core.ID(target))
}

// Get returns the value of the link from source to target, or nil.
func (r *Relation[T]) Get(source, target Entity) *T {
	return (*T)(r.typ.LinkValue(core.ID(source), core.ID(target)))
}

// Has reports whether source is linked to target.
func (r *Relation[T]) Has(source, target Entity) bool { return r.Get(source, target) != nil }

// Target returns the target and the value of the oldest link from source, which
// for an [Exclusive] relation is the only one. With none it returns zero and nil.
func (r *Relation[T]) Target(source Entity) (Entity, *T) {
	target, p := r.typ.FirstTarget(core.ID(source))
	return Entity(target), (*T)(p)
}

// Targets returns a loop over the links from source, in the order made. It
// does not visit one made after it began.
func (r *Relation[T]) Targets(source Entity) iter.Seq2[Entity, *T] {
	return r.links(source, links.Source)
}

// Sources returns a loop over the links to target, like [Relation.Targets].
func (r *Relation[T]) Sources(target Entity) iter.Seq2[Entity, *T] {
	return r.links(target, links.Target)
}

func (r *Relation[T]) links(e Entity, end links.End) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		set, w := r.typ.Links(), r.typ.World()
		for k := w.Walk(set, core.ID(e), end); k.More(); k = k.Next(w, set) {
			if !yield(Entity(k.Other(w, set)), (*T)(k.Value(&r.typ))) {
				k.Close(w)
				return
			}
		}
	}
}

// TargetCount returns the number of links from source.
func (r *Relation[T]) TargetCount(source Entity) int {
	return r.typ.LinkCount(core.ID(source), links.Source)
}

// SourceCount returns the number of links to target.
func (r *Relation[T]) SourceCount(target Entity) int {
	return r.typ.LinkCount(core.ID(target), links.Target)
}

// OnLink arranges for f to run after a new link is made, by any route, once its
// value is in place. Overwriting a link's value does not count. Hooks run in the
// order added, as inside a loop, and may change the World.
func (r *Relation[T]) OnLink(f func(source, target Entity, v *T)) (cancel func()) {
	return r.hook("OnLink", core.OnAdd, f)
}

// OnUnlink arranges for f to run before a link goes, by the destruction of
// either end or a Reset too. Both ends can still be read, and the OnRemove hooks
// of one that is being destroyed have yet to run.
func (r *Relation[T]) OnUnlink(f func(source, target Entity, v *T)) (cancel func()) {
	return r.hook("OnUnlink", core.OnRemove, f)
}

func (r *Relation[T]) hook(op string, kind core.HookKind, f func(source, target Entity, v *T)) (cancel func()) {
	mustFunc(op, f == nil)
	return r.typ.Hook(kind, func(source, target core.ID, p core.Pointer) { f(Entity(source), Entity(target), (*T)(p)) })
}
