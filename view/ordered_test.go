package view_test

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

type depth struct {
	Z      float64
	Serial int
}

func byZ(a, b *depth) int { return cmp.Compare(a.Z, b.Z) }

func sortedDepths(v view.View[depth], by func(a, b *depth) int) (list []depth) {
	for _, d := range v.Sorted(by) {
		list = append(list, *d)
	}
	return list
}

func TestEqualRowsKeepTheirPlacesWhileOthersComeAndGo(t *testing.T) {
	w, random := registry.NewWorld(), rand.New(rand.NewPCG(1, 1))
	v, serial := view.Of[depth](w), 0
	for frame := range 60 {
		for range 100 {
			serial++
			registry.Add(w, w.Create(), depth{float64(random.IntN(1 + frame*frame)), serial})
		}
		var want []depth
		for e, d := range v.All() {
			switch random.IntN(40) {
			case 0:
				w.Destroy(e)
				continue
			case 1:
				registry.Set(w, e, tag{})
			case 2:
				d.Z = []float64{math.NaN(), -d.Z, d.Z + 1}[random.IntN(3)]
			}
			want = append(want, *d)
		}
		slices.SortFunc(want, func(a, b depth) int { return cmp.Or(byZ(&a, &b), a.Serial-b.Serial) })
		if !slices.EqualFunc(sortedDepths(v, byZ), want, func(a, b depth) bool { return a.Serial == b.Serial }) {
			t.Fatalf("frame %d is out of order", frame)
		}
	}
}

func depths(n int) view.View[depth] {
	w, random := registry.NewWorld(), rand.New(rand.NewPCG(1, 1))
	for i := range n {
		registry.Add(w, w.Create(), depth{random.Float64(), i})
	}
	return view.Of[depth](w)
}

func TestASortStartsFromTheLastOrderOfItsOwnFunction(t *testing.T) {
	const n = 5000
	v, calls := depths(n), 0
	up := func(a, b *depth) int { calls++; return byZ(a, b) }
	down := func(a, b *depth) int { calls++; return byZ(b, a) }
	for range 2 {
		calls = 0
		sortedDepths(v, up)
		sortedDepths(v, down)
	}
	if calls > 2*n {
		t.Errorf("two sorts of %d rows that had not moved made %d comparisons", n, calls)
	}
}

func TestABadComparisonLosesNoRow(t *testing.T) {
	v, random, errBad := depths(500), rand.New(rand.NewPCG(2, 2)), errors.New("bad")
	calls := 0
	by := func(a, b *depth) int {
		switch calls++; {
		case calls == 200:
			panic(errBad)
		case calls < 20_000:
			return random.IntN(3) - 1
		}
		return byZ(a, b)
	}
	func() {
		defer func() { _ = recover() }()
		sortedDepths(v, by)
		t.Error("the panic did not reach the caller")
	}()
	for ; calls < 40_000; calls += 1000 {
		list := sortedDepths(v, by)
		slices.SortFunc(list, func(a, b depth) int { return a.Serial - b.Serial })
		if len(slices.Compact(list)) != 500 {
			t.Fatal("rows were lost or repeated")
		}
	}
	if !slices.IsSortedFunc(sortedDepths(v, by), func(a, b depth) int { return byZ(&a, &b) }) {
		t.Error("a good comparison did not sort")
	}
}

func TestAShuffleFollowsItsSeedAndIsEven(t *testing.T) {
	v, seen := depths(4), map[[4]int]int{}
	order := func(seed uint64) (serials [4]int) {
		i := 0
		for _, d := range v.Shuffled(seed) {
			serials[i], i = d.Serial, i+1
		}
		return serials
	}
	first := order(7)
	for seed := range uint64(24_000) {
		seen[order(seed)]++
	}
	for serials, n := range seen {
		if len(seen) != 24 || n < 850 || n > 1150 {
			t.Errorf("%v came %d times, among %d orders", serials, n, len(seen))
		}
	}
	if order(7) != first {
		t.Error("one seed gave two orders")
	}
}

func TestOrderedLoopsRunSideBySideAndAllocateNothing(t *testing.T) {
	v := depths(300)
	want := sortedDepths(v, byZ)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			if !slices.Equal(sortedDepths(v, byZ), want) {
				t.Error("a reader got another order")
			}
		})
	}
	readers.Wait()
	sign := 1.0
	if n := testing.AllocsPerRun(20, func() {
		for _, d := range v.Sorted(func(a, b *depth) int { return cmp.Compare(sign*a.Z, sign*b.Z) }) {
			d.Z *= 0.9
		}
		for range v.Shuffled(1) {
			sign = -sign
		}
	}); n != 0 && !testenv.Race {
		t.Errorf("%v allocations", n)
	}
}
