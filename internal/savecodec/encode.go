package savecodec

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savefile"
)

var le = binary.LittleEndian

// Verbatim returns the memory of n values if that is also their encoding, and else nil.
func (t *Type) Verbatim(p core.Pointer, n int) []byte {
	if len(t.spans) != 1 || t.spans[0].size != int(t.size) {
		return nil
	}
	return core.SliceAt[byte](p, n*int(t.size))
}

// Append appends the encoding of n values. On an error it says which failed.
func (t *Type) Append(buf []byte, p core.Pointer, n int) (_ []byte, failed int, err error) {
	e := encoder{buf: buf}
	failed, err = e.values(t, p, n)
	return e.buf, failed, err
}

type encoder struct {
	buf    []byte
	depth  int
	oneNaN bool // whether every NaN is to have the same bits
}

func (e *encoder) values(t *Type, p core.Pointer, n int) (failed int, err error) {
	if t.spans != nil && !e.oneNaN {
		start, width := len(e.buf), t.Layout.Width
		e.buf = slices.Grow(e.buf, n*width)[:start+n*width]
		memory := core.SliceAt[byte](p, n*int(t.size))
		inBlocks(n, func(first, n int) {
			for _, s := range t.spans {
				copyStrided(e.buf[start+first*width+s.file:], width, memory[first*int(t.size)+s.memory:], int(t.size), s.size, n)
			}
		})
		return 0, nil
	}
	for i := range n {
		if err := e.value(t, t.at(p, i)); err != nil {
			return i, err
		}
	}
	return 0, nil
}

// block is a number of rows that stay in the cache while each field has its turn.
const block = 256

func inBlocks(n int, f func(first, n int)) {
	for first := 0; first < n; first += block {
		f(first, min(block, n-first))
	}
}

// copyStrided copies n pieces of one size, which are evenly spaced on each side.
func copyStrided(dst []byte, dstStep int, src []byte, srcStep, size, n int) {
	switch {
	case dstStep == size && srcStep == size:
		copy(dst[:n*size], src)
	case size == 1:
		for i := range n {
			dst[i*dstStep] = src[i*srcStep]
		}
	default:
		for i := range n {
			copy(dst[i*dstStep:][:size], src[i*srcStep:])
		}
	}
}

// bits returns a bool or a number as it is encoded.
func (t *Type) bits(p core.Pointer, oneNaN bool) uint64 {
	switch t.size {
	case 1:
		return uint64(*core.As[uint8](p))
	case 2:
		return uint64(*core.As[uint16](p))
	case 4:
		switch x := *core.As[uint32](p); {
		case t.Layout.Kind == savefile.Int64:
			return uint64(int32(x))
		case oneNaN && t.Layout.Kind == savefile.Float32:
			return float32Bits(x)
		default:
			return uint64(x)
		}
	}
	x := *core.As[uint64](p)
	if oneNaN && t.Layout.Kind == savefile.Float64 && x<<1 > 0x7ff<<53 {
		return 0x7ff8 << 48
	}
	return x
}

// float32Bits makes all NaNs one, since processors differ in the one they produce.
func float32Bits(x uint32) uint64 {
	if x<<1 > 0xff<<24 {
		return 0x7fc << 20
	}
	return uint64(x)
}

func (e *encoder) value(t *Type, p core.Pointer) error {
	switch l := t.Layout; l.Kind {
	case savefile.Entity:
		hi, lo := core.As[core.ID](p).Halves()
		e.buf = le.AppendUint64(le.AppendUint64(e.buf, hi), lo)
	case savefile.String:
		e.buf = savefile.AppendString(e.buf, *core.As[string](p))
	case savefile.Binary, savefile.Text:
		return e.marshalled(t, p)
	case savefile.Array, savefile.Struct:
		return e.parts(t, p)
	case savefile.List, savefile.Map, savefile.Pointer:
		return e.counted(t, t.value(p))
	default:
		e.buf = le.AppendUint64(e.buf, t.bits(p, e.oneNaN))[:len(e.buf)+l.Width]
	}
	return nil
}

func (e *encoder) marshalled(t *Type, p core.Pointer) (err error) {
	var data []byte
	if v := reflect.NewAt(t.Go, p).Interface(); t.Layout.Kind == savefile.Binary {
		data, err = v.(encoding.BinaryMarshaler).MarshalBinary()
	} else {
		data, err = v.(encoding.TextMarshaler).MarshalText()
	}
	if err != nil {
		return fmt.Errorf("marshalling a %v: %w", t.Go, err)
	}
	e.buf = savefile.AppendString(e.buf, data)
	return nil
}

func (e *encoder) parts(t *Type, p core.Pointer) error {
	switch {
	case t.Layout.IsEmpty():
		e.buf = append(e.buf, 0)
	case t.elem != nil:
		return e.elements(t.elem, p, t.Layout.Len)
	}
	for i := range t.fields {
		f := &t.fields[i]
		if err := e.value(f.typ, core.Advance(p, f.offset)); err != nil {
			return inField(f.name, err)
		}
	}
	return nil
}

func (e *encoder) elements(t *Type, p core.Pointer, n int) error {
	if i, err := e.values(t, p, n); err != nil {
		return inElement(i, err)
	}
	return nil
}

func (e *encoder) counted(t *Type, v reflect.Value) (err error) {
	n := 1
	if v.IsNil() {
		n = -1
	} else if t.Layout.Kind != savefile.Pointer {
		n = v.Len()
	}
	if e.buf = savefile.AppendLen(e.buf, n); n <= 0 {
		return nil
	}
	if e.depth == savefile.MaxDepth {
		return fmt.Errorf("%w, or form a cycle", savefile.ErrDepth)
	}
	switch e.depth++; t.Layout.Kind {
	case savefile.Pointer:
		err = e.value(t.elem, v.UnsafePointer())
	case savefile.List:
		err = e.elements(t.elem, v.UnsafePointer(), n)
	default:
		err = e.entries(t, v)
	}
	e.depth--
	return err
}

// entries appends a map's entries in the order of their bytes.
func (e *encoder) entries(t *Type, m reflect.Value) error {
	start, ends := len(e.buf), make([]int, 0, m.Len())
	key, elem := reflect.New(t.key.Go), reflect.New(t.elem.Go)
	for it := m.MapRange(); it.Next(); {
		key.Elem().SetIterKey(it)
		elem.Elem().SetIterValue(it)
		if err := e.value(t.key, key.UnsafePointer()); err != nil {
			return err
		}
		if err := e.value(t.elem, elem.UnsafePointer()); err != nil {
			return err
		}
		ends = append(ends, len(e.buf)-start)
	}
	unsorted, entries, from := bytes.Clone(e.buf[start:]), make([][]byte, len(ends)), 0
	for i, end := range ends {
		entries[i], from = unsorted[from:end], end
	}
	slices.SortFunc(entries, bytes.Compare)
	e.buf = e.buf[:start]
	for i, entry := range entries {
		if i > 0 && t.key.collides(entries[i-1], entry) {
			return errors.New("two keys of a map differ only in what is not saved")
		}
		e.buf = append(e.buf, entry...)
	}
	return nil
}

// collides reports whether two entries start with keys that would load as one.
// Equal bytes do not settle it, since pointers and NaNs stay distinct.
func (t *Type) collides(a, b []byte) bool {
	if t.Layout.Kind <= savefile.String {
		return false
	}
	key, _ := savefile.Cut(t.Layout, a)
	if !bytes.HasPrefix(b, key.Data) {
		return false
	}
	var d Decoder
	if d.Match(t.Layout, t) != nil {
		return false
	}
	twice := savefile.Column{Layout: t.Layout, N: 2, Data: bytes.Repeat(key.Data, 2)}
	keys, _, err := d.Decode(twice, reflect.Value{})
	return err == nil && t.value(keys.At(0)).Equal(t.value(keys.At(1)))
}
