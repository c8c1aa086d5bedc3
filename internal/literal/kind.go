package literal

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"github.com/google/uuid"

	"github.com/muster/muster/internal/typeinfo"
)

// A Kind is one of the syntaxes in which values are written.
type Kind uint8

// The kinds. Unsupported covers maps, pointers, funcs, channels, interfaces
// and complex numbers.
const (
	Unsupported Kind = iota
	Bool
	Int
	Uint
	Float
	String
	Duration
	Custom // an entity, or an encoding.TextUnmarshaler
	Rotation
	Array
	Slice
	Struct
)

var (
	durationType = reflect.TypeFor[time.Duration]()
	uuidType     = reflect.TypeFor[uuid.UUID]()
	quat32Type   = reflect.TypeFor[mgl32.Quat]()
	quat64Type   = reflect.TypeFor[mgl64.Quat]()
)

// KindOf returns the syntax of values of type t.
func KindOf(t reflect.Type) Kind {
	if t == durationType {
		return Duration
	}
	if t.Kind() != reflect.Struct && t.PkgPath() == "" { // it can have no methods
		return underlyingKind(t)
	}
	if cached, ok := kindCache.Load(t); ok {
		return cached.(Kind)
	}
	kind := underlyingKind(t)
	if info := typeinfo.Of(t); info.IsEntity || info.Has(typeinfo.UnmarshalText) {
		kind = Custom
	}
	kindCache.Store(t, kind)
	return kind
}

var kindCache sync.Map // reflect.Type to Kind

// KindOfValue returns the syntax in which v is written. It is that of v's type,
// unless v has a field that the text methods of an embedded field would lose.
func KindOfValue(v reflect.Value) Kind {
	kind := KindOf(v.Type())
	if kind == Custom && textLosesFields(v) {
		return Struct
	}
	return kind
}

// IsID reports whether t is an entity or a UUID, whose zero can be written "none".
func IsID(t reflect.Type) bool { return t == uuidType || typeinfo.Of(t).IsEntity }

func underlyingKind(t reflect.Type) Kind {
	switch t.Kind() {
	case reflect.Bool:
		return Bool
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return Int
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		return Uint
	case reflect.Float32, reflect.Float64:
		return Float
	case reflect.String:
		return String
	case reflect.Array:
		return Array
	case reflect.Slice:
		return Slice
	case reflect.Struct:
		if t.ConvertibleTo(quat32Type) || t.ConvertibleTo(quat64Type) {
			return Rotation
		}
		return Struct
	default:
		return Unsupported
	}
}

// Describe names the values of type t for a reader: "float32", "3 × float32",
// "list of text", "Point | Spot".
func Describe(t reflect.Type) string { return describe(t, 3) }

func describe(t reflect.Type, depth int) string {
	if depth == 0 { // types can be recursive
		return t.String()
	}
	switch KindOf(t) {
	case Bool, Int, Uint, Float:
		return t.Kind().String()
	case String:
		return "text"
	case Duration:
		return "duration"
	case Rotation:
		return "rotation (3 angles)"
	case Custom:
		if typeinfo.Of(t).IsEntity {
			return "entity"
		}
		if names := Names(t); names != nil {
			return strings.Join(names, " | ")
		}
		return t.String()
	case Array:
		return fmt.Sprintf("%d × %s", t.Len(), describe(t.Elem(), depth-1))
	case Slice:
		return "list of " + describe(t.Elem(), depth-1)
	case Struct:
		return "(" + strings.Join(fieldNames(structFields(t)), ", ") + ")"
	default:
		return t.String() + " (not for prefabs)"
	}
}
