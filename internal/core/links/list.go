package links

import (
	"math/bits"
	"slices"
)

// A List is the links that have one slot at one end, in the order made. They lie
// side by side, so that a walk reads them without a cache miss for each.
//
//	entries  [ 4 | gap | gap | 9 | 5 ]
//	                '----------^
//
// A link that is cut leaves a gap, and no entry changes its position before
// Recycle. So a walk is a position and an end, whatever happens meanwhile.
type List struct {
	start  uint32 // Its entries begin here in the pool, with room up to a power of two.
	length uint32 // This counts the gaps too.
	live   uint32
}

// Len returns the position after the List's last entry.
func (l *List) Len() uint32 { return l.length }

// An Entry is a link, and the slot at its other end.
//
// In a gap, Other is a later position before which there are only gaps. In the
// first of a run of gaps it is the end of the run, and in the last, Link holds
// the start of the run beside gapBit. So from its start a run is passed in one step.
type Entry struct{ Other, Link uint32 }

const gapBit = 1 << 31

// IsGap reports whether e stands for no link.
func (e Entry) IsGap() bool { return e.Link&gapBit != 0 }

// A pool holds the entries of many Lists, in blocks whose sizes are powers of two.
type pool struct {
	entries []Entry
	// spare has, for each size, the start of a free block plus one. The first
	// entry of that gives the next in the same way, in Other.
	spare [32]uint32
}

// sizeClass returns the logarithm of the size of the block for n entries, from 1 up.
func sizeClass(n uint32) int { return bits.Len32(n - 1) }

func (p *pool) of(l *List) []Entry { return p.entries[l.start : l.start+l.length] }

// take returns the start of a block for n entries.
func (p *pool) take(n uint32) uint32 {
	class := sizeClass(n)
	if next := p.spare[class]; next != 0 {
		p.spare[class] = p.entries[next-1].Other
		return next - 1
	}
	start := len(p.entries)
	p.entries = slices.Grow(p.entries, 1<<class)[:start+1<<class]
	return uint32(start)
}

// hasRoom reports whether take would find a block for n entries without growing.
func (p *pool) hasRoom(n uint32) bool {
	class := sizeClass(n)
	return p.spare[class] != 0 || cap(p.entries)-len(p.entries) >= 1<<class
}

// reserve makes room for n entries in all.
func (p *pool) reserve(n int) { p.entries = slices.Grow(p.entries, max(n-len(p.entries), 0)) }

// give frees the block of a List, unless it has none.
func (p *pool) give(l List) {
	if l.length > 0 {
		class := sizeClass(l.length)
		p.entries[l.start].Other, p.spare[class] = p.spare[class], l.start+1
	}
}

// cut makes a gap at a position, and joins it to those on either side.
func (p *pool) cut(l *List, at uint32) {
	entries, from, to := p.of(l), at, at+1
	if at > 0 && entries[at-1].IsGap() {
		from = entries[at-1].Link &^ gapBit
	}
	if to < l.length && entries[to].IsGap() {
		to = entries[to].Other
	}
	entries[at] = Entry{to, gapBit | from}
	entries[from].Other, entries[to-1].Link = to, gapBit|from
	l.live--
}

func (p *pool) copyFrom(src *pool) {
	p.entries, p.spare = append(p.entries[:0], src.entries...), src.spare
}
