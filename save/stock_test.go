package save_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// fill gives every saved part of v a value that is not zero.
func fill(v reflect.Value, r *rand.Rand, e registry.Entity) {
	switch {
	case v.Type() == reflect.TypeOf(e):
		v.Set(reflect.ValueOf(e))
	case v.Kind() == reflect.Struct:
		for f, part := range v.Fields() {
			if f.Tag.Get("save") != "-" {
				fill(part, r, e)
			}
		}
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		if v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		}
		for i := range v.Len() {
			fill(v.Index(i), r, e)
		}
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString("text")
	default:
		v.Set(reflect.ValueOf(1 + r.IntN(100)).Convert(v.Type()))
	}
}

func TestEveryStockTypeSaves(t *testing.T) {
	stock := func() *registry.World {
		w := registry.NewWorld()
		ok(kit.Register(w))
		return w
	}
	w := stock()
	e := w.Create()
	types := (*core.World)(w).Types()
	valueOf := func(t *core.Type) reflect.Value {
		if t.IsResource() {
			return t.Value(t.PutResource())
		}
		p, _ := t.Set(core.ID(e))
		return t.Value(p)
	}
	for _, typ := range types {
		valueOf(typ).SetZero()
		fill(valueOf(typ), dice(1), e)
	}
	again := (*core.World)(loaded(saved(w), stock()))
	for _, typ := range types {
		if got, want := valueOf(again.TypeByName(typ.Name())), valueOf(typ); !reflect.DeepEqual(got.Interface(), want.Interface()) {
			t.Errorf("%v came back as %+v, not %+v", typ, got, want)
		}
	}
	if len(types) < 15 {
		t.Errorf("only %d types", len(types))
	}
}

func TestLivePrefabInstancesSave(t *testing.T) {
	hashOf := func(opts ...prefab.Option) uint64 {
		lib, w := prefab.NewLibrary(opts...), newWorld(inTables)
		ok(lib.Load("rock.prefab", strings.NewReader("name = Rock\ncomponent = Position: 1 / 2 / 3\n")))
		must(lib.Spawn(w, "Rock"))
		hash := must(save.Hash(w))
		if must(save.Hash(loaded(saved(w), newWorld(inTables)))) != hash {
			t.Error("the World came back changed")
		}
		return hash
	}
	if hashOf(prefab.LiveInstances()) != hashOf() {
		t.Error("following live edits shows in the hash")
	}
}
