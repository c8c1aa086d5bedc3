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
	// Either they are still in the bytes of the file,
	decoder *Decoder
	unread  *[]byte
	// or they are in memory of their own.
	base   core.Pointer
	layout *storage.Layout
	typ    reflect.Type
}

// NewValues returns n clones of initial or, if that is not valid, n zero values.
func NewValues(t reflect.Type, n int, initial reflect.Value) Values {
	v := Values{base: reflect.MakeSlice(reflect.SliceOf(t), n, n).UnsafePointer(), layout: storage.LayoutOf(t), typ: t}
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

// Store assigns n values, from the first on, to the memory at dst. Calls take
// the values in order, each once.
func (v Values) Store(dst core.Pointer, first, n int) {
	switch {
	case v.decoder != nil:
		*v.unread, _, _ = v.decoder.values(v.decoder.root, *v.unread, dst, n)
	case v.layout.Size() == 0:
	case n == 1:
		v.layout.Copy(dst, v.At(first))
	default:
		reflect.Copy(reflect.SliceAt(v.typ, dst, n), reflect.SliceAt(v.typ, v.At(first), n))
	}
}

// Prepare is Decode, except that it leaves the values in the file's bytes if they
// need no default, and reading them cannot fail.
func (d *Decoder) Prepare(c savefile.Column, initial reflect.Value) (v Values, failed int, err error) {
	if d.certain && !c.Layout.IsEmpty() {
		return Values{decoder: d, unread: &c.Data}, 0, nil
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
