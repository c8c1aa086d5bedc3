package deep_test

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/muster/muster/internal/deep"
	"github.com/muster/muster/internal/testenv"
)

func address[T any](p *T) reflect.Value { return reflect.ValueOf(p) }

func equal[T any](a, b *T) bool {
	return deep.EqualFor(reflect.TypeFor[T]())(address(a).UnsafePointer(), address(b).UnsafePointer())
}

// check compares a with b both ways, and each with its own detached copy.
func check[T any](t *testing.T, want bool, a, b T) {
	t.Helper()
	if equal(&a, &b) != want || equal(&b, &a) != want {
		t.Errorf("two of %T: equal should be %v", a, want)
	}
	for _, v := range []T{a, b} {
		twin := v
		if detach := deep.For(reflect.TypeFor[T]()); detach != nil {
			detach(address(&twin).UnsafePointer())
		}
		if !equal(&v, &twin) {
			t.Errorf("a %T differs from its own copy", v)
		}
	}
}

var nan, minusZero = math.NaN(), math.Copysign(0, -1)

func TestNumbersCompareByBits(t *testing.T) {
	check(t, true, nan, nan)
	check(t, false, nan, math.Float64frombits(math.Float64bits(nan)+1))
	check(t, false, 0, minusZero)
	check(t, true, complex(nan, 1), complex(nan, 1))
	check(t, false, [3]int16{1, 2, 3}, [3]int16{1, 2, 4})
	check(t, true, struct{}{}, struct{}{})
}

func TestPaddingAndBlankFieldsDoNotCount(t *testing.T) {
	type padded struct {
		a uint8
		b uint32
		_ uint32
		c uint8
	}
	var clean, dirty [2]padded
	memory := reflect.NewAt(reflect.TypeFor[[32]byte](), address(&dirty).UnsafePointer()).Elem().Bytes()
	for i := range memory {
		memory[i] = 0xff
	}
	for i := range dirty {
		dirty[i].a, dirty[i].b, dirty[i].c = 0, 0, 0
	}
	if !equal(&clean, &dirty) || !equal(new(clean[:]), new(dirty[:])) {
		t.Error("bytes outside the fields count")
	}
	if dirty[1].c++; equal(&clean, &dirty) || equal(new(clean[:]), new(dirty[:])) {
		t.Error("the last field does not count")
	}
}

func TestContainersCompareByContent(t *testing.T) {
	check(t, true, "ab", string([]byte("ab")))
	check(t, true, []int(nil), []int{})
	check(t, true, map[int]int(nil), map[int]int{})
	check(t, false, []int{1}, []int{1, 0})
	check(t, false, make([]struct{}, 1), make([]struct{}, 2))
	check(t, false, [][]string{{"a"}, {"b"}}, [][]string{{"a"}, {"c"}})
	check(t, false, map[string]int{"a": 0}, map[string]int{"b": 0})
	check(t, true, map[string][]float64{"a": {nan}}, map[string][]float64{"a": {nan}})
	grow := func(n int) tree { return tree{children: []tree{{labels: map[string][2][]int{"a": {nil, {n}}}}}} }
	check(t, true, grow(1), grow(1))
	check(t, false, grow(1), grow(2))
}

func TestAwkwardMapKeys(t *testing.T) {
	withNaNs := func(values ...int) map[float64]int {
		m := map[float64]int{1: 1}
		for _, v := range values {
			m[nan] = v
		}
		return m
	}
	check(t, true, withNaNs(1, 2, 2), withNaNs(2, 1, 2))
	check(t, false, withNaNs(1, 2, 2), withNaNs(1, 1, 2))
	check(t, false, map[float64]int{0: 1}, map[float64]int{minusZero: 1})
	check(t, true, map[any]int{nan: 1, "a": 2, nil: 3}, map[any]int{nan: 1, "a": 2, nil: 3})
	check(t, false, map[*mesh]int{{1}: 1}, map[*mesh]int{{1}: 1})
}

func TestSharedPartsCompareByIdentity(t *testing.T) {
	p, c := new(1), make(chan int)
	closure := func(n int) func() int { return func() int { return n } }
	f := closure(1)
	check(t, true, p, p)
	check(t, false, p, new(1))
	check(t, true, c, c)
	check(t, false, c, make(chan int))
	check(t, true, f, f)
	check(t, false, f, closure(2))
	check[any](t, true, string([]byte("ab")), "ab")
	check[any](t, true, [2]float64{nan, 1}, [2]float64{nan, 1})
	check[any](t, true, p, p)
	check[any](t, false, &mesh{1}, &mesh{1})
	check[any](t, false, 1, uint(1))
	check[any](t, false, nil, (*int)(nil))
	check[any](t, false, []int{1}, []int{1})
	check[any](t, false, struct{ v any }{map[int]int{}}, struct{ v any }{map[int]int{}})
}

// A ring is a circular list. Its Clone method copies every node, also as a key.
type ring struct {
	n     int
	next  *ring
	ranks map[*ring]int
	get   func() int
}

func (r *ring) value() int { return r.n }

func newRing(values ...int) *ring {
	nodes, ranks := make([]ring, len(values)), map[*ring]int{}
	for i, n := range values {
		nodes[i] = ring{n, &nodes[(i+1)%len(nodes)], ranks, nodes[i].value}
		ranks[&nodes[i]] = 0
	}
	return &nodes[0]
}

func (r *ring) Clone() *ring {
	values := []int{r.n}
	for at := r.next; at != r; at = at.next {
		values = append(values, at.n)
	}
	return newRing(values...)
}

// A knot is a slice whose first element is the slice itself.
type knot []any

func newKnot(rest ...any) knot {
	k := slices.Concat(knot{nil}, rest)
	k[0] = k
	return k
}

func (k knot) Clone() knot { return newKnot(k[1:]...) }

type inventory struct{ items map[string]*int }

func (v *inventory) Clone() inventory {
	items := maps.Clone(v.items)
	for name, n := range items {
		items[name] = new(*n)
	}
	return inventory{items}
}

func TestClonedPartsCompareThroughPointers(t *testing.T) {
	check(t, true, counter{new(1)}, counter{new(1)})
	check(t, false, counter{new(1)}, counter{new(2)})
	check(t, false, counter{new(0)}, counter{})
	check(t, false, []*mesh{{1}, nil}, []*mesh{{2}, nil})
	check[brain](t, true, &mood{1}, &mood{1})
	check[brain](t, false, &mood{1}, &mood{2})
	check(t, false, inventory{map[string]*int{"a": new(1)}}, inventory{map[string]*int{"a": new(2)}})
	check(t, true, newRing(1, 2, 3), newRing(1, 2, 3))
	check(t, false, newRing(1, 2, 3), newRing(1, 2, 4))
	check(t, true, newKnot(1), newKnot(1))
	check(t, false, newKnot(1), newKnot(2))
}

func TestStringsAndSlicesAllocateNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector allocates")
	}
	type value struct {
		names []string
		trees []tree
	}
	build := func() *value {
		return &value{[]string{"a", "b"}, []tree{{children: []tree{{own: counter{new(1)}}}}}}
	}
	a, b := address(build()).UnsafePointer(), address(build()).UnsafePointer()
	same, ok := deep.EqualFor(reflect.TypeFor[value]()), true
	if n := testing.AllocsPerRun(10, func() { ok = ok && same(a, b) }); n != 0 || !ok {
		t.Errorf("%v allocations, and equal is %v", n, ok)
	}
}

func TestBitwise(t *testing.T) {
	type padded struct {
		A int8
		B int32
	}
	for v, want := range map[any]bool{1.5: true, [2]int16{}: true, [0]*int{}: true, padded{}: false, "": false, counter{}: false} {
		if deep.Bitwise(reflect.TypeOf(v)) != want {
			t.Errorf("%T: Bitwise should be %v", v, want)
		}
	}
}
