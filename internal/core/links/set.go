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

// A Set is a set of links, each numbered from 1. A link is in two ordered
// chains, one at either end:
//
//	source 4: first -> [4,7] -> [4,9]
//	                     ^
//	target 7: first -> [4,7] -> [5,7]
//
// A link that is cut keeps its forward pointers, and its number is not used
// again before Recycle. So a walk that stands on it can go on.
type Set struct {
	all     []link // Element 0 is no link.
	chains  container.Paged[[2]chain]
	free    []uint32
	retired []uint32 // These are cut, and wait for Recycle.
	made    uint64
}

type link struct {
	end, next, prev [2]uint32
	serial          uint64 // This is its place in the order made, or 0 once it is cut.
}

type chain struct{ first, last, n uint32 }

// Len returns the number of links.
func (s *Set) Len() int { return max(len(s.all)-1, 0) - len(s.free) - len(s.retired) }

// Numbers returns a number greater than that of every link.
func (s *Set) Numbers() uint32 { return uint32(len(s.all)) }

// Made returns how many links were ever made.
func (s *Set) Made() uint64 { return s.made }

// Serial returns a link's place in the order made, from 1, or 0 if it is cut.
func (s *Set) Serial(l uint32) uint64 { return s.all[l].serial }

// Slot returns the slot at one end of a link, or 0 for link 0.
func (s *Set) Slot(l uint32, end End) uint32 { return s.all[l].end[end&1] }

// Next returns the link after l in its chain at one end, or 0.
func (s *Set) Next(l uint32, end End) uint32 { return s.all[l].next[end&1] }

// Prev returns the link before l in its chain at one end, or 0.
func (s *Set) Prev(l uint32, end End) uint32 { return s.all[l].prev[end&1] }

// First returns the oldest link that has a slot at one end, or 0.
func (s *Set) First(slot uint32, end End) uint32 {
	if c := s.chains.Find(slot); c != nil {
		return c[end&1].first
	}
	return 0
}

// Count returns the number of links that have a slot at one end.
func (s *Set) Count(slot uint32, end End) int {
	if c := s.chains.Find(slot); c != nil {
		return int(c[end&1].n)
	}
	return 0
}

// Standing returns l or, if that is cut, the next link in its chain that is not.
// It returns 0 at the end of the chain, and for a link with a serial above made.
func (s *Set) Standing(l uint32, end End, made uint64) uint32 {
	for l != 0 && s.all[l].serial == 0 {
		l = s.all[l].next[end&1]
	}
	if l != 0 && s.all[l].serial > made {
		return 0
	}
	return l
}

// add makes a link, last in both its chains.
func (s *Set) add(source, target uint32) uint32 {
	l := uint32(max(len(s.all), 1))
	if n := len(s.free) - 1; n >= 0 {
		l, s.free = s.free[n], s.free[:n]
	}
	for len(s.all) <= int(l) {
		s.all = append(s.all, link{})
	}
	s.made++
	k := &s.all[l]
	k.end[Source], k.end[Target], k.next, k.serial = source, target, [2]uint32{}, s.made
	for end := range k.end {
		c := &s.chains.At(k.end[end])[end]
		if k.prev[end] = c.last; c.last == 0 {
			c.first = l
		} else {
			s.all[c.last].next[end] = l
		}
		c.last = l
		c.n++
	}
	return l
}

// cut takes a link out of its chains and retires it.
func (s *Set) cut(l uint32) {
	k := &s.all[l]
	k.serial = 0
	for end := range k.end {
		c, prev, next := &s.chains.Find(k.end[end])[end], k.prev[end], k.next[end]
		if prev == 0 {
			c.first = next
		} else {
			s.all[prev].next[end] = next
		}
		if next == 0 {
			c.last = prev
		} else {
			s.all[next].prev[end] = prev
		}
		c.n--
	}
	s.retired = append(s.retired, l)
}

// Retired returns the number of links that wait for Recycle.
func (s *Set) Retired() int { return len(s.retired) }

// Recycle lets the numbers of the cut links be used again. No walk may be open.
func (s *Set) Recycle() {
	for _, l := range s.retired {
		s.free = append(s.free, l)
	}
	s.retired = s.retired[:0]
}

// reserve makes room for n links in all, between slots below the given one.
func (s *Set) reserve(n, slots int) {
	s.chains.Reserve(slots)
	s.all = slices.Grow(s.all, max(n+1-len(s.all), 0))
	s.free = slices.Grow(s.free, max(n-len(s.free), 0))
	s.retired = slices.Grow(s.retired, max(n-len(s.retired), 0))
}

func (s *Set) clear() {
	s.all, s.free, s.retired = s.all[:0], s.free[:0], s.retired[:0]
	s.chains.Clear()
}

// shrink drops the unused links at the end, and the unused chains.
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
	s.chains.Shrink()
}

// copyFrom makes s a copy of src in which the cut links are free.
func (s *Set) copyFrom(src *Set) {
	s.all = append(s.all[:0], src.all...)
	s.free, s.retired = append(append(s.free[:0], src.free...), src.retired...), s.retired[:0]
	s.chains.CopyFrom(&src.chains)
	s.made = src.made
}
