package prefab

import (
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/deep"
	"github.com/muster/muster/internal/origin"
)

// A placer makes the entities of one spawn, and leaves their hooks to Announce.
type placer struct {
	*binding
	compiler *compiler // It made the recipes. A hook may have given the binding another.
	// With connects, placed lists the entities, each before its descendants.
	connects bool
	placed   placements
}

type placements []placement

type placement struct {
	id     core.ID
	recipe *recipe
	parent int // This is an index of placed, or -1.
}

// A family says where a child goes. The zero family is that of a root.
type family struct {
	parent core.ID
	slot   uint32
	place  int            // This is the parent's index in placed.
	lines  *origin.Roster // It is nil unless instances are live and the child has a line.
	line   int
}

// placeTree makes the entities of s, with the root as a variant of s has it, and
// with some changes. It returns the root.
func (b *binding) placeTree(s, variant *recipe, parent core.ID, changes []changed) core.ID {
	p := placer{binding: b, compiler: b.compiler, connects: variant.connected()}
	if p.connects {
		p.placed = b.sparePlacements.take()
	}
	root := p.place(s, family{parent: parent, slot: b.world.Slot(parent), place: -1})
	if variant != s || changes != nil {
		p.patch(root, s, variant, changes)
	}
	if p.connects {
		p.connect(p.placed.follow)
		p.placed.connectChanges(changes)
		clear(p.placed)
		b.sparePlacements.give(p.placed)
	}
	return root
}

func (p *placer) place(s *recipe, f family) core.ID {
	id := p.template(s).Place()
	if f.slot != 0 {
		p.world.Attach(id.Home(), f.slot)
	}
	own := family{parent: id, slot: id.Home(), place: len(p.placed)}
	if p.connects {
		p.placed = append(p.placed, placement{id, s, f.place})
	}
	if p.live {
		own.lines = p.compiler.rosterOf(s.node)
		o := origin.Origin{Library: p.owner, Given: s.describe(), Children: own.lines}
		if f.lines != nil {
			o.Maker, o.Siblings, o.Line = f.parent, f.lines, int32(f.line)
		}
		origin.Kind.Of(p.world).Set(p.world, id.Home(), o)
	}
	if s.node.entities > 1 {
		p.placeChildren(s.node, own)
	}
	return id
}

func (p *placer) placeChildren(n *node, f family) {
	if n.inherited > 0 {
		p.placeChildren(n.base, f)
	}
	for i, child := range n.children {
		f.line = n.inherited + i
		p.place(child, f)
	}
}

// patch turns a root just placed from s into one of the variant, which saves making
// a template for a single spawn, and then gives it the changes.
func (p *placer) patch(root core.ID, s, variant *recipe, changes []changed) {
	slot := root.Home()
	for i, part := range variant.parts {
		if i >= len(s.parts) || part != s.parts[i] {
			part.core.Place(slot, part.detached().address())
		}
	}
	for _, c := range changes {
		c.typ.Place(slot, c.value)
	}
	for _, c := range changes {
		if c.added {
			c.typ.AddRequired(slot)
		}
	}
	if p.live {
		variant = variant.withChanges(changes)
		p.give(root, variant.describe())
	}
	if p.connects {
		p.placed[0].recipe = variant
	}
}

func (b *binding) give(id core.ID, given *origin.Given) {
	o := origin.Of(b.world, id)
	o.Given = given
	origin.Put(b.world, id, o)
}

// follow returns the entity that a ref of the i'th placed one leads to.
func (placed placements) follow(i int, r *ref) core.ID {
	var last *recipe
	for range r.climb {
		if last, i = placed[i].recipe, placed[i].parent; i < 0 {
			return core.ID{}
		}
	}
	return placed[i+r.targetFrom(last).offset].id
}

// connect replaces the placeholders in the placed entities, and makes their links.
// Outer prefabs come first, and so their links win.
func (p *placer) connect(follow func(i int, r *ref) core.ID) {
	for i, at := range p.placed {
		s := at.recipe
		if !s.hasRefs() {
			continue
		}
		find := func(r *ref) core.ID { return follow(i, r) }
		replace := s.replacer(find)
		for _, part := range s.parts {
			if part.refers {
				deep.Remap(part.goType, part.core.At(at.id.Home()), replace)
			}
		}
		for _, l := range s.node.links {
			if source, target := find(&l.source), find(&l.target); mayLink(l.core, source, target) {
				value := l.core.LinkSlots(source.Home(), target.Home())
				if l.core.CloneInto(value, l.address()); l.refers {
					deep.Remap(l.goType, value, replace)
				}
			}
		}
		if p.live {
			p.give(at.id, s.describeFor(find))
		}
	}
}

// connectChanges replaces the placeholders that an Edit has copied into the root's values.
func (placed placements) connectChanges(changes []changed) {
	for _, c := range changes {
		root := placed[0]
		deep.Remap(c.typ.GoType(), c.typ.At(root.id.Home()), root.recipe.replacer(func(r *ref) core.ID { return placed.follow(0, r) }))
	}
}

// mayLink reports whether a link would neither overwrite nor replace another.
func mayLink(relation *core.Type, source, target core.ID) bool {
	if _, existing := relation.FirstTarget(source); existing != nil && relation.IsExclusive() {
		return false
	}
	return relation.LinkValue(source, target) == nil
}

// replacer returns the function that turns the placeholders of s into entities.
func (s *recipe) replacer(find func(*ref) core.ID) func(core.ID) core.ID {
	return func(id core.ID) core.ID {
		if r := s.refs.find(id); r != nil {
			return find(r)
		}
		return id
	}
}
