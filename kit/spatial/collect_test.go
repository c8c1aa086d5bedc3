package spatial_test

import (
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/kit/spatial"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

func place(w *registry.World, x, y, z float32) registry.Entity {
	e := w.Create()
	registry.Add(w, e, transform.Transform{Position: mgl32.Vec3{x, y, z}})
	return e
}

func TestCollectTakesWorldPositions(t *testing.T) {
	w := registry.NewWorld()
	parent, child, broken, dead := place(w, 3, 0, 12), place(w, 0, 4, 0), place(w, nan, 0, 0), place(w, 0, 0, 0)
	if err := w.SetParent(child, parent); err != nil {
		t.Fatal(err)
	}
	w.Destroy(dead)
	chosen := slices.Values([]registry.Entity{broken, dead, child, {}})

	var solid spatial.Index[mgl32.Vec3, registry.Entity]
	solid.Add(mgl32.Vec3{}, parent) // replaced
	spatial.Collect(&solid, w, chosen)
	want := spatial.Neighbor[mgl32.Vec3, registry.Entity]{Position: mgl32.Vec3{3, 4, 12}, Value: child, Distance: 13}
	if got := slices.Collect(solid.Within(mgl32.Vec3{}, inf)); len(got) != 1 || got[0] != want {
		t.Errorf("3D: got %v, want %v", got, want)
	}

	var flat spatial.Index[mgl32.Vec2, registry.Entity]
	spatial.Collect(&flat, w, chosen)
	wantFlat := spatial.Neighbor[mgl32.Vec2, registry.Entity]{Position: mgl32.Vec2{3, 4}, Value: child, Distance: 5}
	if got := slices.Collect(flat.Within(mgl32.Vec2{}, inf)); len(got) != 1 || got[0] != wantFlat {
		t.Errorf("2D: got %v, want %v", got, wantFlat)
	}
}

// Growing a slice of structs moves the indexes in them.
func TestCollectIntoAMovedIndex(t *testing.T) {
	w := registry.NewWorld()
	place(w, 1, 2, 3)
	all := view.Of[transform.Transform](w).Entities()
	var old spatial.Index[mgl32.Vec3, registry.Entity]
	spatial.Collect(&old, w, all)
	moved := old
	spatial.Collect(&moved, w, all)
	if got := slices.Collect(moved.Within(mgl32.Vec3{}, inf)); len(got) != 1 {
		t.Errorf("got %v", got)
	}
}

func TestSteadyCollectAllocatesNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector allocates")
	}
	w := registry.NewWorld()
	for i := range 1000 {
		place(w, float32(i%30), float32(i/30), 0)
	}
	all := view.Of[transform.Transform](w)
	var x spatial.Index[mgl32.Vec2, registry.Entity]
	if allocs := testing.AllocsPerRun(10, func() {
		for _, local := range all.All() {
			local.Position[0] += 0.1 * local.Position[1]
		}
		spatial.Collect(&x, w, all.Entities())
	}); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
