// Package clouds makes sets of points for tests, with the same bits on every
// platform.
package clouds

import (
	"math"
	"math/rand/v2"
)

// A Cloud is one way to place points.
type Cloud struct {
	Name string
	// coordinate gives the i'th point's on an axis.
	coordinate func(r *rand.Rand, i, axis int) float32
}

// Points returns n points.
func (c Cloud) Points(r *rand.Rand, n int) [][3]float32 {
	points := make([][3]float32, n)
	for i := range points {
		for axis := range 3 {
			points[i][axis] = c.coordinate(r, i, axis)
		}
	}
	return points
}

// All has the even case first, and then those that trouble a grid.
var All = []Cloud{
	{"even", func(r *rand.Rand, _, _ int) float32 { return around(r, 50) }},
	{"coincident", func(*rand.Rand, int, int) float32 { return -7 }},
	{"lattice", func(r *rand.Rand, _, _ int) float32 { return float32(r.IntN(9) - 4) }},
	{"lineAlongX", func(r *rand.Rand, _, axis int) float32 { return either(axis == 0, around(r, 50), 3) }},
	{"lineAlongY", func(r *rand.Rand, _, axis int) float32 { return either(axis == 1, around(r, 50), 3) }},
	{"diagonal", func(_ *rand.Rand, i, _ int) float32 { return float32(-i) }},
	{"ground", func(r *rand.Rand, _, axis int) float32 { return around(r, either(axis == 1, 0.01, 500)) }},
	{"clusters", func(r *rand.Rand, i, axis int) float32 { return centre(i%20, axis) + around(r, 5) }},
	{"smallClusters", func(r *rand.Rand, i, axis int) float32 { return centre(i/60, axis) + around(r, 5) }},
	{"outlier", func(r *rand.Rand, i, _ int) float32 { return either(i == 1, 1e30, around(r, 50)) }},
	{"exploding", func(r *rand.Rand, i, _ int) float32 { return either(i%20 == 0, anyFinite(r), around(r, 50)) }},
	{"mostlyAtOrigin", func(r *rand.Rand, i, _ int) float32 { return either(i%10 == 0, around(r, 50), 0) }},
	{"everyMagnitude", func(r *rand.Rand, _, _ int) float32 { return anyFinite(r) }},
	{"farFromOrigin", func(r *rand.Rand, _, _ int) float32 { return around(r, 20) - 1e7 }},
	{"tiny", func(r *rand.Rand, _, _ int) float32 { return around(r, 1e-43) }},
	{"huge", func(r *rand.Rand, _, _ int) float32 { return around(r, math.MaxFloat32) }},
}

func around(r *rand.Rand, reach float32) float32 {
	return float32(float32(float32(r.Int32N(1<<24)-1<<23)*0x1p-23) * reach)
}

func centre(cluster, axis int) float32 {
	return around(rand.New(rand.NewPCG(uint64(cluster), uint64(axis))), 1e4)
}

func anyFinite(r *rand.Rand) float32 {
	return math.Float32frombits(r.Uint32N(0x7f800000) | r.Uint32N(2)<<31)
}

func either(first bool, a, b float32) float32 {
	if first {
		return a
	}
	return b
}
