package deep

// Invariant for unsafe: the addresses in a trail are compared, and never followed.

import (
	"sync"
	"unsafe"

	"github.com/muster/muster/internal/typeinfo"
)

// A trail is the pairs of references that one comparison has entered.
type trail struct {
	seen  map[visit]bool
	order []visit // order holds the keys of seen, oldest first.
}

type visit struct {
	t      *typeinfo.Type
	a, b   unsafe.Pointer
	length int // length tells apart slices that start at one address.
}

var trails = sync.Pool{New: func() any { return &trail{seen: map[visit]bool{}} }}

func newTrail() *trail { return trails.Get().(*trail) }

func (tr *trail) release() {
	tr.rewind(0)
	trails.Put(tr)
}

// add records v, and reports whether it is new.
func (tr *trail) add(v visit) bool {
	if tr.seen[v] {
		return false
	}
	tr.seen[v], tr.order = true, append(tr.order, v)
	return true
}

// rewind forgets all but the first n visits.
func (tr *trail) rewind(n int) {
	for _, v := range tr.order[n:] {
		delete(tr.seen, v)
	}
	clear(tr.order[n:])
	tr.order = tr.order[:n]
}

// try runs a comparison whose failure does not end the whole. The pairs that a
// failed one entered are forgotten, since they may not be equal. tr may be nil.
func (tr *trail) try(compare func() bool) bool {
	if tr == nil {
		return compare()
	}
	n := len(tr.order)
	ok := compare()
	if !ok {
		tr.rewind(n)
	}
	return ok
}
