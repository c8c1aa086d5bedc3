package savecodec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/internal/typeinfo"
)

// A Type is a Go type that can be saved.
type Type struct {
	Layout *savefile.Layout
	Go     reflect.Type

	info      *typeinfo.Type
	size      uintptr
	fields    []field
	key, elem *Type
	transient bool   // whether it has a field of its own that is not saved
	spans     []span // if copying bytes encodes it
	leaves    []leaf

	// These read the Type's own Layout, without and with a Remap. They are made on first use.
	unchanged, remapped atomic.Pointer[matched]
}

type field struct {
	name   string
	was    []string
	offset uintptr
	typ    *Type
}

// A span is bytes that are the same in memory as in a file, at two offsets.
type span struct {
	memory, file, size int
	isBool             bool // any byte but zero in a file is true
}

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

var described sync.Map // reflect.Type to *Type

// For returns the Type for t, or an error that names the part that cannot be saved.
func For(t reflect.Type) (*Type, error) {
	if known, ok := described.Load(t); ok {
		return known.(*Type), nil
	}
	if err := obstacle(typeinfo.Of(t), typeSet{}); err != nil {
		return nil, err
	}
	all := describer{}
	root := all.describe(typeinfo.Of(t))
	for _, part := range all {
		if err := part.Layout.Measure(); err != nil {
			return nil, err
		}
	}
	for _, part := range all {
		if spans, ok := part.appendSpans(nil, 0, 0); ok && littleEndian {
			part.spans = spans
		}
	}
	root.leaves = root.appendLeaves(nil, 0)
	known, _ := described.LoadOrStore(t, root)
	return known.(*Type), nil
}

// leafKinds has int and uint at 64 bits, whatever the machine.
var leafKinds = map[reflect.Kind]savefile.Kind{
	reflect.Bool: savefile.Bool, reflect.String: savefile.String,
	reflect.Int8: savefile.Int8, reflect.Int16: savefile.Int16, reflect.Int32: savefile.Int32,
	reflect.Int64: savefile.Int64, reflect.Int: savefile.Int64,
	reflect.Uint8: savefile.Uint8, reflect.Uint16: savefile.Uint16, reflect.Uint32: savefile.Uint32,
	reflect.Uint64: savefile.Uint64, reflect.Uint: savefile.Uint64, reflect.Uintptr: savefile.Uint64,
	reflect.Float32: savefile.Float32, reflect.Float64: savefile.Float64,
}

func leafKind(t *typeinfo.Type) savefile.Kind {
	if t.IsEntity {
		return savefile.Entity
	}
	return leafKinds[t.Kind]
}

// marshals reports whether t has a pair of methods of its own to save it by.
func marshals(t *typeinfo.Type) bool { return t.Owns(typeinfo.BinaryPair) || t.Owns(typeinfo.TextPair) }

// skipped reports whether a field is left out with nothing lost.
func skipped(f typeinfo.Field) bool {
	return f.Transient || f.IsBlank() || !f.Exported && f.Type.Size == 0
}

// unexportedIn returns the error for an unexported field of t.
func unexportedIn(t *typeinfo.Type) error {
	advice := "give its struct MarshalBinary and UnmarshalBinary methods"
	if t.Has(typeinfo.BinaryPair) || t.Has(typeinfo.TextPair) {
		advice += ", which count only if no embedded field has them too"
	}
	return errors.New(`it is unexported; export it, tag it save:"-", or ` + advice)
}

type typeSet map[*typeinfo.Type]bool

// obstacle returns what keeps t from being saved, if anything.
func obstacle(t *typeinfo.Type, seen typeSet) error {
	if seen[t] || marshals(t) {
		return nil
	}
	return obstacleInside(t, seen)
}

// obstacleInside is obstacle without the help of t's own methods.
func obstacleInside(t *typeinfo.Type, seen typeSet) error {
	if seen[t] = true; leafKind(t) != 0 {
		return nil
	}
	switch t.Kind {
	case reflect.Complex64, reflect.Complex128:
		return nil
	case reflect.Map:
		if err := obstacle(t.Key(), seen); err != nil {
			return err
		}
		return obstacle(t.Elem(), seen)
	case reflect.Array, reflect.Slice, reflect.Pointer:
		return obstacle(t.Elem(), seen)
	case reflect.Struct:
		for _, f := range t.Fields {
			if skipped(f) {
				continue
			}
			err := f.BadTag
			if !f.IsReachable() {
				err = unexportedIn(t)
			} else if err == nil {
				err = obstacle(f.Type, seen)
			}
			if err != nil {
				return inField(f.Name, err)
			}
		}
		return nil
	}
	return fmt.Errorf(`%v is of kind %v; if it need not be saved, tag its field save:"-"`, t.Go, t.Kind)
}

type describer map[*typeinfo.Type]*Type

func (d describer) describe(info *typeinfo.Type) *Type {
	if t := d[info]; t != nil {
		return t
	}
	l := &savefile.Layout{}
	t := &Type{Layout: l, Go: info.Go, info: info, size: info.Size}
	d[info] = t
	opaque := marshals(info) && obstacleInside(info, typeSet{}) != nil
	switch kind := info.Kind; {
	case leafKind(info) != 0:
		t.Layout = savefile.Leaf(leafKind(info))
	case opaque && info.Owns(typeinfo.BinaryPair):
		t.Layout = savefile.Leaf(savefile.Binary)
	case opaque:
		t.Layout = savefile.Leaf(savefile.Text)
	case kind == reflect.Struct:
		l.Kind = savefile.Struct
		d.describeFields(t)
	case kind == reflect.Complex64:
		l.Kind, l.Len, t.elem = savefile.Array, 2, d.describe(typeinfo.Of(reflect.TypeFor[float32]()))
	case kind == reflect.Complex128:
		l.Kind, l.Len, t.elem = savefile.Array, 2, d.describe(typeinfo.Of(reflect.TypeFor[float64]()))
	case kind == reflect.Array:
		l.Kind, l.Len, t.elem = savefile.Array, info.Len, d.describe(info.Elem())
	case kind == reflect.Slice:
		l.Kind, t.elem = savefile.List, d.describe(info.Elem())
	case kind == reflect.Pointer:
		l.Kind, t.elem = savefile.Pointer, d.describe(info.Elem())
	case kind == reflect.Map:
		l.Kind, t.key, t.elem = savefile.Map, d.describe(info.Key()), d.describe(info.Elem())
		l.Key = t.key.Layout
	}
	if t.elem != nil {
		l.Elem = t.elem.Layout
	}
	return t
}

func (d describer) describeFields(t *Type) {
	for _, f := range t.info.Fields {
		if skipped(f) {
			t.transient = t.transient || f.Type.Size > 0
			continue
		}
		typ := d.describe(f.Type)
		t.fields = append(t.fields, field{f.Name, f.OldNames, f.Offset, typ})
		t.Layout.Fields = append(t.Layout.Fields, savefile.Field{Name: f.Name, Layout: typ.Layout})
	}
}

// maxSpans bounds the list for a long array of padded structs.
const maxSpans = 64

// appendSpan adds s, joined to the last span if the two are next to each other.
func appendSpan(spans []span, s span) ([]span, bool) {
	if n := len(spans) - 1; n >= 0 {
		if last := &spans[n]; last.memory+last.size == s.memory && last.file+last.size == s.file && last.isBool == s.isBool {
			last.size += s.size
			return spans, true
		}
	}
	return append(spans, s), len(spans) < maxSpans
}

// appendSpans adds the spans of a value at the given offsets, if it has any.
func (t *Type) appendSpans(spans []span, memory, file int) (_ []span, ok bool) {
	switch l := t.Layout; {
	case l.Width == 0 || l.IsEmpty():
		return nil, false
	case l.Kind == savefile.Struct:
		for _, f := range t.fields {
			if spans, ok = f.typ.appendSpans(spans, memory+int(f.offset), file); !ok {
				return nil, false
			}
			file += f.typ.Layout.Width
		}
	case l.Kind == savefile.Array:
		for i := range l.Len {
			if spans, ok = t.elem.appendSpans(spans, memory+i*int(t.elem.size), file+i*l.Elem.Width); !ok {
				return nil, false
			}
		}
	case int(t.size) == l.Width:
		return appendSpan(spans, span{memory: memory, file: file, size: l.Width})
	}
	return spans, ok
}

func (t *Type) at(p core.Pointer, i int) core.Pointer { return core.Advance(p, uintptr(i)*t.size) }

func (t *Type) value(p core.Pointer) reflect.Value { return reflect.NewAt(t.Go, p).Elem() }
