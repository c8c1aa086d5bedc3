package locate_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/locate"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

func TestAFinderAgreesWithPoses(t *testing.T) {
	r, w := rand.New(rand.NewPCG(1, 2)), registry.NewWorld()
	point := func() mgl32.Vec3 { return mgl32.Vec3{r.Float32(), r.Float32(), r.Float32()}.Mul(2) }
	var all []registry.Entity
	for i := range 500 {
		e := w.Create()
		local := transform.Transform{Position: point(), Rotation: mgl32.Quat{W: r.Float32(), V: point()}, Scale: point()}
		if r.IntN(10) == 0 {
			local.Scale[1] = float32(math.NaN())
		}
		if r.IntN(5) > 0 {
			registry.Add(w, e, local)
		}
		if i > 0 && r.IntN(4) > 0 {
			if err := w.SetParent(e, all[r.IntN(i)]); err != nil {
				t.Fatal(err)
			}
		}
		all = append(all, e)
	}
	w.Destroy(all[499])
	var finder locate.Finder
	finder.Reset(w)
	got, found, deep := make([]affine.Matrix, len(all)), make([]bool, len(all)), 0
	for i, e := range all {
		if found[i] = finder.Matrix(e, &got[i]); !finder.Shallow(e) {
			deep++
		}
	}
	if deep < 50 || deep > 450 {
		t.Fatalf("%d of the entities are deep", deep)
	}
	poses := transform.Propagated(w)
	for i, e := range all {
		if want, ok := poses.Matrix(e); got[i].Mat4() != want || found[i] != ok {
			t.Fatalf("entity %d: got %v, %v, want %v, %v", i, got[i].Mat4(), found[i], want, ok)
		}
	}
}
