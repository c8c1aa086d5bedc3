package links

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// A pair is a link in the model, which keeps them in the order made.
type pair = [2]uint32

var slots = []uint32{1, 2, 3, 4, 255, 256, 257, 900, 5, 6, 7, 8, 9, 10, 11, 12}

func checkLists(t *testing.T, s *Set, want []pair) {
	t.Helper()
	for _, slot := range slots {
		for _, end := range []End{Source, Target} {
			var got []pair
			for prev, l := uint32(0), s.First(slot, end); l != 0; prev, l = l, s.Next(l, end) {
				if got = append(got, pair{s.Slot(l, Source), s.Slot(l, Target)}); s.Prev(l, end) != prev || s.Serial(l) <= s.Serial(prev) {
					t.Fatalf("link %d does not follow %d", l, prev)
				}
			}
			list := slices.DeleteFunc(slices.Clone(want), func(p pair) bool { return p[end] != slot })
			if !slices.Equal(got, list) || s.Count(slot, end) != len(list) || s.Len() != len(want) {
				t.Fatalf("slot %d has %v at end %d, want %v", slot, got, end, list)
			}
		}
	}
}

func TestRelationAgainstASlice(t *testing.T) {
	rnd, r, spare := rand.New(rand.NewPCG(1, 1)), NewRelation(reflect.TypeFor[pair]()), NewRelation(reflect.TypeFor[pair]())
	var want []pair
	for range 4000 {
		p := pair{slots[rnd.IntN(4)*2], slots[rnd.IntN(2*fewLinks)]} // A source has about fewLinks.
		l, i := r.Find(p[0], p[1]), slices.Index(want, p)
		if (l != 0) != (i >= 0) || l != 0 && *(*pair)(r.Value(l)) != p {
			t.Fatalf("Find(%v) = %d among %v", p, l, want)
		}
		switch n := rnd.IntN(200); {
		case n == 0:
			r.Clear()
			want = nil
		case n < 30:
			if r.Recycle(); n < 10 {
				r.Shrink()
			}
		case n < 34:
			r.compact()
		case n < 40:
			spare.CopyFrom(r)
			r, spare = spare, r
		case l != 0:
			r.Cut(l)
			want = slices.Delete(want, i, i+1)
		default:
			v := (*pair)(r.Value(r.Add(p[0], p[1])))
			if *v != (pair{}) {
				t.Fatalf("a new link has the value %v", *v)
			}
			*v, want = p, append(want, p)
		}
		checkLists(t, &r.Set, want)
	}
}

func TestTreeAgainstASlice(t *testing.T) {
	r, tree, spare := rand.New(rand.NewPCG(1, 2)), new(Tree), new(Tree)
	var want []pair
	for range 4000 {
		child, parent, version := slots[r.IntN(8)], slots[r.IntN(8)], tree.Version()
		cycle := false
		for at := parent; at != 0; at = tree.Parent(at) {
			cycle = cycle || at == child
		}
		if tree.Contains(child, parent) != cycle {
			t.Fatalf("Contains(%d, %d) is not %v in %v", child, parent, cycle, want)
		}
		switch i, n := slices.IndexFunc(want, func(p pair) bool { return p[0] == child }), r.IntN(100); {
		case n == 0:
			tree.Clear()
			want = nil
		case n < 10:
			tree.Recycle()
			tree.Shrink()
			spare.CopyFrom(tree)
			tree.Clear()
			tree.CopyFrom(spare)
		case i >= 0 && n < 40:
			tree.Detach(child)
			want = slices.Delete(want, i, i+1)
		case i < 0 && !cycle:
			tree.Attach(child, parent)
			want = append(want, pair{child, parent})
		default:
			continue
		}
		checkLists(t, &tree.Set, want)
		if tree.Version() <= version || slices.ContainsFunc(want, func(p pair) bool { return tree.Parent(p[0]) != p[1] }) {
			t.Fatal("the version stood still, or a parent is wrong")
		}
	}
}

func TestAWalkPassesCutLinksAndStopsBeforeNewOnes(t *testing.T) {
	r := NewRelation(reflect.TypeFor[int]())
	a, b, c, d := r.Add(1, 2), r.Add(1, 3), r.Add(1, 4), r.Add(1, 5)
	list := r.List(1, Source)
	end := list.Len()
	r.Cut(a)
	r.Cut(c)
	r.Cut(b)
	if late := r.Add(1, 6); slices.Contains([]uint32{a, b, c}, late) {
		t.Error("a number was used again before Recycle")
	}
	if r.At(list, 0).Other != 3 {
		t.Error("the run of gaps is not passed in one step")
	}
	for from := range end {
		if got := r.At(list, r.Seek(list, from, end)); got != (Entry{5, d}) {
			t.Errorf("from position %d the walk came to %v", from, got)
		}
	}
	if r.Cut(d); r.Seek(list, 0, end) < end {
		t.Error("the walk met a link that was cut, or a new one")
	}
}

func TestRegroupingTheSameChildrenNeedsNoMoreMemory(t *testing.T) {
	const n = 1024
	r, tree, room := rand.New(rand.NewPCG(1, 3)), new(Tree), 0
	for round := range 40 {
		parents := make([]uint32, n)
		for i := range parents {
			child := uint32(i + 1)
			if round > 0 {
				tree.Detach(child)
				tree.Recycle()
			}
			parents[i] = n + 1 + r.Uint32N(n>>(round%11))
			tree.Attach(child, parents[i])
		}
		if round == 0 {
			room = cap(tree.pool.entries)
		} else if cap(tree.pool.entries) != room {
			t.Fatalf("round %d grew the pool from %d entries to %d", round, room, cap(tree.pool.entries))
		}
		next := map[uint32]uint32{}
		for i, parent := range parents {
			if next[parent] == 0 {
				next[parent] = tree.First(parent, Target)
			}
			if tree.Slot(next[parent], Source) != uint32(i+1) {
				t.Fatalf("round %d: child %d is not in its place under %d", round, i+1, parent)
			}
			next[parent] = tree.Next(next[parent], Target)
		}
	}
}
