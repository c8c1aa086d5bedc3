package wire

import (
	"bytes"
	"strconv"

	"github.com/muster/muster/internal/savefile"
)

// A Shape cuts the encoding of a type into leaves. A leaf is a number of up to eight bytes,
// or a blob: a string, list, map, pointer, marshalled value or long array.
type Shape struct {
	Layout *savefile.Layout
	Leaves []Leaf
	Width  int // It is 0 if there is a blob.

	starts  []int  // These are where the leaves start, and then the end, if blobs are empty.
	zero    []byte // This is the baseline of a value that has none.
	stepped []int  // These leaves have a step.
}

// A Leaf is a part of a value that is sent whole or not at all, unless it is a blob.
type Leaf struct {
	Layout *savefile.Layout
	Width  int // It is 0 for a blob.
	// IsNumber is false for a bool, a blob, either half of an entity and an empty struct.
	IsNumber bool
	grid     grid
}

// The bounds of what is cut into leaves. Past them an array, or the whole value, is a blob.
const (
	maxLeaves    = 1024
	maxArray     = 512
	maxByteArray = 16
)

// NewShape returns the Shape of a layout, with no steps.
func NewShape(l *savefile.Layout) *Shape {
	s := &Shape{Layout: l}
	if !cut(l, nil, func(leaf Leaf, _ []byte) bool {
		s.Leaves = append(s.Leaves, leaf)
		return len(s.Leaves) <= maxLeaves
	}) {
		s.Leaves = []Leaf{{Layout: l}}
	}
	end, fixed := 0, true
	for _, leaf := range s.Leaves {
		s.starts = append(s.starts, end)
		end, fixed = end+leaf.Width, fixed && leaf.Width > 0
	}
	if s.starts, s.zero = append(s.starts, end), make([]byte, end); fixed {
		s.Width = end
	}
	return s
}

// cut visits the leaves of l until visit returns false. Unless path is nil it extends it.
func cut(l *savefile.Layout, path []byte, visit func(leaf Leaf, path []byte) bool) bool {
	switch {
	case l.IsEmpty() || l.Kind == savefile.Bool:
		return visit(Leaf{Layout: l, Width: 1}, path)
	case l.Kind.IsNumber():
		return visit(Leaf{Layout: l, Width: l.Width, IsNumber: true}, path)
	case l.Kind == savefile.Entity:
		high, low := Leaf{Layout: l, Width: 8}, Leaf{Layout: l, Width: 8}
		return visit(high, path) && visit(low, path)
	case l.Kind == savefile.Struct:
		for _, f := range l.Fields {
			if !cut(f.Layout, FieldPath(path, f.Name), visit) {
				return false
			}
		}
		return true
	case l.Kind != savefile.Array || l.Len > maxArray || l.Elem.Kind == savefile.Uint8 && l.Len > maxByteArray:
		return visit(Leaf{Layout: l}, path)
	}
	for i := range l.Len {
		if !cut(l.Elem, ElementPath(path, i), visit) {
			return false
		}
	}
	return true
}

// FieldPath extends a path such as "Rotation.V[1]", unless that is nil.
func FieldPath(path []byte, name string) []byte {
	if path == nil {
		return nil
	}
	if len(path) > 0 {
		path = append(path, '.')
	}
	return append(path, name...)
}

// ElementPath is FieldPath for an element of an array.
func ElementPath(path []byte, i int) []byte {
	if path == nil {
		return nil
	}
	return append(strconv.AppendInt(append(path, '['), int64(i), 10), ']')
}

// Paths returns the path of each leaf.
func (s *Shape) Paths() (paths []string) {
	if s.Leaves[0].Layout == s.Layout {
		return make([]string, len(s.Leaves))
	}
	cut(s.Layout, []byte{}, func(_ Leaf, path []byte) bool {
		paths = append(paths, string(path))
		return true
	})
	return paths
}

// split returns where the leaves of a well-formed value start, and then its end. It may use scratch.
func (s *Shape) split(scratch *[]int, value []byte) []int {
	if s.Width > 0 {
		return s.starts
	}
	starts, at := (*scratch)[:0], 0
	for i := range s.Leaves {
		starts = append(starts, at)
		switch leaf := &s.Leaves[i]; {
		case leaf.Width > 0:
			at += leaf.Width
		case i == len(s.Leaves)-1:
			at = len(value)
		default:
			blob, _ := savefile.Cut(leaf.Layout, value[at:])
			at += len(blob.Data)
		}
	}
	*scratch = append(starts, at)
	return *scratch
}

// A pair is two values of one Shape, split into leaves.
type pair struct {
	a, b             []byte
	startsA, startsB []int
	scratch          [2][]int
}

// setBase makes a the given value or, if that is nil, the Shape's zero.
func (p *pair) setBase(s *Shape, a []byte) {
	if p.a = a; a == nil {
		p.a, p.startsA = s.zero, s.starts
	} else {
		p.startsA = s.split(&p.scratch[0], a)
	}
}

func (p *pair) set(s *Shape, a, b []byte) {
	p.setBase(s, a)
	p.b, p.startsB = b, s.split(&p.scratch[1], b)
}

func (p *pair) leafA(i int) []byte { return p.a[p.startsA[i]:p.startsA[i+1]] }

func (p *pair) leafB(i int) []byte { return p.b[p.startsB[i]:p.startsB[i+1]] }

// A Rounder works with the steps of Shapes. The zero value is ready.
type Rounder struct{ pair }

// Round moves the numbers of some values that lie side by side to multiples of their
// steps. If the Shape has a blob, there must be just one value.
func (r *Rounder) Round(s *Shape, values []byte) {
	if len(s.stepped) == 0 {
		return
	}
	starts, stride := s.split(&r.scratch[0], values), s.Width
	if stride == 0 {
		stride = len(values)
	}
	for _, i := range s.stepped {
		s.Leaves[i].round(values[starts[i]:], stride)
	}
}

// Near reports whether two values differ only in numbers with a step, and by no more than that.
func (r *Rounder) Near(s *Shape, a, b []byte) bool {
	r.set(s, a, b)
	for i := range s.Leaves {
		if x, y := r.leafA(i), r.leafB(i); !bytes.Equal(x, y) && !s.Leaves[i].near(load(x), load(y)) {
			return false
		}
	}
	return true
}

// load returns a leaf that is no blob as a number.
func load(leaf []byte) uint64 {
	switch len(leaf) {
	case 4:
		return uint64(le.Uint32(leaf))
	case 8:
		return le.Uint64(leaf)
	case 2:
		return uint64(le.Uint16(leaf))
	case 1:
		return uint64(leaf[0])
	}
	return 0
}

// appendLeaf appends a number as a leaf of some width.
func appendLeaf(buf []byte, v uint64, width int) []byte {
	return le.AppendUint64(buf, v)[:len(buf)+width]
}
