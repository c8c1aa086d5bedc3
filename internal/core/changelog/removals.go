package changelog

import (
	"sort"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/entity"
)

// Removals lists the entities that lost a type, by id, since their slots may be
// in use again. The zero value is empty.
type Removals struct {
	entries   []removal // They are in order of tick.
	forgotten int       // This many entries at the start no longer count.
}

type removal struct {
	id   entity.ID
	tick uint64
}

// Full reports whether the next Add will need more memory.
func (r *Removals) Full() bool { return len(r.entries) == cap(r.entries) }

// Add records a removal.
func (r *Removals) Add(id entity.ID, tick uint64) { r.entries = append(r.entries, removal{id, tick}) }

func (r *Removals) held() []removal { return r.entries[r.forgotten:] }

func (r *Removals) period(after, upTo uint64) []removal {
	list := r.held()
	list = list[sort.Search(len(list), func(i int) bool { return list[i].tick > after }):]
	return list[:sort.Search(len(list), func(i int) bool { return list[i].tick > upTo })]
}

// Count returns the number of removals in a period, repeated ids included.
func (r *Removals) Count(after, upTo uint64) int { return len(r.period(after, upTo)) }

// An IDSet is distinct ids in the order found, and can be filled again and again.
type IDSet struct {
	IDs   []entity.ID
	index container.HashIndex // It gives each id's place in IDs, plus one.
}

// Collect fills set with the entities that had a removal in a period.
func (r *Removals) Collect(set *IDSet, after, upTo uint64) {
	list := r.period(after, upTo)
	set.IDs = set.IDs[:0]
	set.index.Reset(len(list))
	for _, e := range list {
		if hash := e.id.Hash(); set.index.Find(hash, func(i uint32) bool { return set.IDs[i-1] == e.id }) == 0 {
			set.IDs = append(set.IDs, e.id)
			set.index.Insert(hash, uint32(len(set.IDs)))
		}
	}
}

// Forget lets go of the removals up to a tick.
func (r *Removals) Forget(upTo uint64) {
	if r.forgotten += r.Count(0, upTo); 2*r.forgotten >= len(r.entries) {
		r.CopyFrom(r)
	}
}

// Shrink frees the memory that is not in use.
func (r *Removals) Shrink() { r.entries, r.forgotten = container.Trimmed(r.held()), 0 }

// CopyFrom gives r the removals of src.
func (r *Removals) CopyFrom(src *Removals) {
	r.entries, r.forgotten = append(r.entries[:0], src.held()...), 0
}
