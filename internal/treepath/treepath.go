// Package treepath finds the @ paths between the entities of a tree in a World,
// and the links among them, for whatever writes a tree in the syntax of prefabs.
package treepath

import (
	"slices"
	"strings"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/registry"
)

// A Tree is an entity and its descendants, as they were when it was made.
type Tree struct {
	world   *core.World
	members map[core.ID]member
	slots   []uint32
}

type member struct {
	parent core.ID
	depth  int
	step   literal.Step // It leads here from the parent: by name if that is unique, and else by place.
}

// New returns the Tree of a live entity.
func New(w *registry.World, root registry.Entity) *Tree {
	t := &Tree{world: (*core.World)(w), members: map[core.ID]member{core.ID(root): {}}}
	for order := []registry.Entity{root}; len(order) > 0; order = order[1:] {
		parent, first := core.ID(order[0]), len(order)
		t.slots, order = append(t.slots, t.world.Slot(parent)), slices.AppendSeq(order, w.Children(order[0]))
		uses := map[string]int{}
		for _, child := range order[first:] {
			uses[w.Name(child)]++
		}
		for i, child := range order[first:] {
			step := literal.Step{Name: w.Name(child)}
			if step.Name == "" || uses[step.Name] > 1 || !literal.CanName(step.Name) {
				step = literal.Step{Place: i + 1}
			}
			t.members[core.ID(child)] = member{parent, t.members[parent].depth + 1, step}
		}
	}
	return t
}

// From returns the function that gives the path from one member to another.
func (t *Tree) From(start registry.Entity) func(core.ID) (literal.Ref, bool) {
	return func(to core.ID) (path literal.Ref, ok bool) {
		if _, ok := t.members[to]; !ok {
			return path, false
		}
		for from := core.ID(start); from != to; {
			if a, b := t.members[from], t.members[to]; a.depth >= b.depth {
				from, path.Up = a.parent, path.Up+1
			} else {
				to, path.Steps = b.parent, append(path.Steps, b.step)
			}
		}
		slices.Reverse(path.Steps)
		return path, true
	}
}

// A Link has both its ends in a Tree.
type Link struct {
	Relation       *core.Type
	Source, Target core.ID
	Value          core.Pointer
}

// Links returns the links among the members, by the name of their relation and
// then in the order made.
func (t *Tree) Links() (list []Link) {
	for _, relation := range slices.SortedStableFunc(slices.Values(t.world.Relations()), func(a, b *core.Type) int { return strings.Compare(a.Name(), b.Name()) }) {
		for _, l := range relation.LinksFrom(t.slots) {
			if _, ok := t.members[t.world.IDAt(l.Target)]; ok {
				list = append(list, Link{relation, t.world.IDAt(l.Source), t.world.IDAt(l.Target), l.Value})
			}
		}
	}
	return list
}
