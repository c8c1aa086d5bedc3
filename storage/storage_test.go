package storage_test

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"unsafe"

	"github.com/muster/muster/storage"
)

var (
	numbers = storage.LayoutOf(reflect.TypeFor[int64]())
	words   = storage.LayoutOf(reflect.TypeFor[string]())
)

type record struct {
	N    int64
	Word string
}

func column[T any](r *storage.Rows, i int) []T { return unsafe.Slice((*T)(r.Base(i)), r.Len()) }

func filled(n int) *storage.Rows {
	r := storage.NewRows([]*storage.Layout{numbers, words})
	source := storage.NewSource(&r, []uintptr{0, unsafe.Offsetof(record{}.Word)})
	r.Resize(n)
	for i := range n {
		v := record{int64(i), strconv.Itoa(i)}
		r.Append(uint32(i))
		source.Store(unsafe.Pointer(&v))
	}
	return &r
}

func wantRows(t *testing.T, r *storage.Rows, wordColumn int, keys ...uint32) {
	t.Helper()
	if !slices.Equal(r.Keys(), keys) {
		t.Fatalf("the keys are %v, want %v", r.Keys(), keys)
	}
	for i, word := range column[string](r, wordColumn) {
		if word != strconv.Itoa(int(keys[i])) {
			t.Fatalf("key %d has the value %q", keys[i], word)
		}
	}
}

func TestRowsKeepValuesWithTheirKeys(t *testing.T) {
	r := filled(5)
	r.Delete(1)
	r.Resize(100)
	twin := filled(0)
	twin.CopyFrom(r)
	r.Clear()
	wantRows(t, twin, 1, 0, 4, 2, 3)
	if got := column[int64](twin, 0); !slices.Equal(got, []int64{0, 4, 2, 3}) {
		t.Fatalf("the numbers are %v", got)
	}
}

func TestRoutes(t *testing.T) {
	from, to := filled(5), storage.NewRows([]*storage.Layout{words})
	to.Resize(5)
	route := storage.NewRoute(from, &to, []int{-1, 0})
	route.Move(0, 0)
	route.MoveTail(2)
	wantRows(t, from, 1, 4, 1)
	wantRows(t, &to, 0, 0, 2, 3)
	refused := !route.Swap()
	if to.Clear(); !refused || !route.Swap() {
		t.Fatal("Swap must work exactly when the destination is empty")
	}
	wantRows(t, from, 1)
	wantRows(t, &to, 0, 4, 1)

	defer func() {
		if recover() == nil {
			t.Error("a route between different types was allowed")
		}
	}()
	storage.NewRoute(from, &to, []int{0, -1})
}

func TestFill(t *testing.T) {
	r, word := filled(3000), "same"
	r.Fill(1, 1, unsafe.Pointer(&word))
	if got := slices.Compact(slices.Clone(column[string](r, 1))); !slices.Equal(got, []string{"0", "same"}) {
		t.Fatalf("the column holds %v", got)
	}
}

func TestSparseSetAgainstAMap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	set, want := storage.NewSparseSet(words), map[uint32]string{}
	for round := range 60 {
		var holes []int
		for range 500 {
			key := uint32(r.IntN(3000))
			if p := set.Insert(key); p != nil {
				want[key] = strconv.Itoa(r.Int())
				*(*string)(p) = want[key]
				continue
			}
			if delete(want, key); round%2 == 0 {
				set.Delete(key)
			} else {
				holes = append(holes, set.Find(key))
				set.Vacate(set.Find(key), 0)
			}
		}
		r.Shuffle(len(holes), reflect.Swapper(holes))
		for _, cell := range holes {
			set.Plug(cell)
		}
		set.Shrink()
		twin, got := storage.NewSparseSet(words), map[uint32]string{}
		twin.CopyFrom(&set)
		for cell := range twin.Cells() {
			key := twin.Keys(cell)[0]
			got[key] = *(*string)(twin.At(twin.Find(key)))
		}
		if !maps.Equal(got, want) || set.Len() != len(want) {
			t.Fatalf("round %d: the set has %d keys, the map %d", round, len(got), len(want))
		}
	}
}

func TestArenaCellsNeverMove(t *testing.T) {
	a := storage.NewArena(numbers)
	first := a.At(a.Append())
	for range 10_000 {
		a.Append()
	}
	if a.At(0) != first || a.Len() != 10_001 {
		t.Fatal("the first cell moved")
	}
}

func TestAHugeFillIsExact(t *testing.T) {
	const n = 700_001
	value := [13]byte{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}
	for _, first := range []int{0, 1, 7} {
		r := storage.NewRows([]*storage.Layout{storage.LayoutOf(reflect.TypeOf(value))})
		r.Resize(n + 1)
		r.Extend(n)
		r.Fill(0, first, unsafe.Pointer(&value))
		r.Extend(1)
		for i, got := range column[[13]byte](&r, 0) {
			if filled := i >= first && i < n; filled && got != value || !filled && got != [13]byte{} {
				t.Fatalf("filling from row %d, row %d is %v", first, i, got)
			}
		}
	}
}
