package archetype_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/muster/muster/archetype"
	"github.com/muster/muster/storage"
)

func TestMasksHaveNoCap(t *testing.T) {
	ids := []uint32{0, 7, 8, 63, 64, 255, 256, 1023, 1024, 70_000}
	var m archetype.Mask
	for _, id := range ids {
		m = m.Toggle(id)
	}
	if got := slices.Collect(m.All()); !slices.Equal(got, ids) || !m.Has(1024) || m.Has(1025) || m.Has(1<<31) {
		t.Fatalf("the mask holds %v", got)
	}
	for _, id := range ids {
		m = m.Toggle(id)
	}
	if m != (archetype.Mask{}) {
		t.Fatal("an emptied mask differs from the zero one")
	}
}

func TestGraphMakesEachTableAndEdgeOnce(t *testing.T) {
	g := archetype.NewGraph(func(id uint32) *storage.Layout {
		return storage.LayoutOf(reflect.ArrayOf(int(id%2), reflect.TypeFor[int]()))
	})
	root := g.Table(archetype.Mask{})
	for id := range uint32(100) {
		e := g.Toggle(root, id)
		if g.Toggle(root, id) != e || g.Toggle(e.To, id).To != root {
			t.Fatalf("the edge for type %d is not kept, or does not lead back", id)
		}
	}
	both := g.Toggle(g.Toggle(root, 3).To, 2).To
	if g.Toggle(g.Toggle(root, 2).To, 3).To != both || len(g.Tables()) != 103 {
		t.Fatal("two orders of adding gave two tables")
	}
	if both.Column(3) != 0 || both.Column(2) != -1 {
		t.Fatalf("the columns are %v, want only the type with a size", both.Columns())
	}
}
