package literal

import (
	"math"
	"reflect"
	"strings"

	"github.com/go-gl/mathgl/mgl64"
)

// A rotation is written as Euler degrees (pitch x, yaw y, roll z) that mean
// Ry·Rx·Rz. Most quaternions are not exactly the result of any short angles, so
// there is also the form quat(x, y, z, w).
const quatPrefix = "quat("

func parseRotation(s span, v reflect.Value) *Error {
	if len(s.text) >= len(quatPrefix) && strings.EqualFold(s.text[:len(quatPrefix)], quatPrefix) {
		parts := reflect.New(reflect.ArrayOf(4, v.Field(0).Type())).Elem()
		if err := parseArray(s.slice(len(quatPrefix)-1, len(s.text)), parts, false); err != nil {
			return err
		}
		at := func(i int) float64 { return parts.Index(i).Float() }
		setQuat(v, mgl64.Quat{W: at(3), V: mgl64.Vec3{at(0), at(1), at(2)}})
		return nil
	}
	var angles mgl64.Vec3
	if err := parseArray(s, reflect.ValueOf(&angles).Elem(), false); err != nil {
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
		half := math.Mod(degrees[axis], 720) / 2
		q.V[axis], q.W = math.Sincos(half * math.Pi / 180)
		if math.Mod(half, 90) == 0 { // exact zeros for half and whole turns
			q.V[axis], q.W = math.Round(q.V[axis]), math.Round(q.W)
		}
		return q
	}
	return about(1).Mul(about(0)).Mul(about(2))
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
	m := q.Normalize().Mat4()
	level := math.Hypot(m.At(1, 0), m.At(1, 1))
	pitch := math.Atan2(-m.At(1, 2), level)
	yaw, roll := math.Atan2(m.At(0, 2), m.At(2, 2)), math.Atan2(m.At(1, 0), m.At(1, 1))
	if level < 1e-6 { // straight up or down, where yaw and roll are one turn
		yaw, roll = math.Atan2(-m.At(2, 0), m.At(0, 0)), 0
	}
	return mgl64.Vec3{pitch, yaw, roll}.Mul(180 / math.Pi)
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
		return format(reflect.ValueOf(angles), depth)
	}
	axis := v.Field(1)
	text, err := formatItems([]reflect.Value{axis.Index(0), axis.Index(1), axis.Index(2), v.Field(0)}, ",", depth)
	return quatPrefix + text + ")", err
}
