// Package scalar keeps single numbers within bounds, for every numeric type that
// the kit computes with.
package scalar

import "golang.org/x/exp/constraints"

// Clamp returns x held within lo to hi. A NaN stays a NaN.
func Clamp[T constraints.Integer | constraints.Float](x, lo, hi T) T { return min(max(x, lo), hi) }

// UpTo returns x held within 0 to limit, and 0 for a NaN.
func UpTo[T constraints.Float](x, limit T) T {
	switch {
	case x > limit:
		return limit
	case x > 0:
		return x
	}
	return 0
}

// IsFinite reports whether x is neither a NaN nor an infinity.
func IsFinite[T constraints.Float](x T) bool { return x*0 == 0 }
