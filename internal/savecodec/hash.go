package savecodec

import (
	"math/bits"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savefile"
)

// A leaf is a part of a value that is hashed in one piece.
type leaf struct {
	offset uintptr
	typ    *Type
}

func (t *Type) appendLeaves(leaves []leaf, offset uintptr) []leaf {
	const longestUnrolled = 16
	switch l := t.Layout; {
	case l.Kind == savefile.Struct:
		for _, f := range t.fields {
			leaves = f.typ.appendLeaves(leaves, offset+f.offset)
		}
	case l.Kind == savefile.Array && l.Len <= longestUnrolled:
		for i := range l.Len {
			leaves = t.elem.appendLeaves(leaves, offset+uintptr(i)*t.elem.size)
		}
	default:
		leaves = append(leaves, leaf{offset, t})
	}
	return leaves
}

// Mix returns a hash of a running hash and one more word.
func Mix(h, word uint64) uint64 {
	hi, lo := bits.Mul64(h^word^0xa0761d6478bd642f, 0x9e3779b97f4a7c15)
	return hi ^ lo
}

// MixID is Mix for an entity.
func MixID(h uint64, id core.ID) uint64 {
	hi, lo := id.Halves()
	return Mix(Mix(h, hi), lo)
}

// MixBytes is Mix for some bytes and their number.
func MixBytes[S string | []byte](h uint64, s S) uint64 {
	h = Mix(h, uint64(len(s)))
	for ; len(s) >= 8; s = s[8:] {
		h = Mix(h, le.Uint64([]byte(s[:8])))
	}
	var tail [8]byte
	copy(tail[:], s)
	return Mix(h, le.Uint64(tail[:]))
}

// A Hasher hashes values, to the same result on every machine.
type Hasher struct{ scratch []byte }

// Mix mixes the saved fields of one value into each of the running hashes. On
// an error it says which value failed.
func (h *Hasher) Mix(hashes []uint64, t *Type, p core.Pointer) (failed int, err error) {
	step := t.size
	for _, l := range t.leaves {
		at := func(i int) core.Pointer { return core.Advance(p, uintptr(i)*step+l.offset) }
		switch kind := l.typ.Layout.Kind; {
		case kind == savefile.Float32:
			for i := range hashes {
				hashes[i] = Mix(hashes[i], float32Bits(*core.As[uint32](at(i))))
			}
		case kind < savefile.Entity:
			for i := range hashes {
				hashes[i] = Mix(hashes[i], l.typ.bits(at(i), true))
			}
		case kind == savefile.Entity:
			for i := range hashes {
				hashes[i] = MixID(hashes[i], *core.As[core.ID](at(i)))
			}
		case kind == savefile.String:
			for i := range hashes {
				hashes[i] = MixBytes(hashes[i], *core.As[string](at(i)))
			}
		default:
			for i := range hashes {
				e := encoder{buf: h.scratch[:0], oneNaN: true}
				if err := e.value(l.typ, at(i)); err != nil {
					return i, err
				}
				hashes[i], h.scratch = MixBytes(hashes[i], e.buf), e.buf
			}
		}
	}
	return 0, nil
}
