package registry_test

import (
	"testing"

	"github.com/muster/muster/registry"
)

func TestDiscardValue(t *testing.T) {
	worlds(t, func(t *testing.T, w *registry.World) {
		d, id, e := watchHealth(w), registry.Type[health](w).ID(), w.Create()
		ok(t, w.SetValue(e, id, health{3}))
		likes := registry.RelationOf[struct{ Much int }](w)
		ok(t, likes.Link(e, w.Create(), struct{ Much int }{}))
		equal(t, "discarding a relation", w.DiscardValue(e, likes.ID()), false)
		equal(t, "discarding an unknown type", w.DiscardValue(e, 999), false)
		equal(t, "discarding", w.DiscardValue(e, id), true)
		equal(t, "discarding again", w.DiscardValue(e, id), false)
		equal(t, "the value", w.Value(e, id), nil)
		equal(t, "the links", likes.TargetCount(e), 1)
		d.want(t, "+3 -3")
	})
}
