// Package registry holds a game's entities and their components.
//
// # Entities
//
// A [World] holds entities. An [Entity] is a UUID, so it can be kept in a
// component, saved and sent, and a dead or foreign one never names another
// entity. [World.Create] makes one, [World.CreateWithID] adopts one, and
// [World.Destroy] ends one. [World.SetParent] arranges them in trees, which can
// be cloned, [Disabled] or moved to another World. [World.Find] finds one by its
// name, and an [Index] by the value of a component.
//
// # Components
//
// Any Go type can be a component. [Add] and [Remove] are strict, and panic if
// the entity is not as expected; [Set] and [Discard] are lenient. [Get] and
// [Has] never panic. [Type] returns a [Component], which has the same six
// without a look-up of the type, and hooks. [Register] names a type for
// prefabs and saves, and chooses its storage. A [Bundle] spawns an entity with
// several components at once, and is the fastest way to make one.
//
// A pointer to a component is good until the next structural change: a
// creation or destruction, the addition or removal of a component, a Reserve or
// a Shrink. Inside a loop over the World, pointers stay good until the outermost
// loop ends, and every change is still allowed and seen at once.
//
// # More than components
//
// [SetResource] keeps one value of a type for the whole World. A [Relation]
// links entities, many to many. [World.Snapshot] and [World.Restore] rewind.
//
// # Errors
//
// A mistake in the program panics with an error, and whatever depends on data
// returns one. Both wrap a sentinel such as [ErrDead], and leave the World as
// it was.
//
// # Goroutines
//
// Any number of goroutines may read and loop over a World that nobody is
// changing structurally. Worlds are independent of each other.
package registry
