package savefile

import (
	"errors"
	"fmt"
)

// A Kind is one way to encode a value. The numbers are part of the format.
type Kind uint8

// The kinds.
const (
	Bool Kind = iota + 1
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Entity
	String
	Binary // what MarshalBinary returned
	Text   // what MarshalText returned
	Array
	Struct
	List
	Map
	Pointer
	kindEnd
)

var kinds = [kindEnd]struct {
	name  string
	width int
}{
	Bool: {"bool", 1}, Int8: {"int8", 1}, Int16: {"int16", 2}, Int32: {"int32", 4}, Int64: {"int64", 8},
	Uint8: {"uint8", 1}, Uint16: {"uint16", 2}, Uint32: {"uint32", 4}, Uint64: {"uint64", 8},
	Float32: {"float32", 4}, Float64: {"float64", 8}, Entity: {"entity", 16},
	String: {name: "string"}, Binary: {name: "marshalled binary"}, Text: {name: "marshalled text"},
	Array: {name: "array"}, Struct: {name: "struct"}, List: {name: "list"}, Map: {name: "map"}, Pointer: {name: "pointer"},
}

func (k Kind) String() string { return kinds[k].name }

// IsSigned reports whether k is a signed integer.
func (k Kind) IsSigned() bool { return Int8 <= k && k <= Int64 }

// IsFloat reports whether k is a floating-point number.
func (k Kind) IsFloat() bool { return k == Float32 || k == Float64 }

// IsNumber reports whether k is an integer or a floating-point number.
func (k Kind) IsNumber() bool { return Int8 <= k && k <= Float64 }

// The limits of the format.
const (
	MaxDepth  = 200     // lists, maps and pointers inside one another, in a value
	MaxHeight = 50      // structs and arrays directly inside one another
	MaxWidth  = 1 << 30 // the length of an array, and the bytes of a value of fixed width
)

// ErrDepth is a value past MaxDepth.
var ErrDepth = fmt.Errorf("lists, maps and pointers nest more than %d deep", MaxDepth)

// A Layout says how the values of a type are encoded. Every value takes at
// least one byte.
type Layout struct {
	Kind      Kind
	Len       int // of an Array
	Key, Elem *Layout
	Fields    []Field
	Width     int // of every value, or 0 if that varies; set by Measure

	height int // 0 until measured
}

// A Field is one part of a Struct.
type Field struct {
	Name   string
	Layout *Layout
}

var leaves = func() (all [Array]Layout) {
	for k := range all {
		all[k] = Layout{Kind: Kind(k), Width: kinds[k].width, height: 1}
	}
	return all
}()

// Leaf returns the one Layout of a kind that has no parts.
func Leaf(k Kind) *Layout { return &leaves[k] }

// Nothing is the Layout of a struct with no fields.
var Nothing = &Layout{Kind: Struct, Width: 1, height: 1}

// IsEmpty reports whether l is a struct or an array with no parts. Its value is
// one zero byte, which a column leaves out.
func (l *Layout) IsEmpty() bool {
	return l.Kind == Struct && len(l.Fields) == 0 || l.Kind == Array && l.Len == 0
}

var (
	errHeight = fmt.Errorf("structs and arrays nest more than %d deep", MaxHeight)
	errWidth  = errors.New("one value takes more than 1 GiB")
)

// Measure sets the Width of l, and of the structs and arrays in it.
func (l *Layout) Measure() error { return l.measure(MaxHeight) }

func (l *Layout) measure(room int) error {
	switch {
	case l.height > room || room == 0:
		return errHeight
	case l.height > 0:
		return nil
	}
	parts, times := l.Fields, int64(1)
	if l.Kind == Array {
		parts, times = []Field{{Layout: l.Elem}}, int64(l.Len)
	}
	height, width, fixed := 0, int64(kinds[l.Kind].width), true
	for _, part := range parts {
		if err := part.Layout.measure(room - 1); err != nil {
			return err
		}
		height, fixed = max(height, part.Layout.height), fixed && part.Layout.Width > 0
		if width += times * int64(part.Layout.Width); width > MaxWidth || times > MaxWidth {
			return errWidth
		}
	}
	switch {
	case l.IsEmpty():
		l.Width = 1
	case fixed:
		l.Width = int(width)
	}
	l.height = height + 1
	return nil
}

// Matches reports whether l is known to have the kinds, lengths and field names of
// other. It gives up on layouts with very many parts, and so on recursive ones.
func (l *Layout) Matches(other *Layout) bool {
	parts := 256
	return l.matches(other, &parts)
}

func (l *Layout) matches(other *Layout, partsLeft *int) bool {
	if l == nil || other == nil {
		return l == other
	}
	if *partsLeft--; *partsLeft < 0 || l.Kind != other.Kind || l.Len != other.Len || len(l.Fields) != len(other.Fields) {
		return false
	}
	for i, f := range l.Fields {
		if f.Name != other.Fields[i].Name || !f.Layout.matches(other.Fields[i].Layout, partsLeft) {
			return false
		}
	}
	return l.Key.matches(other.Key, partsLeft) && l.Elem.matches(other.Elem, partsLeft)
}
