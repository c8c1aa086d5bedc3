package container

import "math/bits"

// A SkipSet marks positions to pass over, and finds the next unmarked one in
// about constant time however many are marked. A bit at an upper level says
// that a whole word below it is full.
type SkipSet struct{ levels [3][]uint64 }

// Has reports whether i is marked.
func (s *SkipSet) Has(i int) bool {
	words := s.levels[0]
	return i/64 < len(words) && words[i/64]>>(i%64)&1 != 0
}

// Set marks i.
func (s *SkipSet) Set(i int) {
	for l := range s.levels {
		for len(s.levels[l]) <= i/64 {
			s.levels[l] = append(s.levels[l], 0)
		}
		word := &s.levels[l][i/64]
		if *word |= 1 << (i % 64); ^*word != 0 {
			return
		}
		i /= 64
	}
}

// Unset unmarks i.
func (s *SkipSet) Unset(i int) {
	for l := 0; l < len(s.levels) && i/64 < len(s.levels[l]); l++ {
		s.levels[l][i/64] &^= 1 << (i % 64)
		i /= 64
	}
}

// Put marks or unmarks i, and returns the change in the number of marks.
func (s *SkipSet) Put(i int, skip bool) int {
	switch {
	case skip == s.Has(i):
		return 0
	case skip:
		s.Set(i)
		return 1
	}
	s.Unset(i)
	return -1
}

// Next returns the first unmarked position from i on.
func (s *SkipSet) Next(i int) int { return s.nextAt(0, i) }

func (s *SkipSet) nextAt(level, i int) int {
	for words := s.levels[level]; i/64 < len(words); {
		if open := ^words[i/64] >> (i % 64); open != 0 {
			return i + bits.TrailingZeros64(open)
		}
		word := i/64 + 1
		if level+1 < len(s.levels) {
			word = s.nextAt(level+1, word)
		}
		i = word * 64
	}
	return i
}

// Clear unmarks every position and keeps the memory.
func (s *SkipSet) Clear() {
	for l := range s.levels {
		s.levels[l] = s.levels[l][:0]
	}
}
