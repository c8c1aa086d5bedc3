package core

// The ends of a link.
const (
	atSource = iota
	atTarget
)

// links is a set of directed links between slots. Each link is in two ordered
// chains, one at either end:
//
//	source 4: first -> [4,7] -> [4,9]
//	                     ^
//	target 7: first -> [4,7] -> [5,7]
//
// A link cut inside a loop keeps its forward pointers and is not reused before
// the loops end, so a walk that stands on it can go on.
type links struct {
	all     []link // element 0 is no link
	chains  paged[[2]chain]
	free    []uint32
	retired []uint32
	made    uint64
}

type link struct {
	end, next, prev [2]uint32
	serial          uint64 // its place in the order made; 0 once cut
}

type chain struct{ first, last, n uint32 }

func (s *links) chain(slot uint32, end int) chain {
	if c := s.chains.find(slot); c != nil {
		return c[end]
	}
	return chain{}
}

// tie makes a link, last in both its chains.
func (w *World) tie(s *links, source, target uint32) uint32 {
	l := uint32(max(len(s.all), 1))
	if n := len(s.free) - 1; n >= 0 {
		l, s.free = s.free[n], s.free[:n]
	}
	for len(s.all) <= int(l) {
		s.all = append(s.all, link{})
	}
	s.made++
	s.all[l] = link{end: [2]uint32{source, target}, serial: s.made}
	for end, slot := range s.all[l].end {
		c := &s.chains.at(slot)[end]
		if s.all[l].prev[end] = c.last; c.last == 0 {
			c.first = l
		} else {
			s.all[c.last].next[end] = l
		}
		c.last = l
		c.n++
		w.records[slot].state |= flagTied
	}
	return l
}

// cut takes a link out of its chains and retires it.
func (w *World) cut(s *links, l uint32) {
	k := &s.all[l]
	k.serial = 0
	for end, slot := range k.end {
		c, prev, next := &s.chains.at(slot)[end], k.prev[end], k.next[end]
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
	if w.depth.Load() != 0 {
		w.dirty = true
	}
}

// recycle makes the retired links free, once no loop is open.
func (s *links) recycle() {
	s.free, s.retired = append(s.free, s.retired...), s.retired[:0]
}

// standing returns l or, if that is cut, the next link in its chain that is
// not. It returns 0 at the end, and for links made after the given count.
func (s *links) standing(l uint32, end int, made uint64) uint32 {
	for l != 0 && s.all[l].serial == 0 {
		l = s.all[l].next[end]
	}
	if l != 0 && s.all[l].serial > made {
		return 0
	}
	return l
}

// walk calls yield, as a loop, with each link at one end of which an entity
// stands, and the entity at the other.
func (w *World) walk(s *links, id ID, end int, yield func(other ID, l uint32) bool) {
	l, made := s.chain(w.Slot(id), end).first, s.made
	if l == 0 {
		return
	}
	hold := w.Enter()
	defer w.Exit(hold)
	for l != 0 && yield(w.records[s.all[l].end[1-end]].id, l) && w.Resume(hold) {
		l = s.standing(s.all[l].next[end], end, made)
	}
}

func (s *links) clear() {
	s.all, s.free, s.retired = s.all[:0], s.free[:0], s.retired[:0]
	s.chains.clear()
}

// shrink drops the unused links at the end, and the unused chains.
func (s *links) shrink() {
	n := len(s.all)
	for n > 0 && s.all[n-1].serial == 0 {
		n--
	}
	s.all, s.free, s.retired = resized(s.all[:n], n), nil, nil
	for l := n - 1; l > 0; l-- {
		if s.all[l].serial == 0 {
			s.free = append(s.free, uint32(l))
		}
	}
	s.chains.shrink()
}

func (s *links) copyFrom(src *links) {
	s.all = append(s.all[:0], src.all...)
	s.free = append(s.free[:0], src.free...)
	s.retired = append(s.retired[:0], src.retired...)
	s.chains.copyFrom(&src.chains)
	s.made = src.made
}
