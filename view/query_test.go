package view_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

func TestAKeptViewFindsLaterShapes(t *testing.T) {
	for _, opts := range [][]registry.TypeOption{nil, {registry.Sparse()}} {
		w := registry.NewWorld()
		v := view.Of[number](w, view.Without[marker]())
		same(t, "at first", v.Count(), 0)
		if _, err := registry.Register[number](w, "number", opts...); err != nil {
			t.Fatal(err)
		}
		registry.Add(w, w.Create(), number{})
		gone := w.CreateNamed("gone")
		registry.Add(w, gone, number{})
		w.Destroy(gone)
		w.Shrink()
		registry.Add(w, w.CreateNamed("new"), number{})
		e := w.Create()
		registry.Add(w, e, number{})
		registry.Add(w, e, weight{})
		same(t, "later", len(slices.Collect(v.Entities())), 3)
	}
}

func TestQueries(t *testing.T) {
	populated(t, 4, func(t *testing.T, w *registry.World, all []registry.Entity) {
		n, h, m := registry.Type[number](w).ID(), registry.Type[weight](w).ID(), registry.Type[marker](w).ID()
		registry.Add(w, all[1], weight{})
		registry.Add(w, all[2], marker{})
		registry.Add(w, all[3], weight{})
		registry.Add(w, all[3], marker{})
		all = append(all, w.Create(), w.Create())
		registry.Add(w, all[5], marker{})
		if err := registry.RelationOf[weight](w).Link(all[4], all[0], weight{}); err != nil {
			t.Fatal(err)
		}
		for i, c := range []struct {
			q    view.Query
			want string
		}{
			{view.All(w), "01235"},
			{view.Any(w), ""},
			{view.Excluding(w), "012345"},
			{view.All(w, n, h), "13"},
			{view.All(w, h, h), "13"},
			{view.Any(w, h, m), "1235"},
			{view.Excluding(w, h, m), "04"},
			{view.All(w).Without(n), "5"},
			{view.All(w, n).WithAny(h, m).Without(h), "2"},
			{view.All(w, n).WithAny(), ""},
			{view.Any(w, h, m).With(n).With(), "123"},
			{view.All(w, 0), ""},
			{view.Any(w, 999, h), "13"},
			{view.Excluding(w, 999, n), "45"},
			{view.All(w, registry.RelationOf[weight](w).ID()), "4"},
			{view.Of[number](w, view.AnyOf(view.With[weight](), view.With[marker]())).Query(), "123"},
			{view.Of[number](w, view.AnyOf(view.Without[weight](), view.AnyOf(view.With[marker]()))).Query(), "023"},
			{view.Of[number](w, view.AnyOf()).Query(), ""},
			{view.Of[number](w, view.Filter{}).Query().Without(m), "01"},
			{view.Of[number](w, view.With[marker](), view.Without[marker]()).Query(), ""},
		} {
			var got []byte
			for e := range c.q.Entities() {
				got = append(got, byte('0'+slices.Index(all, e)))
			}
			slices.Sort(got)
			if string(got) != c.want || c.q.Count() != len(got) || c.q.Contains(all[3]) != strings.Contains(c.want, "3") {
				t.Errorf("query %d gives %s and counts %d, want %s", i, got, c.q.Count(), c.want)
			}
		}
	})
}

// The branches on nil are in the loop bodies on purpose: once the iterator is
// inlined, a compiler that wrongly took a pointer for non-nil would drop them.
func TestOptionalAndExcludedAgreeInEveryForm(t *testing.T) {
	populated(t, 1000, func(t *testing.T, w *registry.World, all []registry.Entity) {
		var want [2]int
		for i, e := range all {
			if i%7 < 3 {
				registry.Add(w, e, weight{i})
			}
			if i%50 == 0 {
				registry.Add(w, e, marker{})
			} else if want[0]++; i%7 < 3 {
				want[1] += i
			}
		}
		v := view.Of2[number, weight](w, view.Optional[weight](), view.Without[marker]())
		var rows, each, chunks [2]int
		for _, row := range v.All() {
			rows[0]++
			if _, h := row.Get(); h != nil {
				rows[1] += h.N
			}
		}
		v.Each(func(_ registry.Entity, _ *number, h *weight) {
			if each[0]++; h != nil {
				each[1] += h.N
			}
		})
		for c := range v.Chunks() {
			ns, hs := c.Get()
			chunks[0] += len(ns)
			for i := 0; hs != nil && i < c.Len(); i++ {
				same(t, "the chunk's entity", c.Entity(i), all[hs[i].N])
				chunks[1] += hs[i].N
			}
		}
		same(t, "rows, Each and chunks", [3][2]int{rows, each, chunks}, [3][2]int{want, want, want})
		same(t, "Count", v.Count(), want[0])
	})
}

func TestSingle(t *testing.T) {
	populated(t, 2, func(t *testing.T, w *registry.World, all []registry.Entity) {
		_, _, err := view.Of[number](w).Single()
		same(t, "among two", errors.Is(err, view.ErrMany), true)
		_, _, err = view.Of[weight](w).Single()
		same(t, "among none", errors.Is(err, view.ErrNone), true)
		registry.Add(w, all[1], marker{})
		e, p, err := view.Of[number](w, view.With[marker]()).Single()
		same(t, "the one", err == nil && e == all[1] && p.N == 1, true)
	})
}

func TestEightComponents(t *testing.T) {
	type eight struct {
		A int8
		B int16
		C int32
		D int64
		E uint8
		F uint16
		G string
		H marker
	}
	w := registry.NewWorld()
	registry.NewBundle[eight](w).SpawnFunc(5, func(i int) eight { return eight{int8(i), 2, 3, 4, 5, 6, "seven", marker{}} })
	next := 0
	for _, row := range view.Of8[int8, int16, int32, int64, uint8, uint16, string, marker](w).All() {
		a, b, c, d, e, f, g, h := row.Get()
		same(t, "the row", eight{*a, *b, *c, *d, *e, *f, *g, *h}, eight{int8(next), 2, 3, 4, 5, 6, "seven", marker{}})
		next++
	}
	same(t, "rows", next, 5)
}

func TestMisuseIsNamed(t *testing.T) {
	w := registry.NewWorld()
	for want, f := range map[string]func(){
		"weight, which is not one of the view's": func() { view.Of[number](w, view.Optional[weight]()) },
		"number] cannot be inside AnyOf":         func() { view.Of[number](w, view.AnyOf(view.Optional[number]())) },
		"zero view":                              func() { view.View[number]{}.Count() },
	} {
		if got := panicText(f); !strings.Contains(got, want) {
			t.Errorf("the panic %q does not say %q", got, want)
		}
	}
}

func TestBuildingAndRunningAllocatesNothing(t *testing.T) {
	populated(t, 100, func(t *testing.T, w *registry.World, all []registry.Entity) {
		sum, id := 0, registry.Type[number](w).ID()
		same(t, "allocations", testing.AllocsPerRun(10, func() {
			v := view.Of2[number, weight](w, view.Optional[weight](), view.AnyOf(view.With[number](), view.With[marker]()))
			for range v.All() {
				sum++
			}
			for c := range v.Chunks() {
				sum += c.Len()
			}
			for range view.All(w, id).WithAny(id, 1).Without(1).Entities() {
				sum++
			}
			v.Each(func(registry.Entity, *number, *weight) { sum++ })
			v.Get(all[0])
			sum += v.Count()
		}), 0)
		same(t, "visits", sum, 11*500)
	})
}
