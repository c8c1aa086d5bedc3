package anim

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/kit/internal/affine"
)

// A Track is the keyframes of one value. It holds its first value before the
// first key and its last after the last. With no keys it changes nothing.
type Track[V mgl32.Vec3 | mgl32.Quat] struct {
	// Times are in seconds, in rising order. Two equal times make a jump.
	Times []float32
	// Values has one value for each time.
	Values        []V
	Interpolation Interpolation
}

// A Clip is keyframes for the local Transform of an entity with an [Animator].
type Clip struct {
	Position Track[mgl32.Vec3]
	Rotation Track[mgl32.Quat]
	Scale    Track[mgl32.Vec3]
	// Joints[i] moves joint i of the animated entity's [Skin].
	Joints []JointClip
}

// A JointClip is the keyframes for one joint's local Transform.
type JointClip struct {
	Position Track[mgl32.Vec3]
	Rotation Track[mgl32.Quat]
	Scale    Track[mgl32.Vec3]
}

// longest keeps times in nanoseconds exact in a float64, also when doubled.
const longest = 1000 * time.Hour

// Duration returns the time of the last key, to the microsecond.
func (c *Clip) Duration() time.Duration { return duration(c.end()) }

func duration(seconds float32) time.Duration {
	return time.Duration(math.Round(min(float64(seconds), longest.Seconds())*1e6)) * time.Microsecond
}

func (c *Clip) end() float32 {
	end := max(c.Position.end(), c.Rotation.end(), c.Scale.end())
	for i := range c.Joints {
		j := &c.Joints[i]
		end = max(end, j.Position.end(), j.Rotation.end(), j.Scale.end())
	}
	return end
}

// Check returns the first mistake in each track: unequal numbers of times and
// values, times out of order, or a number that is not finite. Such a clip still
// plays, without its surplus keys and the values that are not finite.
func (c *Clip) Check() error {
	problems := []error{c.Position.check("position"), c.Rotation.check("rotation"), c.Scale.check("scale")}
	for i, j := range c.Joints {
		joint := fmt.Sprintf("joint %d ", i)
		problems = append(problems, j.Position.check(joint+"position"), j.Rotation.check(joint+"rotation"), j.Scale.check(joint+"scale"))
	}
	return errors.Join(problems...)
}

func (t *Track[V]) check(name string) error {
	if len(t.Times) != len(t.Values) {
		return fmt.Errorf("anim: the %s track has %d times and %d values", name, len(t.Times), len(t.Values))
	}
	for i, at := range t.Times {
		finite := false
		switch v := any(t.Values[i]).(type) {
		case mgl32.Vec3:
			finite = affine.Finite(v)
		case mgl32.Quat:
			_, finite = affine.Unit(v)
		}
		if !finite || at*0 != 0 {
			return fmt.Errorf("anim: key %d of the %s track is not finite", i, name)
		}
		if i > 0 && at < t.Times[i-1] {
			return fmt.Errorf("anim: key %d of the %s track, at %g s, is earlier than the key before it", i, name, at)
		}
	}
	return nil
}

func (t *Track[V]) keys() int { return min(len(t.Times), len(t.Values)) }

// end returns the last usable time, or 0.
func (t *Track[V]) end() float32 {
	for i := t.keys() - 1; i >= 0; i-- {
		if at := t.Times[i]; at >= 0 && at <= math.MaxFloat32 {
			return at
		}
	}
	return 0
}

// around returns the values on either side of a time, and how far it is from
// one to the other. The track must have keys.
func (t *Track[V]) around(at float32) (from, to V, share float32) {
	next, n := 0, t.keys()
	for hi := n; next < hi; {
		if mid := next + (hi-next)/2; t.Times[mid] <= at {
			next = mid + 1
		} else {
			hi = mid
		}
	}
	from = t.Values[max(next-1, 0)]
	if next > 0 && next < n && t.Interpolation != Step {
		if share = (at - t.Times[next-1]) / (t.Times[next] - t.Times[next-1]); share > 0 {
			return from, t.Values[next], share
		}
	}
	return from, from, 0
}
