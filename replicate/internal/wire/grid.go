package wire

import (
	"math"
	"slices"

	"github.com/muster/muster/internal/savefile"
)

// A grid is the multiples of a step, each of which has an index. The zero grid is none.
//
// Both ends must get the same bits from it on any processor, so it never adds to a
// product, which some would fuse.
type grid struct {
	step, inverse float64
	// The value at an index is index * times / over. A step of 0.01 divides by 100, so that
	// whole numbers stay whole.
	times, over float64
	limit       float64 // Past this index, the floats are about as far apart as the step. It is 0 for an integer.
}

// The bounds of a step.
const (
	MinStep = 1e-12
	MaxStep = 1e12
)

// SetStep gives a leaf a step, and reports whether it can have that one. An integer
// needs a whole step.
func (s *Shape) SetStep(i int, step float64) bool {
	leaf := &s.Leaves[i]
	if !leaf.IsNumber || !(step >= MinStep && step <= MaxStep) || !leaf.Layout.Kind.IsFloat() && step != math.Trunc(step) {
		return false
	}
	leaf.grid = grid{step: step, inverse: 1 / step, times: step, over: 1}
	if step < 1 {
		leaf.grid.times, leaf.grid.over = 1, 1/step
	}
	switch leaf.Layout.Kind {
	case savefile.Float32:
		leaf.grid.limit = 1 << 21
	case savefile.Float64:
		leaf.grid.limit = 1 << 50
	}
	if !slices.Contains(s.stepped, i) {
		s.stepped = append(s.stepped, i)
	}
	return true
}

func (l *Leaf) float(v uint64) float64 {
	if l.Width == 4 {
		return float64(math.Float32frombits(uint32(v)))
	}
	return math.Float64frombits(v)
}

// signed returns the number in the leaf's width of v.
func (l *Leaf) signed(v uint64) int64 {
	unused := uint(64 - 8*l.Width)
	return int64(v<<unused) >> unused
}

// index returns the multiple of the step that stands for v: for a float the nearest,
// and for an integer the next towards zero. A float may have none.
func (l *Leaf) index(v uint64) (index int64, ok bool) {
	switch {
	case l.grid.limit > 0:
	case l.Layout.Kind.IsSigned():
		return l.signed(v) / int64(l.grid.step), true
	default:
		return int64(v / uint64(l.grid.step)), true
	}
	if x := l.float(v) * l.grid.inverse; math.Abs(x) <= l.grid.limit {
		return int64(math.RoundToEven(x)), true
	}
	return 0, false
}

// at returns the bits of the value at an index.
func (l *Leaf) at(index int64) uint64 {
	switch l.Layout.Kind {
	case savefile.Float32:
		return uint64(math.Float32bits(float32(float64(index) * l.grid.times / l.grid.over)))
	case savefile.Float64:
		return math.Float64bits(float64(index) * l.grid.times / l.grid.over)
	}
	return uint64(index * int64(l.grid.step))
}

// round rounds the leaf that starts data, and each that is a stride further on.
func (l *Leaf) round(data []byte, stride int) {
	if g := l.grid; l.Layout.Kind == savefile.Float32 { // This is index and at, for most numbers of most games.
		for i := 0; i < len(data); i += stride {
			leaf := data[i : i+4]
			if x := float64(math.Float32frombits(le.Uint32(leaf))) * g.inverse; math.Abs(x) <= g.limit {
				le.PutUint32(leaf, math.Float32bits(float32(float64(int64(math.RoundToEven(x)))*g.times/g.over)))
			}
		}
		return
	}
	for i := 0; i < len(data); i += stride {
		leaf := data[i : i+l.Width]
		if index, ok := l.index(load(leaf)); ok {
			var rounded [8]byte
			le.PutUint64(rounded[:], l.at(index))
			copy(leaf, rounded[:])
		}
	}
}

// near reports whether the leaf has a step, and two values are at most about that far apart.
func (l *Leaf) near(a, b uint64) bool {
	switch {
	case l.grid.step == 0:
		return false
	case l.Layout.Kind.IsFloat():
		return math.Abs(l.float(a)-l.float(b)) <= 1.01*l.grid.step
	}
	return math.Abs(float64(l.signed(a-b))) <= l.grid.step
}
