package typeinfo

import (
	"encoding"
	"reflect"
	"slices"
)

// Methods is a set of the methods of package encoding.
type Methods uint8

// The methods, and the pairs that take a value there and back.
const (
	MarshalText Methods = 1 << iota
	UnmarshalText
	MarshalBinary
	UnmarshalBinary

	TextPair   = MarshalText | UnmarshalText
	BinaryPair = MarshalBinary | UnmarshalBinary
)

var interfaces = map[Methods]reflect.Type{
	MarshalText:     reflect.TypeFor[encoding.TextMarshaler](),
	UnmarshalText:   reflect.TypeFor[encoding.TextUnmarshaler](),
	MarshalBinary:   reflect.TypeFor[encoding.BinaryMarshaler](),
	UnmarshalBinary: reflect.TypeFor[encoding.BinaryUnmarshaler](),
}

// receiverOf returns the type that has all the methods callable on a variable of type t.
func receiverOf(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface {
		return t
	}
	return reflect.PointerTo(t)
}

func methodsOf(t reflect.Type) (set Methods) {
	receiver := receiverOf(t)
	for method, iface := range interfaces {
		if receiver.Implements(iface) {
			set |= method
		}
	}
	return set
}

// Has reports whether a pointer to a value of the type has all the given methods.
// That is never so for a pointer or an interface.
func (t *Type) Has(m Methods) bool {
	return t.methods&m == m && t.Kind != reflect.Pointer && t.Kind != reflect.Interface
}

// Owns is like Has, but is false if an embedded field has the methods too. They
// may then be promoted ones, which know of that field and of no other.
func (t *Type) Owns(m Methods) bool {
	return t.Has(m) && !slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Embedded && f.Type.methods&m == m })
}

// A CloneMethod is the method "Clone() T" of a type T.
type CloneMethod struct {
	index     int
	byAddress bool // The method belongs to *T, and not to a T that is a pointer or an interface.
}

func cloneMethodOf(t reflect.Type) *CloneMethod {
	receiver, arguments := receiverOf(t), 1
	if t.Kind() == reflect.Interface {
		arguments = 0
	}
	m, ok := receiver.MethodByName("Clone")
	if !ok || m.Type.NumIn() != arguments || m.Type.NumOut() != 1 || m.Type.Out(0) != t {
		return nil
	}
	return &CloneMethod{m.Index, receiver != t}
}

// Replace sets the addressable v to its own clone. A nil pointer or interface stays nil.
func (m *CloneMethod) Replace(v reflect.Value) {
	receiver := v
	if m.byAddress {
		receiver = v.Addr()
	}
	if !receiver.IsNil() {
		v.Set(receiver.Method(m.index).Call(nil)[0])
	}
}
