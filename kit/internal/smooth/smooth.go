// Package smooth lets package anim tell package render, which imports it, what part
// of a change of pose is not to be blended.
package smooth

import (
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

// State has the fields of render.Interpolated.
type State struct {
	Previous transform.Transform
	Parent   registry.Entity
	Recorded bool
	Marks    [3]uint64
}

// These are places in Marks. Each holds a digest.Sum, or zero if nothing is known.
const (
	OwnerMark  = iota // It sums the id of the entity that Previous was recorded for.
	ClipMark          // It sums the pose that a clip last wrote.
	SplineMark        // It sums the place that a spline follower last reached.
)

// A Store finds the States of one World.
type Store interface {
	Len() int
	// Get returns e's State, or nil.
	Get(e registry.Entity) *State
}

type holder struct {
	core.Exempt
	store Store
}

var holders = core.NewKind[holder]()

// SetStore gives w its Store.
func SetStore(w *registry.World, s Store) { holders.Of((*core.World)(w)).store = s }

// StoreOf returns w's Store, or nil if no entity has a State.
func StoreOf(w *registry.World) Store {
	if h := holders.Find((*core.World)(w)); h != nil && h.store.Len() > 0 {
		return h.store
	}
	return nil
}
