package prefab

import (
	"fmt"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
)

// A recipe is the components of one entity: a prefab's own, or a variant of them
// with a child line's or a spawn's overrides. Its children are its node's.
type recipe struct {
	node  *node
	parts []part

	line      childLine   // for a child, the line that made it
	overrides []Overrides // for LiveInstances, those that made it

	template *core.Template // made at the first spawn
}

func (s *recipe) index(id registry.TypeID) int {
	return slices.IndexFunc(s.parts, func(p part) bool { return p.id == id })
}

// put replaces the part of p's type, or adds p.
func (s *recipe) put(p part) {
	if i := s.index(p.id); i >= 0 {
		s.parts[i] = p
	} else {
		s.parts = append(s.parts, p)
	}
}

// addRequired adds the default of each type that the parts require and lack.
func (s *recipe) addRequired() {
	for _, p := range s.parts {
		for _, t := range p.core.Required() {
			if s.index(registry.TypeID(t.ID())) < 0 {
				s.parts = append(s.parts, part{typeOf(t), t.Default()})
			}
		}
	}
}

// template returns the template of s.
func (b *binding) template(s *recipe) *core.Template {
	if s.template == nil {
		s.template = b.newTemplate(s)
	}
	return s.template
}

func (b *binding) newTemplate(s *recipe) *core.Template {
	parts := s.parts
	if own := s.node.recipe; s != own && slices.Equal(parts, own.parts) {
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

// place makes the entities of s, parents first, under the one in a slot unless
// that is 0. It returns their root, and leaves their hooks to Announce.
func (b *binding) place(s *recipe, parent uint32) core.ID {
	id := b.template(s).Place()
	b.noteOrigin(id, s)
	if parent != 0 {
		b.world.Attach(id.Home(), parent)
	}
	b.placeChildren(s.node, id.Home())
	return id
}

func (b *binding) noteOrigin(id core.ID, s *recipe) {
	if b.live {
		origins.Of(b.world).Set(b.world, id.Home(), origin{owner: b.owner, recipe: s})
	}
}

func (b *binding) placeChildren(n *node, parent uint32) {
	if n.base != nil && n.base.entities > 1 {
		b.placeChildren(n.base, parent)
	}
	for _, child := range n.children {
		b.place(child, parent)
	}
}

// patch turns an entity just placed from s into one of the variant, which saves
// making a template for a single spawn.
func (b *binding) patch(e registry.Entity, s, variant *recipe) {
	for i, p := range variant.parts {
		if p != s.parts[i] {
			own, _ := p.on(e)
			own.value.Set(p.detached().value)
		}
	}
	b.noteOrigin(core.ID(e), variant)
}

// reserve makes room for n spawns of root in all.
func (b *binding) reserve(root *recipe, n int) {
	// Recipes with the same dense types share a table, and all share sparse sets.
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
	var visit func(*recipe)
	visit = func(s *recipe) {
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
	if b.live {
		origins.Of(b.world).Reserve(b.world)
	}
}
