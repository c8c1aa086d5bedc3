package view_test

import (
	"maps"
	"slices"

	"github.com/muster/muster/registry"
)

// The component types of the property test: plain, with pointers, a tag, and
// one of an odd size. Each encodes one int, except the tag.
type (
	plain  struct{ N, Twice int64 }
	boxed  struct{ Words []string }
	tag    struct{}
	narrow struct{ N [3]uint16 }
	likes  struct{ N int }
	owns   struct{ N int }
)

const (
	plainKind = iota
	boxedKind
	tagKind
	narrowKind
	kinds
)

// A modelEntity is what the plain model knows of one live entity.
type modelEntity struct {
	values   map[int]int
	parent   registry.Entity
	children []registry.Entity
	out, in  [2][]registry.Entity // for likes and owns
	born     int
	dying    bool
	disabled bool
	writes   [kinds][]int // the moments of each component's addition and later writes
}

// A model is a World as maps and slices, with nothing put off.
type model struct {
	entities map[registry.Entity]*modelEntity
	links    map[modelLink]int
	clock    int
	history
}

type modelLink struct {
	relation       int
	source, target registry.Entity
}

func newModel() model {
	return model{entities: map[registry.Entity]*modelEntity{}, links: map[modelLink]int{}}
}

func (m *model) create(e registry.Entity, values map[int]int) {
	m.clock++
	m.entities[e] = &modelEntity{values: values, born: m.clock}
	for kind := range values {
		m.entities[e].writes[kind] = []int{m.next()}
	}
}

func (m *model) changeable(e registry.Entity) bool {
	return m.entities[e] != nil && !m.entities[e].dying
}

func (m *model) has(e registry.Entity, kind int) bool {
	if m.entities[e] == nil {
		return false
	}
	_, ok := m.entities[e].values[kind]
	return ok
}

func less(list []registry.Entity, e registry.Entity) []registry.Entity {
	return slices.DeleteFunc(slices.Clone(list), func(x registry.Entity) bool { return x == e })
}

func (m *model) setParent(child, parent registry.Entity) {
	c := m.entities[child]
	if c.parent == parent {
		return
	}
	if old := m.entities[c.parent]; old != nil {
		old.children = less(old.children, child)
	}
	if c.parent = parent; !parent.IsZero() {
		m.entities[parent].children = append(m.entities[parent].children, child)
	}
}

func (m *model) below(e, ancestor registry.Entity) bool {
	for ; !e.IsZero(); e = m.entities[e].parent {
		if e == ancestor {
			return true
		}
	}
	return false
}

func (m *model) link(l modelLink, value int) {
	if _, ok := m.links[l]; !ok {
		source, target := m.entities[l.source], m.entities[l.target]
		source.out[l.relation] = append(source.out[l.relation], l.target)
		target.in[l.relation] = append(target.in[l.relation], l.source)
	}
	m.links[l] = value
}

func (m *model) unlink(l modelLink) {
	source, target := m.entities[l.source], m.entities[l.target]
	source.out[l.relation] = less(source.out[l.relation], l.target)
	target.in[l.relation] = less(target.in[l.relation], l.source)
	delete(m.links, l)
}

func (m *model) erase(e registry.Entity) {
	m.setParent(e, registry.Entity{})
	for _, child := range m.entities[e].children {
		m.setParent(child, registry.Entity{})
	}
	for l := range m.links {
		if l.source == e || l.target == e {
			m.unlink(l)
		}
	}
	for kind := range kinds {
		m.drop(e, kind)
	}
	delete(m.entities, e)
}

// doomed returns, in order, everything outside set that a destroy of e takes.
func (m *model) doomed(e registry.Entity, deep bool, set map[registry.Entity]bool) (order []registry.Entity) {
	if set[e] || !m.changeable(e) {
		return nil
	}
	set[e] = true
	for _, child := range m.entities[e].children {
		if deep {
			order = append(order, m.doomed(child, deep, set)...)
		}
	}
	for _, source := range m.entities[e].in[1] {
		order = append(order, m.doomed(source, deep, set)...)
	}
	return append(order, e)
}

func (m *model) clone() model {
	c := model{entities: map[registry.Entity]*modelEntity{}, links: maps.Clone(m.links), clock: m.clock, history: m.fork()}
	for id, e := range m.entities {
		twin := *e
		twin.values, twin.children, twin.dying = maps.Clone(e.values), slices.Clone(e.children), false
		for r := range 2 {
			twin.out[r], twin.in[r] = slices.Clone(e.out[r]), slices.Clone(e.in[r])
		}
		c.entities[id] = &twin
	}
	return c
}
