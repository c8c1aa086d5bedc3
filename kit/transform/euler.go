package transform

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/internal/trig"
	"github.com/muster/muster/kit/internal/affine"
)

// FromEuler returns the rotation Ry·Rx·Rz for a pitch (x), yaw (y) and roll (z)
// in degrees, as prefab files write it. Angles that are not finite give no
// rotation. The result has the same bits on every processor.
func FromEuler(degrees mgl32.Vec3) mgl32.Quat {
	if !affine.Finite(degrees) {
		return mgl32.QuatIdent()
	}
	sx, cx := trig.HalfAngle(float64(degrees[0]))
	sy, cy := trig.HalfAngle(float64(degrees[1]))
	sz, cz := trig.HalfAngle(float64(degrees[2]))
	// The conversions to float64 keep the products from being fused with the sums.
	return mgl32.Quat{W: float32(float64(cy*cx*cz) + float64(sy*sx*sz)), V: mgl32.Vec3{
		float32(float64(cy*sx*cz) + float64(sy*cx*sz)),
		float32(float64(sy*cx*cz) - float64(cy*sx*sz)),
		float32(float64(cy*cx*sz) - float64(sy*sx*cz)),
	}}
}

// ToEuler returns degrees for which [FromEuler] gives the same rotation: a pitch
// from -90 to 90, and a yaw and roll from -180 to 180. Straight up or down,
// where yaw and roll turn about one axis, the roll is 0.
func ToEuler(rotation mgl32.Quat) mgl32.Vec3 {
	q, _ := affine.Unit(rotation)
	w, x, y, z := float64(q.W), float64(q.V[0]), float64(q.V[1]), float64(q.V[2])
	// Half of yaw+roll and of yaw-roll each come from one pair of sums, which
	// stays accurate near the poles, where the matrix elements do not.
	sum, down := math.Atan2(y+z, w-x), math.Hypot(y+z, w-x)
	difference, up := math.Atan2(y-z, w+x), math.Hypot(y-z, w+x)
	const pole = 1e-6
	if down < pole {
		sum = difference
	} else if up < pole {
		difference = sum
	}
	degrees := func(radians float64) float32 { return float32(math.Remainder(radians*180/math.Pi, 360)) }
	return mgl32.Vec3{degrees(2*math.Atan2(up, down) - math.Pi/2), degrees(sum + difference), degrees(sum - difference)}
}
