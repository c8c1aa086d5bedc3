package archetype

import (
	"slices"

	"github.com/muster/muster/storage"
)

// A Table holds the entities that have one set of types.
type Table struct {
	storage.Rows
	id      uint32
	edges   []link // open addressing by type id; the length is a power of two
	linked  int
	mask    Mask
	columns []uint32
}

type link struct {
	typ  uint32
	edge *Edge
}

// noEdges stands in for a Table's first edge list. It is never written.
var noEdges = make([]link, 1)

// ID returns the Table's number in its Graph, from 1.
func (t *Table) ID() uint32 { return t.id }

// Mask returns the Table's set of types.
func (t *Table) Mask() Mask { return t.mask }

// Columns returns the type id of each column, in increasing order. A type of
// size zero has no column. The slice is the Table's own.
func (t *Table) Columns() []uint32 { return t.columns }

// Column returns the column that holds a type, or -1.
func (t *Table) Column(typ uint32) int {
	if i, ok := slices.BinarySearch(t.columns, typ); ok {
		return i
	}
	return -1
}

// find returns the place of typ in the edge list, or the free place for it.
func (t *Table) find(typ uint32) *link {
	for i := typ; ; i++ {
		if l := &t.edges[i&uint32(len(t.edges)-1)]; l.typ == typ || l.edge == nil {
			return l
		}
	}
}

func (t *Table) link(typ uint32, e *Edge) {
	if t.linked++; 2*t.linked > len(t.edges) {
		old := t.edges
		t.edges = make([]link, max(4, 2*len(old)))
		for _, l := range old {
			if l.edge != nil {
				*t.find(l.typ) = l
			}
		}
	}
	*t.find(typ) = link{typ, e}
}
