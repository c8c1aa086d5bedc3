package grid

import "math"

// A box is the smallest that holds some points.
type box struct{ min, max [3]float64 }

func boundsOf(points []Point) box {
	lo, hi := points[0].At, points[0].At
	for i := range points {
		for a, v := range &points[i].At {
			if v < lo[a] {
				lo[a] = v
			}
			if v > hi[a] {
				hi[a] = v
			}
		}
	}
	return box{widen(lo), widen(hi)}
}

// gap returns the squared distance from v to b along one axis.
func (b *box) gap(axis int, v float64) float64 {
	if v < b.min[axis] {
		return square(b.min[axis] - v)
	}
	if v > b.max[axis] {
		return square(v - b.max[axis])
	}
	return 0
}

func widen(v [3]float32) [3]float64 { return [3]float64{float64(v[0]), float64(v[1]), float64(v[2])} }

func square(v float64) float64 { return float64(v * v) }

// squaredDistance returns the square of the distance from p to x, y, z.
func (p *Point) squaredDistance(x, y, z float64) float64 {
	return square(float64(p.At[0])-x) + square(float64(p.At[1])-y) + square(float64(p.At[2])-z)
}

// distance returns the distance that searches compare and report.
func distance(squared float64) float32 { return float32(math.Sqrt(squared)) }

// reach returns a finite length, beyond any that rounds to radius or less.
func reach(radius float32) float64 {
	if radius > math.MaxFloat32 {
		return 8 * math.MaxFloat32
	}
	return float64(float64(radius)*(1+0x1p-22)) + 0x1p-149
}

// squaredLimit returns the highest squared distance whose distance is radius or
// less, so that a search can compare without taking a root.
func squaredLimit(radius float32) float64 {
	if radius > math.MaxFloat32 {
		return math.MaxFloat64
	}
	// Lengths round to radius up to the midpoint between it and the next float32.
	// The midpoint's square is exact.
	radiusBits := math.Float32bits(radius)
	halfStep := math.Float64frombits(uint64(max(radiusBits>>23&0xff, 1)+1023-127-24) << 52)
	bits := math.Float64bits(square(float64(radius) + halfStep))
	// Where the square's exponent is even, the float64 on each side of it has
	// the same rounded root.
	spread := bits >> 52 & 1
	if radiusBits&1 == 0 { // the midpoint itself rounds to the even side
		return math.Float64frombits(bits + spread)
	}
	return math.Float64frombits(bits - spread - 1)
}
