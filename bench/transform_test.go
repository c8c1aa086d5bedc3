package main

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/registry"
)

const forestNodes = 100_000

// A forest is one hierarchy twice: in a World, and in plain slices with parents
// before children, which is the best case for the baseline.
type forest struct {
	world    *registry.World
	entities []registry.Entity
	locals   []transform.Transform
	parents  []int32 // -1 for a root
	matrices []mgl32.Mat4
}

// forestShapes give the parent of each node. Scattered creates the entities of
// its chains in random order.
var forestShapes = []struct {
	name      string
	parent    func(i int) int
	scattered bool
}{
	{"chains", chainParent, false},
	{"binary", func(i int) int { return binaryParent(i/255*255, i%255) }, false},
	{"roots", func(int) int { return -1 }, false},
	{"scattered", chainParent, true},
}

// chainParent and binaryParent both make trees 8 deep.
func chainParent(i int) int {
	if i%8 == 0 {
		return -1
	}
	return i - 1
}

func binaryParent(root, i int) int {
	if i == 0 {
		return -1
	}
	return root + (i-1)/2
}

func eachForest(b *testing.B, run func(*testing.B, *forest)) {
	for _, shape := range forestShapes {
		b.Run(shape.name, func(b *testing.B) {
			r := rand.New(rand.NewPCG(1, 2))
			f := &forest{world: registry.NewWorld(), matrices: make([]mgl32.Mat4, forestNodes)}
			for range forestNodes {
				f.entities = append(f.entities, f.world.Create())
				registry.Add(f.world, f.entities[len(f.entities)-1], transform.Transform{})
			}
			if shape.scattered {
				r.Shuffle(forestNodes, func(i, j int) { f.entities[i], f.entities[j] = f.entities[j], f.entities[i] })
			}
			for i, e := range f.entities {
				local := transform.Transform{
					Position: mgl32.Vec3{r.Float32(), r.Float32(), r.Float32()},
					Rotation: transform.FromEuler(mgl32.Vec3{r.Float32(), r.Float32(), r.Float32()}.Mul(360)),
					Scale:    mgl32.Vec3{1, 1.1, 0.9},
				}
				registry.Set(f.world, e, local)
				parent := shape.parent(i)
				f.locals, f.parents = append(f.locals, local), append(f.parents, int32(parent))
				if parent >= 0 {
					if err := f.world.SetParent(e, f.entities[parent]); err != nil {
						b.Fatal(err)
					}
				}
			}
			run(b, f)
		})
	}
}

func mathglLocal(t *transform.Transform) mgl32.Mat4 {
	return mgl32.Translate3D(t.Position.Elem()).Mul4(t.Rotation.Mat4()).Mul4(mgl32.Scale3D(t.Scale.Elem()))
}

// mathglPropagate is the baseline: T·R·S, then the parent's matrix.
func (f *forest) mathglPropagate() {
	for i := range f.locals {
		if parent := f.parents[i]; parent >= 0 {
			f.matrices[i] = f.matrices[parent].Mul4(mathglLocal(&f.locals[i]))
		} else {
			f.matrices[i] = mathglLocal(&f.locals[i])
		}
	}
}

func (f *forest) propagate() { transform.Propagate(f.world) }

// moving moves every node, and times only the Propagate that follows.
func (f *forest) moving() time.Duration {
	for _, e := range f.entities {
		registry.Get[transform.Transform](f.world, e).Position[0] += 0.01
	}
	return timed(f.propagate)()
}

// The target is at least 4.
func BenchmarkPropagateMoving(b *testing.B) {
	eachForest(b, func(b *testing.B, f *forest) {
		reportRatio(b, "mathgl/muster", timed(f.mathglPropagate), f.moving)
	})
}

// The target is at most a third.
func BenchmarkPropagateStill(b *testing.B) {
	eachForest(b, func(b *testing.B, f *forest) {
		reportRatio(b, "still/moving", timed(f.propagate), f.moving)
	})
}

// Every node moves, and one entity comes and goes, so the order is planned anew.
func BenchmarkPropagateAfterSpawn(b *testing.B) {
	eachForest(b, func(b *testing.B, f *forest) {
		var shot registry.Entity
		reportRatio(b, "mathgl/muster", timed(f.mathglPropagate), func() time.Duration {
			f.world.Destroy(shot)
			shot = f.world.Create()
			registry.Add(f.world, shot, transform.Transform{})
			return f.moving()
		})
	})
}

// walkUpWorld is how a game would get a world matrix with mathgl alone.
func (f *forest) walkUpWorld() {
	for i, e := range f.entities {
		m := mathglLocal(registry.Get[transform.Transform](f.world, e))
		for e = f.world.Parent(e); !e.IsZero(); e = f.world.Parent(e) {
			m = mathglLocal(registry.Get[transform.Transform](f.world, e)).Mul4(m)
		}
		f.matrices[i] = m
	}
}

// The target, for trees 8 deep, is at least 2.
func BenchmarkWorldMatrix(b *testing.B) {
	eachForest(b, func(b *testing.B, f *forest) {
		f.propagate()
		reportRatio(b, "mathgl/muster", timed(f.walkUpWorld), timed(func() {
			for i, e := range f.entities {
				f.matrices[i] = transform.WorldMatrix(f.world, e)
			}
		}))
	})
}
