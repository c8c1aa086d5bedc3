package core

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/muster/muster/internal/container"
)

// MaxColumns is the most components that a query hands out.
const MaxColumns = 8

// An Op is the condition that a Term sets.
type Op uint8

// The conditions. Column and Optional come first in a query, and also name the
// values that it hands out.
const (
	Column Op = iota + 1
	Optional
	With
	Without
	LinkedTo     // has a link to the next of the Selection's targets
	AnyComponent // has some component
	Never
	IncludeDisabled // sets no condition, and lifts the one against disabled entities
)

// A Term is one condition of a query. A query is a conjunction of clauses, and
// a clause is a Term and the following ones that have Or set.
type Term struct {
	Op   Op
	Or   bool
	ByID bool    // whether Ref is a type's id, or its Key
	Ref  uintptr // a type that need not exist yet
}

// A Selection is a query, with the targets of its LinkedTo terms. Those stay
// out of the query so that ten thousand targets share one.
type Selection struct {
	query  *query
	target ID
	more   *[]ID
}

// A query is the World's one record of a list of terms.
type query struct {
	w     *World
	stamp atomic.Uint64 // This is the planStamp that plan is up to date with.
	plan  *plan
	// onlyColumns has the type of each term, once they all exist, if every term
	// is a Column of an ordinary type. A question about one entity then needs no plan.
	onlyColumns atomic.Pointer[[MaxColumns]*Type]
	hash        uint64
	terms       []Term
	mu          sync.Mutex
}

// Select returns the Selection for some terms, with a target for each LinkedTo
// among them. It changes no part of the World that a reader can see.
func (w *World) Select(terms []Term, targets []ID) Selection {
	s := Selection{query: w.intern(terms)}
	if len(targets) > 0 {
		s.target = targets[0]
	}
	if len(targets) > 1 {
		more := container.Trimmed(targets[1:])
		s.more = &more
	}
	return s
}

// Narrow returns s with further terms, none of them a column or a LinkedTo.
func (s Selection) Narrow(more []Term) Selection {
	s.query = s.World().intern(append(append(make([]Term, 0, 16), s.query.terms...), more...))
	return s
}

// World returns the World that s selects from.
func (s Selection) World() *World {
	if s.query == nil {
		panic(errZeroView)
	}
	return s.query.w
}

func (s *Selection) targetAt(i int) ID {
	if i == 0 {
		return s.target
	}
	return (*s.more)[i-1]
}

// A querySet finds queries by their terms. Reading takes no lock. It holds only
// what can be worked out again, so it does not rewind.
type querySet struct {
	Exempt
	blocks spareBlocks
	cells  atomic.Pointer[[]atomic.Pointer[query]] // It is open-addressed.
	mu     sync.Mutex
	n      int
}

func mixTerm(hash uint64, op Op, ref uintptr) uint64 {
	return (bits.RotateLeft64(hash, 29) ^ uint64(ref)<<3 ^ uint64(op)) * goldenRatio
}

func (w *World) intern(terms []Term) *query {
	var hash uint64
	for i := range terms {
		hash = mixTerm(hash, terms[i].Op, terms[i].Ref)
	}
	if q := w.queries.find(hash, terms); q != nil {
		return q
	}
	return w.queries.add(w, hash, terms)
}

// Known is a quick Select for a Column term for each key and then some more, of
// which at most one is a LinkedTo. It succeeds if the World has that query.
func (w *World) Known(keys []Key, more []Term, target ID) (s Selection, ok bool) {
	inline(func() {
		var hash uint64
		for _, key := range keys {
			hash = mixTerm(hash, Column, uintptr(key))
		}
		for i := range more {
			hash = mixTerm(hash, more[i].Op, more[i].Ref)
		}
		s.query = w.queries.probe(hash, func(q *query) bool {
			if len(q.terms) != len(keys)+len(more) {
				return false
			}
			for i, key := range keys {
				if t := &q.terms[i]; t.Op != Column || t.ByID || t.Ref != uintptr(key) {
					return false
				}
			}
			return slices.Equal(q.terms[len(keys):], more)
		})
	})
	s.target = target
	return s, s.query != nil
}

func (s *querySet) find(hash uint64, terms []Term) (q *query) {
	inline(func() { q = s.probe(hash, func(q *query) bool { return slices.Equal(q.terms, terms) }) })
	return q
}

// probe returns the query with a hash for which is returns true, or nil.
func (s *querySet) probe(hash uint64, is func(*query) bool) (q *query) {
	inlineInner(func() {
		cells := s.cells.Load()
		for i := hash >> 32; cells != nil; i++ {
			if q = (*cells)[i&uint64(len(*cells)-1)].Load(); q == nil || q.hash == hash && is(q) {
				return
			}
		}
	})
	return q
}

func (s *querySet) add(w *World, hash uint64, terms []Term) *query {
	w.mustExist()
	s.mu.Lock()
	defer s.mu.Unlock()
	if q := s.find(hash, terms); q != nil {
		return q
	}
	var cells []atomic.Pointer[query]
	if old := s.cells.Load(); old != nil {
		cells = *old
	}
	if s.n++; 2*s.n > len(cells) {
		grown := make([]atomic.Pointer[query], max(16, 2*len(cells)))
		for i := range cells {
			if q := cells[i].Load(); q != nil {
				q.storeIn(grown)
			}
		}
		s.cells.Store(&grown)
		cells = grown
	}
	q := &query{w: w, hash: hash, terms: container.Trimmed(terms)}
	q.storeIn(cells)
	return q
}

func (q *query) storeIn(cells []atomic.Pointer[query]) {
	for i := q.hash >> 32; !cells[i&uint64(len(cells)-1)].CompareAndSwap(nil, q); {
		i++
	}
}

// Shrink implements Owner. It drops every query. One that a kept view holds
// goes on working.
func (s *querySet) Shrink(*World) {
	s.cells.Store(nil)
	s.n = 0
	s.blocks.drop()
}

// holders returns the Selection of all the entities that have t, with t as its
// column. The World does not keep its query.
func (t *Type) holders() Selection {
	return Selection{query: &query{w: t.w, terms: []Term{{Op: Column, ByID: true, Ref: uintptr(t.id)}, {Op: IncludeDisabled}}}}
}

// Count returns the number of entities that have t.
func (t *Type) Count() int {
	if t.columns.tables == 0 {
		return t.set.Len()
	}
	return t.holders().Count()
}

// SplitColumns adds delta to the number of parallel loops over each type whose
// values s hands out. While that is not zero the type is as under a Share with
// split. No other system may write such a type, so only the loop's own is stopped.
func (s Selection) SplitColumns(delta int32) {
	for _, t := range s.plan().columns {
		if t != nil {
			t.splits.Add(delta)
		}
	}
}
