package literal

import (
	"math"
	"reflect"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/muster/muster/internal/trig"
)

// A rotation is written as Euler degrees (pitch x, yaw y, roll z) that mean
// Ry·Rx·Rz. Most quaternions are not exactly the result of any short angles, so
// there is also the form quat(x, y, z, w).
//
// Reading and writing give the same results on every processor. So this file
// avoids the arithmetic of mathgl and the trigonometry of package math, and
// converts each product before it is added, as package trig explains.
const quatPrefix = "quat("

func parseRotation(s span, v reflect.Value) *Error {
	if len(s.text) >= len(quatPrefix) && strings.EqualFold(s.text[:len(quatPrefix)], quatPrefix) {
		parts := reflect.New(reflect.ArrayOf(4, v.Field(0).Type())).Elem()
		if err := parseArray(s.slice(len(quatPrefix)-1, len(s.text)), parts, 0); err != nil {
			return err
		}
		at := func(i int) float64 { return parts.Index(i).Float() }
		setQuat(v, mgl64.Quat{W: at(3), V: mgl64.Vec3{at(0), at(1), at(2)}})
		return nil
	}
	var angles mgl64.Vec3
	if err := parseArray(s, reflect.ValueOf(&angles).Elem(), 0); err != nil {
		return err
	}
	setQuat(v, fromEuler(angles))
	return nil
}

func setQuat(v reflect.Value, q mgl64.Quat) {
	v.Field(0).SetFloat(q.W)
	for i, x := range q.V {
		v.Field(1).Index(i).SetFloat(x)
	}
}

func getQuat(v reflect.Value) mgl64.Quat {
	axis := v.Field(1)
	return mgl64.Quat{W: v.Field(0).Float(), V: mgl64.Vec3{axis.Index(0).Float(), axis.Index(1).Float(), axis.Index(2).Float()}}
}

func fromEuler(degrees mgl64.Vec3) mgl64.Quat {
	about := func(axis int) (q mgl64.Quat) {
		angle := math.Mod(degrees[axis], 720)
		q.V[axis], q.W = trig.HalfAngle(angle)
		if math.Mod(angle, 180) == 0 { // exact zeros for half and whole turns
			q.V[axis], q.W = math.Round(q.V[axis]), math.Round(q.W)
		}
		return q
	}
	return product(product(about(1), about(0)), about(2))
}

// product returns the rotation by b and then by a.
func product(a, b mgl64.Quat) (q mgl64.Quat) {
	q.W = float64(a.W*b.W) - (float64(a.V[0]*b.V[0]) + float64(a.V[1]*b.V[1]) + float64(a.V[2]*b.V[2]))
	for i := range q.V {
		j, k := (i+1)%3, (i+2)%3
		q.V[i] = float64(a.V[j]*b.V[k]) - float64(a.V[k]*b.V[j]) + float64(a.W*b.V[i]) + float64(b.W*a.V[i])
	}
	return q
}

// Euler returns the angles, in degrees, of a value of kind [Rotation], for
// display: as typed if they can be recovered, else rounded to four decimals.
func Euler(v reflect.Value) mgl64.Vec3 {
	if angles, ok := exactEuler(v); ok {
		return angles
	}
	return roundAngles(toEuler(getQuat(v)), 1e4)
}

func toEuler(q mgl64.Quat) mgl64.Vec3 {
	w, x, y, z := normalized(q)
	twice := func(a, b float64) float64 { return float64(2 * a * b) }
	// mRC is the element in row R and column C of the rotation's matrix.
	m00, m02 := 1-twice(y, y)-twice(z, z), twice(x, z)+twice(w, y)
	m10, m11, m12 := twice(x, y)+twice(w, z), 1-twice(x, x)-twice(z, z), twice(y, z)-twice(w, x)
	m20, m22 := twice(x, z)-twice(w, y), 1-twice(x, x)-twice(y, y)

	level := math.Sqrt(float64(m10*m10) + float64(m11*m11))
	pitch, yaw, roll := trig.Atan2(-m12, level), trig.Atan2(m02, m22), trig.Atan2(m10, m11)
	if level < 1e-6 { // straight up or down, where yaw and roll are one turn
		yaw, roll = trig.Atan2(-m20, m00), 0
	}
	degrees := func(radians float64) float64 { return float64(radians * (180 / math.Pi)) }
	return mgl64.Vec3{degrees(pitch), degrees(yaw), degrees(roll)}
}

// normalized returns the parts of q at unit length. A zero q is no rotation.
func normalized(q mgl64.Quat) (w, x, y, z float64) {
	w, x, y, z = q.W, q.V[0], q.V[1], q.V[2]
	length := math.Sqrt(float64(w*w) + float64(x*x) + float64(y*y) + float64(z*z))
	switch {
	case length == 0:
		return 1, 0, 0, 0
	case math.Abs(length-1) < 2e-10: // dividing would only add rounding errors
		return w, x, y, z
	}
	scale := 1 / length
	return w / length, x * scale, y * scale, z * scale
}

func roundAngles(angles mgl64.Vec3, scale float64) mgl64.Vec3 {
	for i, a := range angles {
		if angles[i] = math.Round(a*scale) / scale; angles[i] == 0 {
			angles[i] = 0 // not -0
		}
	}
	return angles
}

// exactEuler looks for short angles that parse to exactly the quaternion in v.
func exactEuler(v reflect.Value) (mgl64.Vec3, bool) {
	q := getQuat(v)
	a := toEuler(q)
	candidates := []mgl64.Vec3{a, {math.Remainder(180-a[0], 360), math.Remainder(a[1]+180, 360), math.Remainder(a[2]+180, 360)}}
	if math.Abs(candidates[1][1])+math.Abs(candidates[1][2]) < 1e-3 { // 120,0,0 reads better than 60,180,180
		candidates[0], candidates[1] = candidates[1], candidates[0]
	}
	for _, c := range candidates[:2] {
		for _, axis := range []int{1, 0, 2} { // a whole turn more or less gives -q
			if turned := c; math.Abs(c[axis]) > 1e-3 {
				turned[axis] -= math.Copysign(360, c[axis])
				candidates = append(candidates, turned)
			}
		}
	}
	back := reflect.New(v.Type()).Elem()
	for scale := 1.0; scale <= 1e5; scale *= 10 {
		for _, c := range candidates {
			c = roundAngles(c, scale)
			if setQuat(back, fromEuler(c)); getQuat(back) == q {
				return c, true
			}
		}
	}
	return mgl64.Vec3{}, false
}

func formatRotation(v reflect.Value, depth int) (string, error) {
	if angles, ok := exactEuler(v); ok {
		return Writer{}.format(reflect.ValueOf(angles), depth)
	}
	axis := v.Field(1)
	text, err := Writer{}.formatItems([]reflect.Value{axis.Index(0), axis.Index(1), axis.Index(2), v.Field(0)}, nil, ",", depth)
	return quatPrefix + text + ")", err
}
