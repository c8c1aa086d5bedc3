package prefab

import (
	"hash/fnv"
	"slices"
	"strconv"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/origin"
	"github.com/muster/muster/registry"
)

// Of returns the name of the prefab that e was spawned from, by a library with
// [LiveInstances]. A clone, and an entity loaded from a save, keep it. For any
// other entity it returns "".
func Of(w *registry.World, e registry.Entity) string {
	if o := origin.Of((*core.World)(w), core.ID(e)); o.Given != nil {
		return o.Given.Prefab
	}
	return ""
}

func (p part) remembered() origin.Value { return origin.Value{Type: p.core, Data: p.value} }

func partOf(v origin.Value) part { return part{componentType: typeOf(v.Type), value: v.Data} }

// describe returns the values that s gives, with placeholders for its refs.
func (s *recipe) describe() *origin.Given {
	if s.given == nil {
		s.given = &origin.Given{Prefab: s.node.Name.Text, Values: make([]origin.Value, len(s.parts))}
		for i, p := range s.parts {
			s.given.Values[i] = p.remembered()
		}
		for _, pin := range s.pins {
			s.given.Pins = append(s.given.Pins, origin.Pin{Value: s.given.Values[s.index(pin.id)], Path: pin.path, Adds: pin.adds})
		}
	}
	return s.given
}

// describeFor is describe for one entity, whose refs lead where find says.
func (s *recipe) describeFor(find func(*ref) core.ID) *origin.Given {
	if !s.hasRefs() {
		return s.describe()
	}
	var targets []origin.Target
	seen := map[*ref]core.ID{}
	noting := func(r *ref) core.ID {
		id, ok := seen[r]
		if !ok {
			id = find(r)
			seen[r], targets = id, append(targets, origin.Target{Path: r.path(), Entity: id})
		}
		return id
	}
	given := *s.describe()
	for _, l := range s.node.links {
		given.Links = append(given.Links, origin.Link{Value: l.remembered(), Source: noting(&l.source), Target: noting(&l.target)})
	}
	own := given.Followed(s.replacer(noting))
	own.Targets = targets
	return own
}

// path names r as seen from the entity that holds it.
func (r *ref) path() string { return literal.Ref{Up: r.climb, Steps: r.Steps}.String() }

// byName reports whether r leads to the same child whatever the order of the lines.
func (r *ref) byName() bool {
	return !slices.ContainsFunc(r.Steps, func(s literal.Step) bool { return s.Place > 0 })
}

// pinned returns a variant of s with the fields that some earlier overrides set.
// One that no longer fits is skipped, but stays for a later version.
func (s *recipe) pinned(pins []origin.Pin) *recipe {
	if len(pins) == 0 {
		return s
	}
	v := s.variant()
	v.parts, v.pins = slices.Clone(v.parts), nil
	for _, pin := range pins {
		t := typeOf(pin.Type)
		if pin.Adds {
			v.include(t)
		}
		if f, ok := literal.Find(t.goType, pin.Path); ok && v.index(t.id) >= 0 {
			p := &v.parts[v.index(t.id)]
			*p = p.copy()
			f.In(p.value).Set(f.In(pin.Data))
		}
	}
	v.describe().Pins = pins
	return v
}

// rosterOf returns the child lines of a prefab that is not broken.
func (c *compiler) rosterOf(n *node) *origin.Roster {
	if n.roster != nil {
		return n.roster
	}
	n.roster = &origin.Roster{Prefab: n.Name.Text, Lines: make([]origin.Line, n.childCount())}
	for owner := n; owner != nil; owner = owner.base {
		for i, child := range owner.children {
			overrides := fnv.New64a()
			for param := range owner.Children[i].Params {
				_, _ = overrides.Write([]byte(strconv.Quote(param.Text)))
			}
			name, _ := child.name()
			if owner.Imported != nil {
				name = owner.Imported.Children[i].Key
			}
			n.roster.Lines[owner.inherited+i] = origin.Line{Prefab: child.node.Name.Text, Name: name, Overrides: overrides.Sum64()}
		}
	}
	if c.rosters == nil {
		c.rosters = map[*origin.Roster]*node{}
	}
	c.rosters[n.roster] = n
	return n.roster
}

// matchLines gives the place among the next lines of each old one, or -1. A child
// is known by its prefab and name. Among several with the same, lines that read
// the same are paired first, and then the rest in order.
func matchLines(old, next []origin.Line) []int {
	match := slices.Repeat([]int{-1}, len(old))
	taken := make([]bool, len(next))
	for _, mask := range []uint64{^uint64(0), 0} {
		free := map[origin.Line][]int{}
		for i, line := range next {
			if line.Overrides &= mask; !taken[i] {
				free[line] = append(free[line], i)
			}
		}
		for i, line := range old {
			if line.Overrides &= mask; match[i] < 0 && len(free[line]) > 0 {
				match[i], free[line] = free[line][0], free[line][1:]
				taken[match[i]] = true
			}
		}
	}
	return match
}
