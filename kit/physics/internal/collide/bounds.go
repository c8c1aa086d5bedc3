package collide

import (
	"math"

	"github.com/muster/muster/kit/internal/vec"
)

// Bounds is an axis-aligned box. Its Max holds no negative zero.
type Bounds struct{ Min, Max vec.V }

// Overlaps reports whether a and b share a point. It gathers six signs, as one
// branch is mispredicted less often than six.
func (a *Bounds) Overlaps(b *Bounds) bool {
	return int32(math.Float32bits(b.Max.X-a.Min.X)|math.Float32bits(a.Max.X-b.Min.X)|
		math.Float32bits(b.Max.Y-a.Min.Y)|math.Float32bits(a.Max.Y-b.Min.Y)|
		math.Float32bits(b.Max.Z-a.Min.Z)|math.Float32bits(a.Max.Z-b.Min.Z)) >= 0
}

// Holds reports whether p is in a.
func (a *Bounds) Holds(p vec.V) bool {
	return a.Min.X <= p.X && p.X <= a.Max.X && a.Min.Y <= p.Y && p.Y <= a.Max.Y && a.Min.Z <= p.Z && p.Z <= a.Max.Z
}

// Include widens a to take in b.
func (a *Bounds) Include(b *Bounds) { a.Min, a.Max = a.Min.Min(b.Min), a.Max.Max(b.Max) }

// Plus returns the room that a takes up when it is shifted by any offset in b.
func (a *Bounds) Plus(b *Bounds) Bounds { return Bounds{a.Min.Add(b.Min), a.Max.Add(b.Max)} }

// Span returns the box around two points, wider than they are by margin.
func Span(p, q vec.V, margin float32) Bounds {
	return Bounds{p.Min(q).Sub(vec.Splat(margin)), p.Max(q).Add(vec.Splat(margin))}
}

func (a *Bounds) girth() float32 { return a.Max.Sub(a.Min).Dot(vec.Splat(1)) }
