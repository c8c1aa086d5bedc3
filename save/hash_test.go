package save_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/view"
)

func first[T any](w *registry.World) (registry.Entity, *T) {
	for e, v := range view.Of[T](w).All() {
		return e, v
	}
	panic("no entity has the type")
}

func TestTheHashSaysWhichTypeDiffers(t *testing.T) {
	base := must(save.HashTypes(fixtureWorld()))
	for i, c := range []struct {
		name   string
		change func(w *registry.World, v *Everything, owner registry.Entity)
	}{
		{"(entities)", func(w *registry.World, _ *Everything, _ registry.Entity) { w.Create() }},
		{"(hierarchy)", func(w *registry.World, _ *Everything, e registry.Entity) {
			eldest := slices.Collect(w.Children(e))[0]
			ok(errors.Join(w.SetParent(eldest, registry.Entity{}), w.SetParent(eldest, e)))
		}},
		{"Likes", func(w *registry.World, _ *Everything, e registry.Entity) {
			for _, link := range registry.RelationOf[Likes](w).Sources(e) {
				link.Much = -link.Much
			}
		}},
		{"Position", func(w *registry.World, _ *Everything, _ registry.Entity) {
			two := slices.Collect(view.Of[Position](w).Entities())
			a, b := registry.Get[Position](w, two[0]), registry.Get[Position](w, two[1])
			*a, *b = *b, *a
		}},
		{"Burnt", func(w *registry.World, _ *Everything, e registry.Entity) { registry.Add(w, e, Burnt{}) }},
		{"Score", func(w *registry.World, _ *Everything, _ registry.Entity) { registry.RemoveResource[Score](w) }},
		{"Everything", func(_ *registry.World, v *Everything, _ registry.Entity) { v.Grid[1][1].Flag = true }},
		{"Everything", func(_ *registry.World, v *Everything, _ registry.Entity) { v.S += "\x00" }},
		{"Everything", func(_ *registry.World, v *Everything, _ registry.Entity) { v.Deep["a"][1].Kids = nil }},
		{"Everything", func(_ *registry.World, v *Everything, _ registry.Entity) { v.When = v.When.Add(1) }},
		{"Everything", func(_ *registry.World, v *Everything, e registry.Entity) { v.Aim = target(e) }},
	} {
		w := fixtureWorld()
		e, v := first[Everything](w)
		c.change(w, v, e)
		hashes := must(save.HashTypes(w))
		if got := hashes.Diff(base); !slices.Equal(got, []string{c.name}) {
			t.Errorf("change %d shows in %v, not %s", i, got, c.name)
		}
		sum := must(save.Hash(w))
		for _, h := range hashes {
			sum -= h
		}
		if sum != 0 {
			t.Error("the parts do not add up to the hash")
		}
	}
}

func TestPaddingAndTheOrderOfRegisteringDoNotShow(t *testing.T) {
	type listed struct{ List []Padded }
	build := func(garbage byte) *registry.World {
		w := registry.NewWorld(registry.WithSeed(1))
		if garbage != 0 {
			registry.Type[listed](w)
			must(registry.Register[Frozen](w, "Unused"))
		}
		must(registry.Register[Padded](w, "Padded"))
		must(registry.Register[listed](w, "Listed"))
		e := w.Create()
		registry.Add(w, e, Padded{})
		registry.Add(w, e, listed{make([]Padded, 1)})
		for _, p := range []*Padded{registry.Get[Padded](w, e), &registry.Get[listed](w, e).List[0]} {
			memory := (*[unsafe.Sizeof(*p)]byte)(unsafe.Pointer(p))
			copy(memory[:], bytes.Repeat([]byte{garbage}, len(memory)))
			p.Flag, p.Big, p.Small, p.Count = true, 1, 2, 3
		}
		return w
	}
	a, b := build(0), build(0xa5)
	if !bytes.Equal(saved(a), saved(b)) || must(save.Hash(a)) != must(save.Hash(b)) {
		t.Error("equal Worlds differ")
	}
}

func TestEveryNaNHashesAlike(t *testing.T) {
	type floats struct {
		Small float32
		Large float64
		List  []float32
	}
	hashOf := func(small uint32, large uint64) uint64 {
		w, f := worldOf[floats](), math.Float32frombits(small)
		registry.Add(w, w.Create(), floats{f, math.Float64frombits(large), []float32{f}})
		return must(save.Hash(w))
	}
	nan := hashOf(0x7fc00000, 0x7ff8<<48)
	if nan != hashOf(0xffc00001, 0xfff8<<48+1) || nan == hashOf(0x7f800000, 0x7ff8<<48) || nan == hashOf(0x7fc00000, 0x7ff0<<48) {
		t.Error("NaNs differ, or equal an infinity")
	}
}

func TestHashingPlainDataAllocatesNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector empties pools at random")
	}
	w := randomWorld(1, mixed, 300)
	view.RemoveAll[Refs](view.Excluding(w))
	registry.RemoveResource[Score](w)
	if n := testing.AllocsPerRun(10, func() { must(save.Hash(w)) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
