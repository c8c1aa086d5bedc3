package save

import (
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
)

// Write saves all of w. It only reads w, and may be called inside a loop. Worlds
// with the same state and order of iteration give the same bytes on any machine.
//
// If something in w cannot be saved, it fails with [ErrUnsupported] before it
// has written anything.
func Write(out io.Writer, w *registry.World) error {
	world := (*core.World)(w)
	defer world.Exit(world.Enter())
	return failed("Write", wholeWorld(world).write(out))
}

// WriteEntities is like [Write] for some entities, such as a [Subtree] or those
// of a query. It saves the parents and links among them, and no resource. An
// entity that is not alive gives [registry.ErrDead].
func WriteEntities(out io.Writer, w *registry.World, entities iter.Seq[registry.Entity]) error {
	world := (*core.World)(w)
	chosen := slices.Collect(entities)
	defer world.Exit(world.Enter())
	c, err := someEntities(world, chosen)
	if err == nil {
		err = c.write(out)
	}
	return failed("WriteEntities", err)
}

// Subtree yields root and all its descendants, each parent before its children.
func Subtree(w *registry.World, root registry.Entity) iter.Seq[registry.Entity] {
	return func(yield func(registry.Entity) bool) {
		for stack := []registry.Entity{root}; len(stack) > 0; {
			last := len(stack) - 1
			e := stack[last]
			if !yield(e) {
				return
			}
			stack = slices.AppendSeq(stack[:last], w.Children(e))
			slices.Reverse(stack[last:])
		}
	}
}

// Owned yields what [registry.World.DestroyDeep] would destroy: root first, then its
// descendants and the sources of cascading links, such as a player's inventory. It
// yields nothing for a root that is not alive.
func Owned(w *registry.World, root registry.Entity) iter.Seq[registry.Entity] {
	return func(yield func(registry.Entity) bool) {
		world := (*core.World)(w)
		var owned []registry.Entity // The loop may change the World.
		for _, slot := range world.Owned(core.ID(root)) {
			owned = append(owned, registry.Entity(world.IDAt(slot)))
		}
		slices.Values(owned)(yield)
	}
}

func failed(op string, err error) error {
	if err != nil {
		return fmt.Errorf("muster: save.%s: %w", op, err)
	}
	return nil
}
