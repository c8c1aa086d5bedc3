package view

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
)

// An item is one entity of a loop with an order of its own. R is a pointer or a
// Row, and so is laid out as one pointer for each column.
type item[R any] struct {
	id   core.ID
	row  R
	slot uint32
}

func (it *item[R]) values() []core.Pointer {
	return core.SliceAt[core.Pointer](core.Addr(&it.row), int(core.SizeOf[R]()/core.SizeOf[core.Pointer]()))
}

// A lineup is the working memory of such a loop. Between loops it holds no address.
type lineup[R any] struct {
	items, spare []item[R]

	// This is the order that the last sort left, which the next one starts from.
	slots []uint32
	ranks container.Paged[uint32] // It gives each of those slots' index there.

	source rand.PCG
	random *rand.Rand
}

func sorted[R any](sel core.Selection, cmp func(a, b R) int, yield func(registry.Entity, R) bool) {
	if cmp == nil {
		panic(errors.New("muster: Sorted: the function is nil"))
	}
	loop := sel.Revisit()
	defer loop.Close()
	spare, key := lineups.Of(sel.World()), lineupKey{sel.Identity(), core.KeyFor[R](), core.CodeOf(cmp)}
	l := takeLineup[R](spare, key)
	defer l.giveBack(spare, key)
	l.gather(sel)
	l.spare = slices.Grow(l.spare, len(l.items))[:len(l.items)]
	mergeSort(l.items, l.spare, cmp)
	l.remember()
	l.visit(&loop, yield)
}

func shuffled[R any](sel core.Selection, seed uint64, yield func(registry.Entity, R) bool) {
	loop := sel.Revisit()
	defer loop.Close()
	spare, key := lineups.Of(sel.World()), lineupKey{row: core.KeyFor[R]()}
	l := takeLineup[R](spare, key)
	defer l.giveBack(spare, key)
	if l.gather(sel); l.random == nil {
		l.random = rand.New(&l.source)
	}
	l.source.Seed(seed, seed*0x9e3779b97f4a7c15)
	l.random.Shuffle(len(l.items), func(i, j int) { l.items[i], l.items[j] = l.items[j], l.items[i] })
	l.visit(&loop, yield)
}

// gather lists the matches: those of the last sort in its order, and then the rest.
func (l *lineup[R]) gather(sel core.Selection) {
	items, w := slices.Grow(l.items, len(l.slots))[:len(l.slots)], sel.World()
	var c core.Cursor
	returned := 0
	for c.Open(sel); c.Next(); {
		for i, slot := range c.Slots() {
			rank := len(items)
			if last := int(l.ranks.Get(slot)); last < len(l.slots) && l.slots[last] == slot {
				rank = last
				returned++
			} else {
				items = append(items, item[R]{})
			}
			it := &items[rank]
			it.id, it.slot = w.LiveID(slot), slot
			for k, values := 0, it.values(); k < len(values); k++ {
				values[k] = core.Advance(c.Base[k%core.MaxColumns], uintptr(i)*c.Stride[k%core.MaxColumns])
			}
		}
	}
	if returned < len(l.slots) {
		items = slices.DeleteFunc(items, func(it item[R]) bool { return it.slot == 0 })
	}
	l.items = items
}

func (l *lineup[R]) remember() {
	l.slots = slices.Grow(l.slots[:0], len(l.items))[:len(l.items)]
	for rank := range l.items {
		slot := l.items[rank].slot
		l.slots[rank], *l.ranks.At(slot) = slot, uint32(rank)
	}
}

func (l *lineup[R]) visit(loop *core.Revisit, yield func(registry.Entity, R) bool) {
	for i := range l.items {
		it := &l.items[i]
		if loop.Disturbed() {
			if !loop.Resume() {
				return
			} else if !loop.Find(it.id, it.values()) {
				continue
			}
		}
		if !yield(registry.Entity(it.id), it.row) {
			return
		}
	}
}

var lineups = core.NewKind[spareLineups]()

// spareLineups holds the lineups that no loop is using. They are caches, which do
// not rewind.
type spareLineups struct {
	core.Exempt
	mu   sync.Mutex
	free map[lineupKey][]any // Each is a *lineup of its key's row.
}

type lineupKey struct {
	terms uint64
	row   core.Key
	cmp   uintptr
}

// Shrink implements core.Owner.
func (s *spareLineups) Shrink(*core.World) { s.free = nil }

func takeLineup[R any](s *spareLineups, key lineupKey) *lineup[R] {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := s.free[key]
	if len(list) == 0 {
		return new(lineup[R])
	}
	s.free[key] = list[:len(list)-1]
	return list[len(list)-1].(*lineup[R])
}

func (l *lineup[R]) giveBack(s *spareLineups, key lineupKey) {
	clear(l.items)
	clear(l.spare)
	l.items, l.spare = l.items[:0], l.spare[:0]
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.free == nil {
		s.free = map[lineupKey][]any{}
	}
	s.free[key] = append(s.free[key], l)
}
