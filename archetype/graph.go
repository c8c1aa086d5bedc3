package archetype

import "github.com/muster/muster/storage"

// A Graph owns a set of Tables and the Edges between them. The zero Graph is
// not usable; call [NewGraph].
type Graph struct {
	tables []*Table
	byMask map[Mask]*Table
	routes map[[2]uint32]*Edge
	layout func(typ uint32) *storage.Layout
}

// An Edge moves rows from one Table to another.
type Edge struct {
	storage.Route
	To *Table
}

// NewGraph returns a Graph with no Tables, which asks layout about each type.
func NewGraph(layout func(typ uint32) *storage.Layout) Graph {
	return Graph{tables: make([]*Table, 1, 4), byMask: map[Mask]*Table{}, layout: layout}
}

// Tables returns every Table, indexed by ID; element 0 is nil. The slice is
// the Graph's own.
func (g *Graph) Tables() []*Table { return g.tables }

// Table returns the Table for a set of types, making it the first time.
func (g *Graph) Table(m Mask) *Table {
	t := g.byMask[m]
	if t == nil {
		t = g.Spare(m)
		g.byMask[m] = t
	}
	return t
}

// Spare makes a further Table for a set of types. No call but [Graph.Between]
// leads to it.
func (g *Graph) Spare(m Mask) *Table {
	t := &Table{id: uint32(len(g.tables)), mask: m, edges: noEdges}
	var layouts []*storage.Layout
	for typ := range m.All() {
		if l := g.layout(typ); l.Size() > 0 {
			t.columns = append(t.columns, typ)
			layouts = append(layouts, l)
		}
	}
	t.Rows = storage.NewRows(layouts)
	g.tables = append(g.tables, t)
	return t
}

// Toggle returns the Edge from t that removes typ if t has it, and else adds it.
func (g *Graph) Toggle(t *Table, typ uint32) *Edge {
	if e := t.find(typ).edge; e != nil {
		return e
	}
	e := g.Between(t, g.Table(t.mask.Toggle(typ)))
	t.link(typ, e)
	return e
}

// Between returns the Edge from one Table to a different one.
func (g *Graph) Between(from, to *Table) *Edge {
	key := [2]uint32{from.id, to.id}
	if e := g.routes[key]; e != nil {
		return e
	}
	targets := make([]int, len(from.columns))
	for i, typ := range from.columns {
		targets[i] = to.Column(typ)
	}
	e := &Edge{storage.NewRoute(&from.Rows, &to.Rows, targets), to}
	if g.routes == nil {
		g.routes = map[[2]uint32]*Edge{}
	}
	g.routes[key] = e
	return e
}
