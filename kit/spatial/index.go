package spatial

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/scalar"
	"github.com/muster/muster/kit/spatial/internal/grid"
)

// Vector is the type of a position, in 2D or 3D.
type Vector interface{ mgl32.Vec2 | mgl32.Vec3 }

// An Index holds points, each a position of type V with a value of type T, and
// answers questions about them as they stood at its last Build.
//
// Any number of goroutines may call Within and Nearest at once, but not during
// Clear, Add, Build or [Collect]. The zero value is empty. A copy of an Index
// shares its memory, so use only one of the two.
type Index[V Vector, T any] struct {
	// What was added, in that order. A point's ID is its place in both.
	points []grid.Point
	values []T

	tree   grid.Tree
	sorted []T // beside tree.Points, so that neighbours share the processor's cache

	collector collector
}

// Clear removes every point, and keeps the memory for the next ones.
func (x *Index[V, T]) Clear() {
	clear(x.values)
	clear(x.sorted)
	x.points, x.values, x.sorted = x.points[:0], x.values[:0], x.sorted[:0]
	x.tree.Clear()
}

// Add adds a point, which is found from the next Build on. It ignores a position
// that holds a NaN or an infinity.
func (x *Index[V, T]) Add(position V, value T) {
	px, py, pz := coordinates(position)
	if finite(px, py, pz) {
		x.add(px, py, pz, value)
	}
}

func (x *Index[V, T]) add(px, py, pz float32, value T) {
	// Filling the point in place is faster than copying a literal.
	id := len(x.points)
	x.points, x.values = append(x.points, grid.Point{}), append(x.values, value)
	p := &x.points[id]
	p.At[0], p.At[1], p.At[2], p.ID = px, py, pz, uint32(id)
}

// Build indexes all the points added since Clear, in time about proportional to
// their number. It reuses the Index's memory.
func (x *Index[V, T]) Build() {
	x.tree.Build(x.points)
	x.sorted = slices.Grow(x.sorted[:0], len(x.values))[:len(x.values)]
	for i := range x.sorted {
		x.sorted[i] = x.values[x.tree.Points[i].ID]
	}
}

// coordinates returns v's, with a Z of zero in 2D.
func coordinates[V Vector](v V) (x, y, z float32) {
	if len(v) == 3 {
		z = v[len(v)-1]
	}
	return v[0], v[1], z
}

// setVector copies at into v, without its Z in 2D.
func setVector[V Vector](v *V, at *[3]float32) {
	(*v)[0], (*v)[1] = at[0], at[1]
	if len(*v) == 3 {
		(*v)[len(*v)-1] = at[2]
	}
}

func finite(x, y, z float32) bool {
	return scalar.IsFinite(x) && scalar.IsFinite(y) && scalar.IsFinite(z)
}
