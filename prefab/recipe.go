package prefab

import (
	"fmt"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/origin"
	"github.com/muster/muster/registry"
)

// A recipe is the components of one entity: a prefab's own, or a variant of them
// with a child line's or a spawn's overrides. Its children are its node's.
type recipe struct {
	node  *node
	parts []part

	pins []pin

	// A child has the prefab whose line made it, and comes offset entities after its root.
	in     *node
	offset int32

	ownsRefs bool // The last of its lists of refs is its own.
	refs     *refList

	// These are made on first use.
	template *core.Template
	given    *origin.Given
}

// A pin is a field that an override set or, with adds, a component that it asked for.
type pin struct {
	id   registry.TypeID
	path string
	adds bool
}

// variant returns a recipe that shares the parts of s.
func (s *recipe) variant() *recipe {
	return &recipe{node: s.node, parts: s.parts, refs: s.refs, pins: slices.Clip(s.pins)}
}

// connected reports whether a spawn has refs to replace or links to make.
func (s *recipe) connected() bool { return s.refs != nil || s.node.connected }

// hasRefs reports whether the entity itself has refs to follow, in its values or its links.
func (s *recipe) hasRefs() bool { return s.refs != nil || len(s.node.links) > 0 }

// name returns the entity's Name, if it has one.
func (s *recipe) name() (string, bool) {
	for _, p := range s.parts {
		if name, ok := p.value.Addr().Interface().(*registry.Name); ok {
			return string(*name), true
		}
	}
	return "", false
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
				s.parts = append(s.parts, typeOf(t).defaultPart())
			}
		}
	}
}

// include adds a type's default, with what it requires, unless s has the type.
func (s *recipe) include(t componentType) {
	if s.index(t.id) < 0 {
		s.parts = append(s.parts, t.defaultPart())
		s.addRequired()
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
		origin.Kind.Of(b.world).Reserve(b.world)
	}
}
