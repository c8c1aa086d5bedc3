package container

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestHashIndexAgainstAMap(t *testing.T) {
	r, x, spare, want := rand.New(rand.NewPCG(1, 1)), new(HashIndex), new(HashIndex), map[uint32]bool{}
	hash := func(v uint32) uint32 { return v%23 - 11 } // These collide, and wrap round the end.
	for range 5000 {
		switch v, n := 1+r.Uint32N(100), r.IntN(300); {
		case n == 0:
			x.Clear()
			clear(want)
		case n == 1:
			x.Reset(int(v))
			clear(want)
		case n < 10:
			x.Shrink()
		case n < 20:
			spare.CopyFrom(x)
			x.Clear()
			x, spare = spare, x
		case want[v]:
			x.Remove(hash(v), v)
			delete(want, v)
		default:
			x.Insert(hash(v), v)
			want[v] = true
		}
		if size := len(x.cells); x.Len() != len(want) || size < 2*x.Len() || size&(size-1) != 0 {
			t.Fatalf("%d entries in %d cells, want %d entries", x.Len(), size, len(want))
		}
		for v := uint32(1); v <= 100; v++ {
			if got := x.Find(hash(v), func(u uint32) bool { return u == v }); (got == v) != want[v] {
				t.Fatalf("Find(%d) = %d", v, got)
			}
		}
	}
}

func TestPagedAgainstAMap(t *testing.T) {
	r, p, spare, want := rand.New(rand.NewPCG(1, 2)), new(Paged[int]), new(Paged[int]), map[uint32]int{}
	for range 3000 {
		i := r.Uint32N(6)*pageCells + []uint32{0, 1, pageCells - 1}[r.IntN(3)]
		switch n := r.IntN(40); {
		case n == 0:
			p.Clear()
			clear(want)
		case n < 4:
			p.Shrink()
			if slices.ContainsFunc(p.pages, func(page *[pageCells]int) bool { return page != nil && *page == [pageCells]int{} }) {
				t.Fatal("Shrink kept a page of zeros")
			}
		case n < 6:
			if p.Reserve(int(i) + 1); p.Find(i) == nil || slices.Contains(p.pages[:i/pageCells], nil) {
				t.Fatalf("Reserve(%d) left a gap", i+1)
			}
		case n < 9:
			spare.CopyFrom(p)
			*p.At(i) = -1
			p, spare = spare, p
		case n < 25:
			*p.At(i) = 0
			delete(want, i)
		default:
			*p.At(i), want[i] = n, n
		}
		if got := maps.Collect(p.All()); !maps.Equal(got, want) || p.Get(i) != want[i] {
			t.Fatalf("the cells are %v, want %v", got, want)
		}
	}
}

func TestSkipSetAgainstASlice(t *testing.T) {
	const n = 600_000 // This fills two words at the top level.
	var s SkipSet
	marked := make([]bool, n+1)
	for i := range n {
		s.Set(i)
		marked[i] = true
	}
	r := rand.New(rand.NewPCG(1, 3))
	for range 300 {
		from, i := r.IntN(n), r.IntN(20)*(n/20)
		if got, want := s.Next(from), from+slices.Index(marked[from:], false); got != want {
			t.Fatalf("Next(%d) = %d, want %d", from, got, want)
		}
		marked[i] = !marked[i]
		if change := s.Put(i, marked[i]); change == 0 || (change == 1) != marked[i] || s.Has(i) != marked[i] || s.Put(i, marked[i]) != 0 {
			t.Fatalf("Put(%d, %v) = %d", i, marked[i], change)
		}
	}
	if s.Clear(); s.Has(1) || s.Next(1) != 1 {
		t.Error("Clear left a mark")
	}
}
