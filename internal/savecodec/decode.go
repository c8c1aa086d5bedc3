package savecodec

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savefile"
)

// Into reads one well-formed value into the memory at dst. What the value lacks stays
// as it was, and nothing is written through a slice, map or pointer that was there.
func (d *Decoder) Into(dst core.Pointer, data []byte) error {
	_, _, err := d.values(d.root, data, dst, 1)
	return err
}

// values reads n values into memory at dst, and returns the bytes after them.
func (d *Decoder) values(p *plan, data []byte, dst core.Pointer, n int) (rest []byte, failed int, err error) {
	if p.spans != nil {
		p.copySpans(data, dst, n)
		return data[n*p.from.Width:], 0, nil
	}
	for i := range n {
		if data, err = d.value(p, data, p.to.at(dst, i)); err != nil {
			return nil, i, err
		}
	}
	return data, 0, nil
}

func (p *plan) copySpans(data []byte, dst core.Pointer, n int) {
	size, width := int(p.to.size), p.from.Width
	memory := core.SliceAt[byte](dst, n*size)
	inBlocks(n, func(first, n int) {
		for _, s := range p.spans {
			to, from := memory[first*size+s.memory:], data[first*width+s.file:]
			if !s.isBool {
				copyStrided(to, size, from, width, s.size, n)
				continue
			}
			for j := range s.size {
				for i := range n {
					to[i*size+j] = min(from[i*width+j], 1)
				}
			}
		}
	})
}

func (d *Decoder) value(p *plan, data []byte, dst core.Pointer) (rest []byte, err error) {
	v := savefile.Value{Layout: p.from, Data: data}
	switch p.from.Kind {
	case savefile.Bool:
		*core.As[bool](dst) = data[0] != 0
	case savefile.Entity:
		id := v.ID()
		if d.Remap != nil {
			id = d.Remap(id)
		}
		*core.As[core.ID](dst) = id
	case savefile.String:
		s, rest := savefile.CutString(data)
		*core.As[string](dst) = d.text(s, len(data))
		return rest, nil
	case savefile.Binary, savefile.Text:
		s, rest := savefile.CutString(data)
		return rest, p.unmarshal(s[:len(s):len(s)], dst)
	case savefile.Struct:
		return d.fields(p, data, dst)
	case savefile.Array, savefile.List, savefile.Map, savefile.Pointer:
		return d.elements(p, data, dst)
	default:
		err = d.number(p, v, dst)
	}
	return data[p.from.Width:], err
}

// text returns s as a string. Short ones share a block of memory, which is no
// larger than what is left of the column.
func (d *Decoder) text(s []byte, left int) string {
	const longestShared, blockSize = 64, 2048
	if len(s) == 0 || len(s) > longestShared {
		return string(s)
	}
	if d.strings.Cap()-d.strings.Len() < len(s) {
		d.strings.Reset()
		d.strings.Grow(min(blockSize, left))
	}
	d.strings.Write(s)
	return d.strings.String()[d.strings.Len()-len(s):]
}

func (p *plan) unmarshal(data []byte, dst core.Pointer) (err error) {
	p.to.value(dst).SetZero() // so that it does not write through the default's pointers
	if v := reflect.NewAt(p.to.Go, dst).Interface(); p.from.Kind == savefile.Binary {
		err = v.(encoding.BinaryUnmarshaler).UnmarshalBinary(data)
	} else {
		err = v.(encoding.TextUnmarshaler).UnmarshalText(data)
	}
	if err != nil {
		return fmt.Errorf("unmarshalling a %v: %w", p.to.Go, err)
	}
	return nil
}

func (d *Decoder) fields(p *plan, data []byte, dst core.Pointer) (rest []byte, err error) {
	if p.from.IsEmpty() {
		return data[1:], nil
	}
	for i := range p.steps {
		if s := &p.steps[i]; s.to == nil {
			_, data = savefile.Cut(s.Layout, data)
		} else if data, err = d.value(s.plan, data, core.Advance(dst, s.to.offset)); err != nil {
			return nil, inField(s.to.name, err)
		}
	}
	return data, nil
}

func (d *Decoder) elements(p *plan, data []byte, dst core.Pointer) (rest []byte, err error) {
	n, data := savefile.CutLen(p.from, data)
	switch to := p.to; {
	case to.Layout.Kind == savefile.Array:
		if n = max(n, 0); n > to.Layout.Len {
			return nil, fmt.Errorf("%d elements do not fit in a %v", n, to.Go)
		}
	case n < 0:
		to.value(dst).SetZero()
		return data, nil
	case to.Layout.Kind == savefile.Map:
		return d.entries(p, data, dst, n)
	case to.Layout.Kind == savefile.Pointer:
		target := reflect.New(to.elem.Go).UnsafePointer()
		*core.As[core.Pointer](dst) = target
		return d.value(p.elem, data, target)
	default:
		list := reflect.MakeSlice(to.Go, n, n)
		to.value(dst).Set(list)
		dst = list.UnsafePointer()
	}
	rest, failed, err := d.values(p.elem, data, dst, n)
	if err != nil {
		return nil, inElement(failed, err)
	}
	return rest, nil
}

func (d *Decoder) entries(p *plan, data []byte, dst core.Pointer, n int) (rest []byte, err error) {
	m, key, elem := reflect.MakeMapWithSize(p.to.Go, n), reflect.New(p.to.key.Go), reflect.New(p.to.elem.Go)
	for i := range n {
		key.Elem().SetZero()
		elem.Elem().SetZero()
		if data, err = d.value(p.key, data, key.UnsafePointer()); err == nil {
			data, err = d.value(p.elem, data, elem.UnsafePointer())
		}
		if err != nil {
			return nil, err
		}
		if m.SetMapIndex(key.Elem(), elem.Elem()); m.Len() <= i {
			return nil, errors.New("two keys of a map become the same")
		}
	}
	p.to.value(dst).Set(m)
	return data, nil
}

// number converts a number exactly, except that a float64 may be rounded.
func (d *Decoder) number(p *plan, v savefile.Value, dst core.Pointer) error {
	from, to := v.Layout.Kind, p.to
	if from == to.Layout.Kind && int(to.size) == v.Layout.Width {
		to.setBits(dst, v.Uint())
		return nil
	}
	var f float64
	if from.IsFloat() && to.Layout.Kind.IsFloat() {
		if f = v.Float(); to.size == 4 && math.IsInf(float64(float32(f)), 0) && !math.IsInf(f, 0) {
			return notFitting(v, to)
		}
		if to.size == 4 && float64(float32(f)) != f && !math.IsNaN(f) && !p.rounded {
			p.rounded = true
			d.Warn("rounded a saved float64 to a float32", p.field)
		}
		to.value(dst).SetFloat(f)
		return nil
	}
	negative, size, whole := integer(v)
	bits := 8 * to.size
	switch kind := to.Layout.Kind; {
	case !whole:
	case kind.IsFloat():
		if f = float64(size); to.size == 4 {
			f = float64(float32(f))
		}
		if f < 1<<64 && uint64(f) == size {
			if negative {
				f = -f
			}
			to.value(dst).SetFloat(f)
			return nil
		}
	case kind.IsSigned() && negative && size <= 1<<(bits-1):
		to.setBits(dst, -size)
		return nil
	case !negative && (size>>(bits-1) == 0 || !kind.IsSigned() && size>>bits == 0):
		to.setBits(dst, size)
		return nil
	}
	return notFitting(v, to)
}

// integer returns the sign and size of a number, if it is whole and under 2⁶⁴.
func integer(v savefile.Value) (negative bool, size uint64, whole bool) {
	switch kind := v.Layout.Kind; {
	case kind.IsFloat():
		f := math.Abs(v.Float())
		return v.Float() < 0, uint64(f), f == math.Trunc(f) && f < 1<<64
	case kind.IsSigned() && v.Int() < 0:
		return true, -uint64(v.Int()), true
	}
	return false, v.Uint(), true
}

func notFitting(v savefile.Value, to *Type) error {
	return fmt.Errorf("%s does not fit in a %v", v.AppendNumber(nil), to.Go)
}

func (t *Type) setBits(p core.Pointer, x uint64) {
	switch t.size {
	case 1:
		*core.As[uint8](p) = uint8(x)
	case 2:
		*core.As[uint16](p) = uint16(x)
	case 4:
		*core.As[uint32](p) = uint32(x)
	default:
		*core.As[uint64](p) = x
	}
}
