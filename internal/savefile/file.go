package savefile

import (
	"iter"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/entity"
)

// A File is a save that has passed every check. Its entities are numbered from
// 0, in the order of IDs, which is also that of Groups.
type File struct {
	Checksum  uint64
	Types     []Type
	Len       int
	IDs       []entity.Run
	Groups    []Group
	Sets      []Set
	Parents   Numbers // a child, then its parent
	Relations []Relation
	Resources []Column

	Origins Value    // It has no Layout if the file does not say where its entities came from.
	Given   []Column // These are the values that prefabs gave them.
}

// A Type is a named component, relation or resource.
type Type struct {
	Name    string
	Version uint32
	Layout  *Layout
}

// A Column is N values of one type.
type Column struct {
	Type   int // its place in File.Types
	Layout *Layout
	N      int
	Data   []byte // nothing if the layout is empty
}

// A Group is N entities, from number First on, with a component in each column.
type Group struct {
	First, N int
	Columns  []Column
}

// A Set is a component that some entities have, in an order of its own.
type Set struct {
	Column
	Members Numbers
}

// A Relation is links in the order made, with a value for each.
type Relation struct {
	Column
	Sources Numbers // each once, in order of iteration
	Pairs   Numbers // a source, then its target
}

// Numbers is a list of entities, by number.
type Numbers []byte

// Len returns the length of the list.
func (n Numbers) Len() int { return len(n) / 4 }

// At returns the i'th number.
func (n Numbers) At(i int) int { return int(le.Uint32(n[4*i:])) }

// Pairs yields the numbers two at a time.
func (n Numbers) Pairs() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i := 0; i < n.Len() && yield(n.At(i), n.At(i+1)); {
			i += 2
		}
	}
}

// AllIDs returns the id of each entity.
func (f *File) AllIDs() []core.ID {
	ids := make([]core.ID, 0, f.Len)
	for _, run := range f.IDs {
		for i := range run.Len() {
			ids = append(ids, run.At(i))
		}
	}
	return ids
}

// Values yields each value with its place in the column.
func (c Column) Values() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		data := c.Data
		for i := range c.N {
			v := Value{c.Layout, nil}
			if !c.Layout.IsEmpty() {
				v, data = Cut(c.Layout, data)
			}
			if !yield(i, v) {
				return
			}
		}
	}
}
