package savecodec

import (
	"reflect"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/deep"
	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/storage"
)

// Values are values of one Go type that can be stored with no chance of failure.
type Values struct {
	// Either they are still the bytes of the file, which only need copying,
	plan *plan
	data []byte
	// or they are in memory of their own.
	base   core.Pointer
	layout *storage.Layout
}

// NewValues returns n clones of initial or, if that is not valid, n zero values.
func NewValues(t reflect.Type, n int, initial reflect.Value) Values {
	v := Values{base: reflect.MakeSlice(reflect.SliceOf(t), n, n).UnsafePointer(), layout: storage.LayoutOf(t)}
	if !initial.IsValid() {
		return v
	}
	detach, src := deep.For(t), initial.Addr().UnsafePointer()
	for i := range n {
		if v.layout.Copy(v.At(i), src); detach != nil {
			detach(v.At(i))
		}
	}
	return v
}

// At returns the address of a value, among Values that are in memory.
func (v Values) At(i int) core.Pointer { return core.Advance(v.base, uintptr(i)*v.layout.Size()) }

// Store assigns n values, from the first on, to the memory at dst.
func (v Values) Store(dst core.Pointer, first, n int) {
	if v.plan != nil {
		v.plan.copySpans(v.data[first*v.plan.from.Width:], dst, n)
		return
	}
	for i, size := 0, v.layout.Size(); i < n && size > 0; i++ {
		v.layout.Copy(core.Advance(dst, uintptr(i)*size), v.At(first+i))
	}
}

// Prepare is Decode, except that it leaves the values in the file's bytes if
// copying is all that they need.
func (d *Decoder) Prepare(c savefile.Column, initial reflect.Value) (v Values, failed int, err error) {
	if p := d.root; p.spans != nil && !p.isPartial() {
		return Values{plan: p, data: c.Data}, 0, nil
	}
	return d.Decode(c, initial)
}

// Decode reads a column into memory. What it lacks comes from initial, as for
// NewValues. On an error it says which value failed.
func (d *Decoder) Decode(c savefile.Column, initial reflect.Value) (v Values, failed int, err error) {
	if !d.root.isPartial() {
		initial = reflect.Value{}
	}
	v = NewValues(d.root.to.Go, c.N, initial)
	data := c.Data
	if c.Layout.IsEmpty() {
		if c.Layout.Kind == savefile.Struct {
			return v, 0, nil
		}
		data = make([]byte, c.N)
	}
	_, failed, err = d.values(d.root, data, v.base, c.N)
	return v, failed, err
}
