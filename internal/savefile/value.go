package savefile

import (
	"encoding/binary"
	"errors"
	"iter"
	"math"
	"strconv"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/entity"
)

// A Value is a well-formed value at the start of Data.
type Value struct {
	Layout *Layout
	Data   []byte
}

// Cut splits a well-formed value from the bytes that follow it.
func Cut(l *Layout, data []byte) (Value, []byte) {
	rest, _ := skip(l, 1, data, 0)
	return Value{l, data[:len(data)-len(rest)]}, rest
}

// Check returns an error unless data is exactly one well-formed value.
func Check(l *Layout, data []byte) error {
	rest, err := skip(l, 1, data, 0)
	if err == nil && len(rest) > 0 {
		return errValue
	}
	return err
}

// CutString splits the contents of a well-formed String, Binary or Text value
// from the bytes that follow it.
func CutString(data []byte) (s, rest []byte) {
	n, size := binary.Uvarint(data)
	return data[size : size+int(n)], data[size+int(n):]
}

// CutLen returns the number of elements in a well-formed array, list, map or
// pointer, or -1 for nil, and the bytes from its first element on.
func CutLen(l *Layout, data []byte) (n int, rest []byte) {
	switch {
	case l.IsEmpty():
		return 0, data[1:]
	case l.Kind == Array:
		return l.Len, data
	}
	count, size := binary.Uvarint(data)
	return int(count) - 1, data[size:]
}

// AppendLen appends the start of a list, map or pointer: n is as for CutLen.
func AppendLen(buf []byte, n int) []byte { return binary.AppendUvarint(buf, uint64(n+1)) }

var errValue = errors.New("a value is malformed, or runs past the end of its column")

// skip checks n values, and returns the bytes after them. It takes time in
// proportion to the bytes that it passes.
func skip(l *Layout, n uint64, data []byte, depth int) (rest []byte, err error) {
	if n > uint64(len(data)) || n*uint64(l.Width) > uint64(len(data)) {
		return nil, errValue
	}
	if l.Width > 0 {
		return data[int(n)*l.Width:], nil
	}
	for ; n > 0 && err == nil; n-- {
		switch l.Kind {
		case Array:
			data, err = skip(l.Elem, uint64(l.Len), data, depth)
		case Struct:
			for i := 0; i < len(l.Fields) && err == nil; i++ {
				data, err = skip(l.Fields[i].Layout, 1, data, depth)
			}
		default:
			data, err = skipCounted(l, data, depth)
		}
	}
	return data, err
}

func skipCounted(l *Layout, data []byte, depth int) (rest []byte, err error) {
	count, size := binary.Uvarint(data)
	if size <= 0 {
		return nil, errValue
	}
	switch data = data[size:]; {
	case l.Elem == nil && count <= uint64(len(data)):
		return data[count:], nil
	case l.Elem == nil || l.Kind == Pointer && count != 0 && count != 2:
		return nil, errValue
	case count <= 1:
		return data, nil
	case depth == MaxDepth:
		return nil, ErrDepth
	case l.Kind != Map:
		return skip(l.Elem, count-1, data, depth+1)
	}
	for ; count > 1 && err == nil; count-- {
		if data, err = skip(l.Key, 1, data, depth+1); err == nil {
			data, err = skip(l.Elem, 1, data, depth+1)
		}
	}
	return data, err
}

// Uint returns the bits of a bool or a number.
func (v Value) Uint() uint64 {
	switch v.Layout.Width {
	case 1:
		return uint64(v.Data[0])
	case 2:
		return uint64(le.Uint16(v.Data))
	case 4:
		return uint64(le.Uint32(v.Data))
	}
	return le.Uint64(v.Data)
}

// Int returns a signed integer.
func (v Value) Int() int64 {
	unused := 64 - 8*v.Layout.Width
	return int64(v.Uint()<<unused) >> unused
}

// Float returns a floating-point number.
func (v Value) Float() float64 {
	if v.Layout.Kind == Float32 {
		return float64(math.Float32frombits(le.Uint32(v.Data)))
	}
	return math.Float64frombits(le.Uint64(v.Data))
}

// AppendNumber appends the shortest decimal form that gives a number back.
func (v Value) AppendNumber(buf []byte) []byte {
	switch kind := v.Layout.Kind; {
	case kind.IsFloat():
		format := byte('g')
		if f := math.Abs(v.Float()); f >= 1e-4 && f < 1e15 {
			format = 'f'
		}
		return strconv.AppendFloat(buf, v.Float(), format, -1, 8*v.Layout.Width)
	case kind.IsSigned():
		return strconv.AppendInt(buf, v.Int(), 10)
	}
	return strconv.AppendUint(buf, v.Uint(), 10)
}

// ID returns an entity.
func (v Value) ID() core.ID { return entity.MakeID(le.Uint64(v.Data), le.Uint64(v.Data[8:])) }

// Fields yields the parts of a struct with their names.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		data := v.Data
		for _, f := range v.Layout.Fields {
			var part Value
			if part, data = Cut(f.Layout, data); !yield(f.Name, part) {
				return
			}
		}
	}
}

// IsNil reports whether v is a list, map or pointer that was nil.
func (v Value) IsNil() bool {
	if v.Layout.Kind < List {
		return false
	}
	n, _ := CutLen(v.Layout, v.Data)
	return n < 0
}

// Elems yields the elements of an array, list, map or pointer, each with its
// key if it is a map's.
func (v Value) Elems() iter.Seq2[Value, Value] {
	return func(yield func(key, elem Value) bool) {
		if v.Layout.IsEmpty() {
			return
		}
		for n, data := CutLen(v.Layout, v.Data); n > 0; n-- {
			var key, elem Value
			if v.Layout.Kind == Map {
				key, data = Cut(v.Layout.Key, data)
			}
			if elem, data = Cut(v.Layout.Elem, data); !yield(key, elem) {
				return
			}
		}
	}
}
