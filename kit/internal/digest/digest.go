// Package digest sums up values, so that the kit can tell whether they have changed
// without keeping a copy. A sum is the same in every process.
package digest

import (
	"math"
	"math/bits"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
)

// A Sum stands for the values added to it, in order. Zero stands for none.
type Sum uint64

// Word returns s with one more value.
func (s Sum) Word(v uint64) Sum {
	const odd = 0x9e3779b97f4a7c15
	return Sum((bits.RotateLeft64(uint64(s), 29)^v)*odd + 1)
}

// Floats returns s with more values.
func (s Sum) Floats(values ...float32) Sum {
	for ; len(values) >= 2; values = values[2:] {
		s = s.Word(uint64(math.Float32bits(values[0]))<<32 | uint64(math.Float32bits(values[1])))
	}
	for _, v := range values {
		s = s.Word(uint64(math.Float32bits(v)))
	}
	return s
}

// Entity returns s with an id.
func (s Sum) Entity(e registry.Entity) Sum {
	hi, lo := core.ID(e).Halves()
	return s.Word(hi).Word(lo)
}
