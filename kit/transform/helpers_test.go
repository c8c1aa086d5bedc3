package transform_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

type (
	vec3 = mgl32.Vec3
	pose = transform.Transform
)

var (
	nan  = float32(math.NaN())
	inf  = float32(math.Inf(1))
	none registry.Entity
)

func onBothStorages(t *testing.T, test func(*testing.T, *registry.World)) {
	for name, opts := range map[string][]registry.TypeOption{"table": nil, "sparse": {registry.Sparse()}} {
		t.Run(name, func(t *testing.T) {
			w := registry.NewWorld(registry.WithSeed(1))
			_, err := registry.Register[pose](w, "Transform", opts...)
			must(t, err)
			must(t, transform.Register(w))
			test(t, w)
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func spawn(t *testing.T, w *registry.World, parent registry.Entity, p pose) registry.Entity {
	e := w.Create()
	registry.Add(w, e, p)
	must(t, w.SetParent(e, parent))
	return e
}

// near is false if any value is a NaN.
func near(got, want []float32, tolerance float64) bool {
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance*max(1, math.Abs(float64(want[i])))) {
			return false
		}
	}
	return true
}

func wantVec(t *testing.T, what string, got, want vec3) {
	t.Helper()
	if !near(got[:], want[:], 1e-3) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func wantMat(t *testing.T, what string, got, want mgl32.Mat4) {
	t.Helper()
	if !near(got[:], want[:], 2e-3) {
		t.Fatalf("%s is\n%vwant\n%v", what, got, want)
	}
}

func randomVec(r *rand.Rand, lo, hi float32) vec3 {
	return vec3{lo + (hi-lo)*r.Float32(), lo + (hi-lo)*r.Float32(), lo + (hi-lo)*r.Float32()}
}

func randomTurn(r *rand.Rand) mgl32.Quat {
	return mgl32.Quat{W: r.Float32() - 0.5, V: randomVec(r, -0.5, 0.5)}.Normalize()
}

func randomPose(r *rand.Rand) pose {
	p := pose{Position: randomVec(r, -3, 3), Rotation: randomTurn(r), Scale: randomVec(r, 0.6, 1.4)}
	if r.IntN(3) == 0 {
		p.Scale[r.IntN(3)] *= -1
	}
	return p
}

// walkUp is the plain mathgl version of WorldMatrix.
func walkUp(w *registry.World, e registry.Entity) mgl32.Mat4 {
	m := mgl32.Ident4()
	for ; !e.IsZero(); e = w.Parent(e) {
		if p := registry.Get[pose](w, e); p != nil {
			m = mgl32.Translate3D(p.Position.Elem()).Mul4(p.Rotation.Mat4()).Mul4(mgl32.Scale3D(p.Scale.Elem())).Mul4(m)
		}
	}
	return m
}
