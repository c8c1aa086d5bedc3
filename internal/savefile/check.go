package savefile

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/muster/muster/internal/core"
)

// check finds what no World could hold, in a File whose sections are each well formed.
func (f *File) check() error {
	return cmp.Or(f.checkIDs(), f.checkRoles(), f.checkLists(), f.checkHierarchy())
}

// checkIDs looks for a zero or repeated id. Most ids differ in their last 32
// bits, which are small, so a bit for each of those settles them.
func (f *File) checkIDs() error {
	seen := make([]uint64, f.Len/16+64)
	others := map[core.ID]int{}
	for _, run := range f.IDs {
		for i := range run.Len() {
			_, lo := run.At(i).Halves()
			if word, bit := uint32(lo)/64, uint64(1)<<(lo%64); lo != 0 && int(word) < len(seen) && seen[word]&bit == 0 {
				seen[word] |= bit
			} else {
				others[run.At(i)] = 0
			}
		}
	}
	if _, ok := others[core.ID{}]; ok {
		return errors.New("an entity has the zero id")
	}
	for r := 0; r < len(f.IDs) && len(others) > 0; r++ {
		for i := range f.IDs[r].Len() {
			id := f.IDs[r].At(i)
			if n, ok := others[id]; n > 0 {
				return fmt.Errorf("two entities have the id %v", id)
			} else if ok {
				others[id] = 1
			}
		}
	}
	return nil
}

// checkRoles sees that each type is in groups, or one set, or one relation, and
// is at most one resource and one list of given values.
func (f *File) checkRoles() error {
	held, resource := make([]bool, len(f.Types)), make([]bool, len(f.Types))
	for _, g := range f.Groups {
		for _, c := range g.Columns {
			held[c.Type] = true
		}
	}
	var err error
	claim := func(taken []bool, c Column) {
		if taken[c.Type] && err == nil {
			err = fmt.Errorf("the type %.80q is there twice", f.Types[c.Type].Name)
		}
		taken[c.Type] = true
	}
	for _, s := range f.Sets {
		claim(held, s.Column)
	}
	for _, r := range f.Relations {
		claim(held, r.Column)
		claim(resource, r.Column)
	}
	for _, c := range f.Resources {
		claim(resource, c)
	}
	given := make([]bool, len(f.Types))
	for _, c := range f.Given {
		claim(given, c)
	}
	return err
}

// checkLists looks for repeats in the sets and relations.
func (f *File) checkLists() error {
	if len(f.Sets)+len(f.Relations) == 0 {
		return nil
	}
	marks, round := make([]uint32, f.Len), uint32(0)
	distinct := func(list Numbers) bool {
		round += 2
		for i := range list.Len() {
			if marks[list.At(i)] == round {
				return false
			}
			marks[list.At(i)] = round
		}
		return true
	}
	for _, s := range f.Sets {
		if !distinct(s.Members) {
			return fmt.Errorf("an entity has the type %.80q twice", f.Types[s.Type].Name)
		}
	}
	for _, r := range f.Relations {
		ok, unused, links := distinct(r.Sources), r.Sources.Len(), make(map[uint64]struct{}, r.N)
		for source, target := range r.Pairs.Pairs() {
			links[uint64(source)<<32|uint64(target)] = struct{}{}
			if marks[source] == round {
				marks[source]++
				unused--
			}
			ok = ok && marks[source] == round+1
		}
		if !ok || unused != 0 || len(links) != r.N {
			return fmt.Errorf("the links of %.80q repeat, or do not match their sources", f.Types[r.Type].Name)
		}
	}
	return nil
}

func (f *File) checkHierarchy() error {
	if f.Parents.Len() == 0 {
		return nil
	}
	parents := make([]uint32, f.Len+1) // both sides plus one
	for child, parent := range f.Parents.Pairs() {
		if parents[child+1] != 0 {
			return errors.New("an entity has two parents")
		}
		parents[child+1] = uint32(parent + 1)
	}
	walks := make([]uint32, len(parents)) // the first walk to reach each entity
	for start := uint32(1); int(start) < len(parents); start++ {
		at := start
		for ; at != 0 && walks[at] == 0; at = parents[at] {
			walks[at] = start
		}
		if at != 0 && walks[at] == start {
			return errors.New("an entity is its own ancestor")
		}
	}
	return nil
}
