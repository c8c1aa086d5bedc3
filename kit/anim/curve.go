package anim

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/scalar"
)

// A curve is a Spline made ready for look-up by distance. It is a centripetal
// Catmull-Rom spline, which does not loop or overshoot between uneven points.
type curve struct {
	from     Spline // a copy, to notice edits
	points   []mgl64.Vec3
	segments []cubic
	marks    []float64 // the distance at each 1/pieces of each segment, and at the end
}

const pieces = 16

// A cubic is the coefficients of 1, t, t² and t³, for t from 0 to 1.
type cubic [4]mgl64.Vec3

func (c *cubic) at(t float64) (p mgl64.Vec3) {
	for i := range p {
		p[i] = c[0][i] + t*(c[1][i]+t*(c[2][i]+t*c[3][i]))
	}
	return p
}

func (c *cubic) velocity(t float64) (x, y, z float64) {
	a, b := 2*t, 3*t*t
	return c[1][0] + a*c[2][0] + b*c[3][0], c[1][1] + a*c[2][1] + b*c[3][1], c[1][2] + a*c[2][2] + b*c[3][2]
}

func (c *cubic) speed(t float64) float64 {
	x, y, z := c.velocity(t)
	return math.Sqrt(x*x + y*y + z*z)
}

// length measures from t0 to t1 by three-point Gauss-Legendre quadrature.
func (c *cubic) length(t0, t1 float64) float64 {
	mid, half := (t0+t1)/2, (t1-t0)/2
	side := half * 0.7745966692414834 // √(3/5)
	return half * (5*c.speed(mid-side) + 8*c.speed(mid) + 5*c.speed(mid+side)) / 9
}

// refresh rebuilds c unless it was built from the same bits.
func (c *curve) refresh(s *Spline) {
	if c.marks != nil && c.from.Closed == s.Closed && slices.EqualFunc(c.from.Points, s.Points, samePoint) {
		return
	}
	c.from = Spline{Points: append(c.from.Points[:0], s.Points...), Closed: s.Closed}
	c.points = c.points[:0]
	for _, p := range s.Points {
		wide := mgl64.Vec3{float64(p[0]), float64(p[1]), float64(p[2])}
		if affine.Finite(p) && (len(c.points) == 0 || wide != c.points[len(c.points)-1]) {
			c.points = append(c.points, wide)
		}
	}
	count := len(c.points) - 1
	if s.Closed && count > 0 {
		if c.points[count] == c.points[0] {
			c.points = c.points[:count]
		}
		count = len(c.points)
	}
	c.segments, c.marks = c.segments[:0], append(c.marks[:0], 0)
	for i := range count {
		segment := catmullRom(c.point(i-1), c.point(i), c.point(i+1), c.point(i+2))
		c.segments = append(c.segments, segment)
		for piece := range pieces {
			c.marks = append(c.marks, c.length()+segment.length(float64(piece)/pieces, float64(piece+1)/pieces))
		}
	}
}

func samePoint(a, b mgl32.Vec3) bool { return a == b || !affine.Finite(a) && !affine.Finite(b) }

// point extends the points past their ends: round again, or straight on.
func (c *curve) point(i int) mgl64.Vec3 {
	switch n := len(c.points); {
	case c.from.Closed:
		return c.points[(i+n)%n]
	case i < 0:
		return c.points[0].Mul(2).Sub(c.points[1])
	case i == n:
		return c.points[n-1].Mul(2).Sub(c.points[n-2])
	}
	return c.points[i]
}

// catmullRom returns the segment from p1 to p2. Neighbours must differ.
func catmullRom(p0, p1, p2, p3 mgl64.Vec3) cubic {
	before, chord, after := p1.Sub(p0), p2.Sub(p1), p3.Sub(p2)
	t0, t1, t2 := math.Sqrt(before.Len()), math.Sqrt(chord.Len()), math.Sqrt(after.Len())
	leave := before.Mul(t1 * t1 / t0).Add(chord.Mul(t0)).Mul(1 / (t0 + t1))
	arrive := after.Mul(t1 * t1 / t2).Add(chord.Mul(t2)).Mul(1 / (t1 + t2))
	return cubic{p1, leave, chord.Mul(3).Sub(leave.Mul(2)).Sub(arrive), leave.Add(arrive).Sub(chord.Mul(2))}
}

func (c *curve) length() float64 { return c.marks[len(c.marks)-1] }

// endsMeet reports whether a loop of the curve, which must have a point, is seamless.
func (c *curve) endsMeet() bool {
	return c.from.Closed || nearPoints(narrow(c.points[0]), narrow(c.points[len(c.points)-1]))
}

// sample returns the point at a distance from 0 to the length, and the heading
// there, which is a unit vector or zero. The curve must have a point.
func (c *curve) sample(distance float64) (point, heading mgl32.Vec3) {
	if len(c.segments) == 0 {
		return narrow(c.points[0]), mgl32.Vec3{}
	}
	piece, _ := slices.BinarySearch(c.marks, distance)
	piece = scalar.Clamp(piece-1, 0, len(c.marks)-2)
	segment := &c.segments[piece/pieces]
	t := segment.reach(float64(piece%pieces)/pieces, distance-c.marks[piece], c.marks[piece+1]-c.marks[piece])
	if speed := segment.speed(t); speed > 0 {
		x, y, z := segment.velocity(t)
		heading = narrow(mgl64.Vec3{x / speed, y / speed, z / speed})
	}
	return narrow(segment.at(t)), heading
}

// reach returns the t that lies a distance into the piece that begins at start
// and has the given length. It is Newton's method, kept inside a bracket.
func (c *cubic) reach(start, distance, length float64) float64 {
	lo, hi := start, start+1.0/pieces
	if distance >= length {
		return hi
	}
	t := lo + distance/length/pieces
	for range 24 {
		over := c.length(start, t) - distance
		if math.Abs(over) <= 1e-7*length {
			break
		}
		if over > 0 {
			hi = t
		} else {
			lo = t
		}
		if t -= over / c.speed(t); !(t > lo && t < hi) {
			t = (lo + hi) / 2
		}
	}
	return t
}

func narrow(v mgl64.Vec3) mgl32.Vec3 { return mgl32.Vec3{float32(v[0]), float32(v[1]), float32(v[2])} }
