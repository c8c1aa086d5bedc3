// Package trig computes sines, cosines and angles with the same bits on every
// processor.
//
// Package math does not: Go may fuse a multiplication and an addition into one
// instruction that rounds once, and does so on arm64 and with GOAMD64=v3. A
// conversion such as float64(a*b) forbids that, so here, and in callers that
// want the same guarantee, every product that reaches a sum is converted.
// Division, [math.Sqrt], [math.Mod] and [math.Round] are the same everywhere.
package trig

import "math"

// These numbers are the constants of Stephen Moshier's Cephes library, which
// package math also uses. With them, results equal those of [math.Sincos] where
// that is not fused. Changing one, or the order of a sum, changes spawned values.
var (
	// eighthTurn adds up to π/4. Its parts are short, so that multiples are exact.
	eighthTurn = [...]float64{0x1.921fb4p-1, 0x1.4442dp-25, 0x1.8469898cc517p-49}

	// Within an eighth of a turn, sin x = x + x³·sinTail(x²) and
	// cos x = 1 - x²/2 + x⁴·cosTail(x²). The lowest power comes first.
	sinTail = []float64{
		-0x1.5555555555548p-3, 0x1.111111110f7dp-7, -0x1.a01a019bfdf03p-13,
		0x1.71de3567d48a1p-19, -0x1.ae5e5a9291f5dp-26, 0x1.5d8fd1fd19ccdp-33,
	}
	cosTail = []float64{
		0x1.555555555554bp-5, -0x1.6c16c16c14f91p-10, 0x1.a01a019c844f5p-16,
		-0x1.27e4f7eac4bc6p-22, 0x1.1ee9d7b4e3f05p-29, -0x1.8fa49a0861a9bp-37,
	}
)

// atanSeries is the Taylor series of atan(x)/x in x².
var atanSeries = []float64{1, -1. / 3, 1. / 5, -1. / 7, 1. / 9, -1. / 11, 1. / 13, -1. / 15, 1. / 17, -1. / 19, 1. / 21, -1. / 23}

func polynomial(coefficients []float64, x float64) (sum float64) {
	for i := len(coefficients) - 1; i >= 0; i-- {
		sum = float64(sum*x) + coefficients[i]
	}
	return sum
}

// HalfAngle returns the sine and cosine of half of an angle in degrees, which
// are the parts of a quaternion. Both are NaN if the angle is not finite.
func HalfAngle(degrees float64) (sin, cos float64) {
	if math.IsNaN(degrees) || math.IsInf(degrees, 0) {
		return math.NaN(), math.NaN()
	}
	if math.Abs(degrees) >= 1<<35 { // multiples of eighthTurn would soon be inexact
		degrees = math.Mod(degrees, 720)
	}
	x := math.Abs(degrees) / 2 * math.Pi / 180
	quarters := (int32(x*(4/math.Pi)) + 1) / 2 // the nearest number of quarter turns
	for _, part := range eighthTurn {
		x -= float64(float64(2*quarters) * part)
	}
	square := float64(x * x)
	sin = x + float64(x*square*polynomial(sinTail, square))
	cos = 1 - float64(square/2) + float64(square*square*polynomial(cosTail, square))
	for range quarters % 4 {
		sin, cos = cos, -sin
	}
	if math.Signbit(degrees) {
		sin = -sin
	}
	return sin, cos
}

// Atan2 is [math.Atan2] for finite arguments, to within a few units in the last
// place. It returns radians.
func Atan2(y, x float64) float64 {
	var angle float64
	switch rise, run := math.Abs(y), math.Abs(x); {
	case rise > run:
		angle = math.Pi/2 - atan(run/rise)
	case rise != 0 || run != 0:
		angle = atan(rise / run)
	}
	if math.Signbit(x) {
		angle = math.Pi - angle
	}
	return math.Copysign(angle, y)
}

// atan takes a slope from 0 to 1. It halves the angle twice, which makes the
// series short.
func atan(slope float64) float64 {
	if slope == 1 {
		return math.Pi / 4
	}
	for range 2 {
		slope /= 1 + math.Sqrt(1+float64(slope*slope))
	}
	return float64(4 * slope * polynomial(atanSeries, slope*slope))
}
