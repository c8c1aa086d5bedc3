package render

import (
	"slices"

	"github.com/muster/muster/registry"
)

// A lineage works out a value that passes down the hierarchy. It visits each ancestor
// once in a frame, however many descendants ask.
type lineage[T any] struct {
	known   map[registry.Entity]T
	climbed []registry.Entity
}

// reset forgets the last frame.
func (l *lineage[T]) reset() { clear(l.known) }

// of returns e's value. Pass gives an entity's value from its parent's, which for a
// root is the one given here.
func (l *lineage[T]) of(w *registry.World, e registry.Entity, value T, pass func(T, registry.Entity) T) T {
	l.climbed = l.climbed[:0]
	for above := w.Parent(e); !above.IsZero(); above = w.Parent(above) {
		if known, ok := l.known[above]; ok {
			value = known
			break
		}
		l.climbed = append(l.climbed, above)
	}
	for _, above := range slices.Backward(l.climbed) {
		if l.known == nil {
			l.known = map[registry.Entity]T{}
		}
		value = pass(value, above)
		l.known[above] = value
	}
	return pass(value, e)
}
