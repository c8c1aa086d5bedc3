package render

import (
	"errors"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
)

// A Mesh is triangles, whose corners go anticlockwise as seen from the front.
// Normals, UVs, Joints and Weights are each empty or as long as Positions.
type Mesh struct {
	Positions []mgl32.Vec3
	// Indices lists three vertices for each triangle. If it is empty, the
	// vertices are taken three at a time.
	Indices []uint32
	// Normals may be left out for flat faces.
	Normals []mgl32.Vec3
	// UVs have (0, 0) at the top left of the texture, which repeats.
	UVs []mgl32.Vec2
	// Joints are places in [Item.Bones], and Weights their shares of each
	// vertex, which add up to 1.
	Joints  [][4]uint16
	Weights []mgl32.Vec4
}

// Check returns the first thing that is wrong with m: a length that does not
// fit, an index out of range, or a position that is not finite.
func (m *Mesh) Check() error {
	if m == nil {
		return errors.New("the mesh is nil")
	}
	n := len(m.Positions)
	for i, count := range [...]int{len(m.Normals), len(m.UVs), len(m.Joints)} {
		if count != 0 && count != n {
			return fmt.Errorf("%d %s for %d positions", count, [...]string{"normals", "UVs", "sets of joints"}[i], n)
		}
	}
	switch {
	case len(m.Weights) != len(m.Joints):
		return fmt.Errorf("%d sets of weights for %d sets of joints", len(m.Weights), len(m.Joints))
	case len(m.Indices)%3 != 0:
		return fmt.Errorf("%d indices do not make whole triangles", len(m.Indices))
	case len(m.Indices) == 0 && n%3 != 0:
		return fmt.Errorf("%d positions without indices do not make whole triangles", n)
	}
	for i, index := range m.Indices {
		if uint64(index) >= uint64(n) {
			return fmt.Errorf("index %d is %d, but there are %d positions", i, index, n)
		}
	}
	for i, p := range m.Positions {
		if !affine.Finite(p) {
			return fmt.Errorf("position %d is not finite", i)
		}
	}
	return nil
}

// addGrid adds a surface of columns × rows cells, given its position and normal
// at each UV.
func (m *Mesh) addGrid(columns, rows uint32, surface func(u, v float32) (position, normal mgl32.Vec3)) *Mesh {
	for row := range rows + 1 {
		for column := range columns + 1 {
			if i, below := uint32(len(m.Positions)), columns+1; row < rows && column < columns {
				m.Indices = append(m.Indices, i, i+below, i+1, i+1, i+below, i+below+1)
			}
			uv := mgl32.Vec2{float32(column) / float32(columns), float32(row) / float32(rows)}
			position, normal := surface(uv[0], uv[1])
			m.Positions, m.Normals, m.UVs = append(m.Positions, position), append(m.Normals, normal), append(m.UVs, uv)
		}
	}
	return m
}

// addSquare adds a unit square at a distance from the origin along its normal.
func (m *Mesh) addSquare(normal, up mgl32.Vec3, distance float32) *Mesh {
	right := up.Cross(normal)
	return m.addGrid(1, 1, func(u, v float32) (mgl32.Vec3, mgl32.Vec3) {
		return normal.Mul(distance).Add(right.Mul(u - 0.5)).Add(up.Mul(0.5 - v)), normal
	})
}

func builtInMeshes() map[string]*Mesh {
	x, y, z := mgl32.Vec3{1, 0, 0}, mgl32.Vec3{0, 1, 0}, mgl32.Vec3{0, 0, 1}
	cube := new(Mesh)
	for _, side := range []float32{1, -1} {
		cube.addSquare(x.Mul(side), y, 0.5).addSquare(y.Mul(side), z.Mul(-side), 0.5).addSquare(z.Mul(side), y, 0.5)
	}
	sphere := new(Mesh).addGrid(16, 8, func(u, v float32) (mgl32.Vec3, mgl32.Vec3) {
		east, front := math.Sincos(2 * math.Pi * math.Mod(float64(u), 1))
		ring, height := math.Sincos(math.Pi * float64(v))
		normal := mgl32.Vec3{float32(ring * east), float32(height), float32(ring * front)}
		return normal.Mul(0.5), normal
	})
	return map[string]*Mesh{
		"cube":   cube,
		"sphere": sphere,
		"quad":   new(Mesh).addSquare(z, y, 0),
		"plane":  new(Mesh).addSquare(y, z.Mul(-1), 0),
	}
}
