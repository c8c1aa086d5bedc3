package links

// entriesPerLink is the room that the pool keeps for each link number, so that
// the same number of links needs no more memory however they are regrouped. A
// link has an entry at its source. At its target a List is under half gaps, and
// its block under twice its length. One more is for a List that is being moved.
const entriesPerLink = 6

// makeRoom prepares for taking a block for n entries. It may move any block.
func (s *Set) makeRoom(n uint32) {
	if p := &s.pool; !p.hasRoom(n) {
		s.compact()
		// The margin pays for the next compaction.
		p.reserve(len(p.entries) + 1<<sizeClass(n) + max(len(p.entries), len(s.all))/8)
	}
}

// compact slides the blocks that are in use to the start of the pool. A walk
// holds a position within its List, so it does not notice.
//
// For the sweep, each block's first entry says whose it is. A List lends its
// start to what that entry held, and is flagged in live meanwhile.
func (s *Set) compact() {
	const flag = 1 << 31 // No slot and no count has this bit.
	p := &s.pool
	for class, next := range p.spare {
		for next != 0 {
			first := &p.entries[next-1]
			next, *first = first.Other, Entry{0, 1 << class}
		}
	}
	p.spare = [len(p.spare)]uint32{}
	for i := range s.all {
		for end, slot := range s.all[i].end {
			if l := s.lists[end].Find(slot); l != nil && l.length > 0 && l.live&flag == 0 {
				first := &p.entries[l.start]
				l.start, l.live, first.Other = first.Other, l.live|flag, slot|uint32(end)*flag
			}
		}
	}
	to := uint32(0)
	for from := uint32(0); int(from) < len(p.entries); {
		first := &p.entries[from]
		if first.Other == 0 {
			from += first.Link
			continue
		}
		l := s.lists[first.Other/flag].Find(first.Other &^ flag)
		first.Other, l.start, l.live = l.start, to, l.live&^flag
		copy(p.entries[to:], p.entries[from:from+l.length])
		size := uint32(1) << sizeClass(l.length)
		from, to = from+size, to+size
	}
	p.entries = p.entries[:to]
}
