package inspect

import (
	"cmp"
	"net/url"
	"slices"
	"time"

	"github.com/muster/muster/archetype"
	"github.com/muster/muster/internal/core"
)

const (
	maxStores = 200 // listed of each kind
	keySize   = 4   // what a table keeps for each row beside its values
)

// A store is a table or a sparse set. Its memory leaves out what values point to.
type store struct {
	Types    []string `json:"types,omitempty"`
	Entities int      `json:"entities"`
	Used     int64    `json:"used"`
	Reserved int64    `json:"reserved"`

	mask archetype.Mask
}

// stores sums up all the stores of a kind, and lists the largest.
type stores struct {
	Count    int     `json:"count"`
	Used     int64   `json:"used"`
	Reserved int64   `json:"reserved"`
	Largest  []store `json:"largest,omitempty"`
}

func (s *stores) add(one store) {
	s.Count++
	s.Used += one.Used
	s.Reserved += one.Reserved
	if s.Largest = append(s.Largest, one); len(s.Largest) >= 2*maxStores {
		s.trim()
	}
}

func (s *stores) trim() {
	slices.SortStableFunc(s.Largest, func(a, b store) int { return cmp.Compare(b.Reserved, a.Reserved) })
	s.Largest = s.Largest[:min(len(s.Largest), maxStores)]
}

type storageReply struct {
	Tables stores `json:"tables"`
	Sparse stores `json:"sparse"`
}

func readStorage(url.Values) (task, error) {
	var r storageReply
	next := 0
	return func(g *game, deadline time.Time) (any, error) {
		for tables := g.core.Tables(); next < len(tables); {
			if t := tables[next]; t.Cap() > 0 {
				r.Tables.add(tableStore(g.core, t))
			}
			if next++; next%stride == 0 && !time.Now().Before(deadline) {
				return nil, errUnfinished
			}
		}
		r.Tables.trim()
		for i := range r.Tables.Largest {
			s := &r.Tables.Largest[i]
			for id := range s.mask.All() {
				s.Types = append(s.Types, typeName(g.core.TypeByID(id)))
			}
		}
		for _, t := range g.core.Types() {
			if t.IsSparse() && !t.IsRelation() {
				r.Sparse.add(sparseStore(t))
			}
		}
		r.Sparse.trim()
		return r, nil
	}, nil
}

func tableStore(w *core.World, t *archetype.Table) store {
	size := int64(keySize)
	for _, id := range t.Columns() {
		size += int64(w.TypeByID(id).GoType().Size())
	}
	return store{Entities: t.Len(), Used: size * int64(t.Len()), Reserved: size * int64(t.Cap()), mask: t.Mask()}
}

func sparseStore(t *core.Type) store {
	set, size := t.SparseSet(), int64(t.GoType().Size())+2*keySize // a key and its place in the index
	return store{Types: []string{typeName(t)}, Entities: set.Len(), Used: size * int64(set.Len()), Reserved: int64(set.Bytes())}
}
