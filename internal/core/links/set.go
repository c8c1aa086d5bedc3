// Package links holds directed links between slots: the hierarchy as a [Tree],
// and each relation as a [Relation]. It knows nothing else of entities.
package links

import (
	"slices"

	"github.com/muster/muster/internal/container"
)

// An End is one of the two ends of a link.
type End uint8

// The ends.
const (
	Source End = iota
	Target
)

// A Set is a set of links, each numbered from 1. A link is in two Lists, one at
// either end. The number of one that is cut is not used again before Recycle.
type Set struct {
	all     []link // Element 0 is no link.
	lists   [2]container.Paged[List]
	pool    pool
	free    []uint32
	retired []uint32 // These are cut, and wait for Recycle.
	made    uint64
}

type link struct {
	end, position [2]uint32 // These are its slots, and its positions in their Lists.
	serial        uint64    // This is its place in the order made, or 0 once it is cut.
}

// Len returns the number of links.
func (s *Set) Len() int { return max(len(s.all)-1, 0) - len(s.free) - len(s.retired) }

// Numbers returns a number greater than that of every link.
func (s *Set) Numbers() uint32 { return uint32(len(s.all)) }

// Serial returns a link's place in the order made, from 1, or 0 if it is cut.
func (s *Set) Serial(l uint32) uint64 { return s.all[l].serial }

// Slot returns the slot at one end of a link, or 0 for link 0.
func (s *Set) Slot(l uint32, end End) uint32 { return s.all[l].end[end&1] }

// List returns the List of a slot at one end, or nil if it has no link there.
// The pointer is good until Shrink.
func (s *Set) List(slot uint32, end End) *List {
	if l := s.lists[end&1].Find(slot); l != nil && l.live != 0 {
		return l
	}
	return nil
}

// At returns the entry at a position of a List.
func (s *Set) At(l *List, position uint32) Entry { return s.pool.entries[l.start+position] }

// Entries returns the entries of a List. The slice is good until the next change.
func (s *Set) Entries(l *List) []Entry { return s.pool.of(l) }

// Seek returns the first position, from the given one on, that has a link. If
// there is none before end, the result is end or more.
func (s *Set) Seek(l *List, position, end uint32) uint32 {
	for position < end {
		e := s.pool.entries[l.start+position]
		if e.Link&gapBit == 0 {
			break
		}
		position = e.Other
	}
	return position
}

// from returns the first link of a List from a position on, or 0.
func (s *Set) from(l *List, position uint32) uint32 {
	if position = s.Seek(l, position, l.length); position < l.length {
		return s.At(l, position).Link
	}
	return 0
}

// First returns the oldest link that has a slot at one end, or 0.
func (s *Set) First(slot uint32, end End) uint32 {
	if l := s.List(slot, end); l != nil {
		return s.from(l, 0)
	}
	return 0
}

// Next returns the link that comes after one that stands, at one end, or 0.
func (s *Set) Next(l uint32, end End) uint32 {
	return s.from(s.lists[end].Find(s.all[l].end[end]), s.all[l].position[end]+1)
}

// Prev returns the link that comes before one that stands, at one end, or 0.
func (s *Set) Prev(l uint32, end End) uint32 {
	before := s.pool.of(s.lists[end].Find(s.all[l].end[end]))[:s.all[l].position[end]]
	if n := len(before); n > 0 && before[n-1].IsGap() {
		before = before[:before[n-1].Link&^gapBit]
	}
	if len(before) == 0 {
		return 0
	}
	return before[len(before)-1].Link
}

// Count returns the number of links that have a slot at one end.
func (s *Set) Count(slot uint32, end End) int { return int(s.lists[end&1].Get(slot).live) }

// add makes a link, last in both its Lists.
func (s *Set) add(source, target uint32) uint32 {
	l := uint32(max(len(s.all), 1))
	if n := len(s.free) - 1; n >= 0 {
		l, s.free = s.free[n], s.free[:n]
	}
	for len(s.all) <= int(l) {
		s.all = append(s.all, link{})
		s.pool.reserve(entriesPerLink * len(s.all))
	}
	s.made++
	k := &s.all[l]
	k.end[Source], k.end[Target], k.serial = source, target, s.made
	k.position[Source] = s.append(s.lists[Source].At(source), Entry{target, l})
	k.position[Target] = s.append(s.lists[Target].At(target), Entry{source, l})
	return l
}

// append adds an entry to a List, and returns its position.
func (s *Set) append(l *List, e Entry) uint32 {
	p, n := &s.pool, l.length
	if n&(n-1) == 0 {
		s.makeRoom(n + 1)
		start := p.take(n + 1)
		copy(p.entries[start:], p.of(l))
		p.give(*l)
		l.start = start
	}
	p.entries[l.start+n] = e
	l.length, l.live = n+1, l.live+1
	return n
}

// cut takes a link out of its Lists and retires it.
func (s *Set) cut(l uint32) {
	k := &s.all[l]
	k.serial = 0
	for end := range k.end {
		s.pool.cut(s.lists[end].Find(k.end[end]), k.position[end])
	}
	s.retired = append(s.retired, l)
}

// Retired returns the number of links that wait for Recycle.
func (s *Set) Retired() int { return len(s.retired) }

// Recycle lets the numbers of the cut links be used again, and closes up the
// Lists that are half gaps. No walk may be open.
func (s *Set) Recycle() {
	for _, l := range s.retired {
		for end := range s.lists {
			if list := s.lists[end].Find(s.all[l].end[end]); list.live <= list.length/2 {
				if list.live > 0 {
					s.makeRoom(list.live)
				}
				old := *list
				*list = s.packed(&s.pool, &s.pool, old, end)
				s.pool.give(old)
			}
		}
		s.free = append(s.free, l)
	}
	s.retired = s.retired[:0]
}

// packed returns a List with the links of old and no gaps, in a new block.
func (s *Set) packed(to, from *pool, old List, end int) (l List) {
	if old.live == 0 {
		return List{}
	}
	l = List{start: to.take(old.live), live: old.live}
	for _, e := range from.of(&old) {
		if !e.IsGap() {
			to.entries[l.start+l.length], s.all[e.Link].position[end] = e, l.length
			l.length++
		}
	}
	return l
}

// reserve makes room for n links in all, between slots below the given one.
func (s *Set) reserve(n, slots int) {
	for end := range s.lists {
		s.lists[end].Reserve(slots)
	}
	s.pool.reserve(entriesPerLink * (n + 1))
	s.all = slices.Grow(s.all, max(n+1-len(s.all), 0))
	s.free = slices.Grow(s.free, max(n-len(s.free), 0))
	s.retired = slices.Grow(s.retired, max(n-len(s.retired), 0))
}

func (s *Set) clear() { s.copyFrom(&Set{made: s.made}) }

// shrink drops the unused links at the end, and packs the Lists. No link may be retired.
func (s *Set) shrink() {
	n := len(s.all)
	for n > 0 && s.all[n-1].serial == 0 {
		n--
	}
	s.all, s.free, s.retired = container.Trimmed(s.all[:n]), nil, nil
	for l := n - 1; l > 0; l-- {
		if s.all[l].serial == 0 {
			s.free = append(s.free, uint32(l))
		}
	}
	var fresh pool
	for end := range s.lists {
		for slot, list := range s.lists[end].All() {
			*s.lists[end].At(slot) = s.packed(&fresh, &s.pool, list, end)
		}
		s.lists[end].Shrink()
	}
	s.pool = pool{entries: container.Trimmed(fresh.entries)}
}

func (s *Set) copyFrom(src *Set) {
	s.all = append(s.all[:0], src.all...)
	s.free, s.retired = append(s.free[:0], src.free...), append(s.retired[:0], src.retired...)
	for end := range s.lists {
		s.lists[end].CopyFrom(&src.lists[end])
	}
	s.pool.copyFrom(&src.pool)
	s.made = src.made
}
