package prefab

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
)

// A shape is the components of one entity: a prefab's own, or a variant of them
// with a child line's or a spawn's overrides. Its children are its node's.
type shape struct {
	node  *node
	parts []part

	line      childLine   // for a child, the line that made it
	overrides []Overrides // for LiveInstances, those that made it

	template *core.Template // made at the first spawn
}

func (s *shape) index(id registry.TypeID) int {
	return slices.IndexFunc(s.parts, func(p part) bool { return p.id == id })
}

// put replaces the part of p's type, or adds p.
func (s *shape) put(p part) {
	if i := s.index(p.id); i >= 0 {
		s.parts[i] = p
	} else {
		s.parts = append(s.parts, p)
	}
}

// template returns the template of s.
func (b *binding) template(s *shape) *core.Template {
	if s.template == nil {
		s.template = b.newTemplate(s)
	}
	return s.template
}

func (b *binding) newTemplate(s *shape) *core.Template {
	parts := s.parts
	if b.live {
		parts = append(slices.Clip(parts), b.originOf(s))
	} else if own := s.node.shape; s != own && slices.Equal(parts, own.parts) {
		return b.template(own)
	}
	types := make([]*core.Type, len(parts))
	for i, p := range parts {
		types[i] = p.core
	}
	t := b.world.NewTemplate(types)
	for i, p := range parts {
		t.Value(i).Set(p.value)
	}
	return t
}

func (b *binding) originOf(s *shape) part {
	return part{typeOf(core.SparseTypeFor[origin](b.world)), reflect.ValueOf(&origin{owner: b.owner, shape: s}).Elem()}
}

// A placed entity has its components and its parent, but its hooks have not run.
type placed struct {
	id       core.ID
	template *core.Template
}

// place makes the entities of s and appends them to tree, parents first.
func (b *binding) place(tree []placed, s *shape, parent core.ID) []placed {
	t := b.template(s)
	id := t.Place()
	if parent != (core.ID{}) {
		_ = b.world.SetParent(id, parent) // both are new, so it cannot fail
	}
	return b.placeChildren(append(tree, placed{id, t}), s.node, id)
}

func (b *binding) placeChildren(tree []placed, n *node, parent core.ID) []placed {
	if n.base != nil && n.base.entities > 1 {
		tree = b.placeChildren(tree, n.base, parent)
	}
	for _, child := range n.children {
		tree = b.place(tree, child, parent)
	}
	return tree
}

// patch turns an entity just placed from s into one of the variant, which saves
// making a template for a single spawn.
func (b *binding) patch(e registry.Entity, s, variant *shape) {
	write := func(p part) {
		own, _ := p.on(e)
		own.value.Set(p.detached().value)
	}
	for i, p := range variant.parts {
		if p != s.parts[i] {
			write(p)
		}
	}
	if b.live {
		write(b.originOf(variant))
	}
}

// reserve makes room for n spawns of root in all.
func (b *binding) reserve(root *shape, n int) {
	// Shapes with the same dense types share a table, and all share sparse sets.
	type need struct {
		template *core.Template
		rows     int
	}
	var needs []*need
	byTypes := map[string]*need{}
	count := func(key string, template func() *core.Template) {
		if byTypes[key] == nil {
			byTypes[key] = &need{template: template()}
			needs = append(needs, byTypes[key])
		}
		byTypes[key].rows += n
	}
	var visit func(*shape)
	visit = func(s *shape) {
		var dense []registry.TypeID
		for _, p := range s.parts {
			if !p.core.IsSparse() {
				dense = append(dense, p.id)
			} else if root.node.entities > 1 {
				count(fmt.Sprint(p.id), func() *core.Template { return b.world.NewTemplate([]*core.Type{p.core}) })
			}
		}
		slices.Sort(dense)
		b.template(s)
		count(fmt.Sprint(dense), func() *core.Template { return b.template(s) })
		for owner := s.node; owner != nil; owner = owner.base {
			for _, child := range owner.children {
				visit(child)
			}
		}
	}
	visit(root)
	if root.node.entities > 1 {
		b.world.NewTemplate(nil).Reserve(n * root.node.entities) // for the ids
	}
	for _, need := range needs {
		need.template.Reserve(need.rows)
	}
	if root.node.entities > 1 {
		b.world.ReserveParents(n * (root.node.entities - 1))
	}
	b.spareTrees.give(slices.Grow(b.spareTrees.take(), root.node.entities))
}
