package inspect

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/typeinfo"
	"github.com/muster/muster/registry"
)

// A sketch writes the start of any value, and notes the entities in it. It
// follows no pointer or interface, since other goroutines may own what is there.
type sketch struct {
	strings.Builder
	items    int // how many more values it may write
	entities []registry.Entity
}

func (s *sketch) value(v reflect.Value, depth int) {
	if s.items--; depth > literal.MaxDepth {
		s.items = 0
	}
	switch v.Kind() {
	case reflect.String:
		s.WriteString(strconv.Quote(literal.Shorten(v.String(), 200)))
	case reflect.Array:
		s.list("()", v.Len(), func(i int) { s.value(v.Index(i), depth+1) })
	case reflect.Slice:
		s.list("[]", v.Len(), func(i int) { s.value(v.Index(i), depth+1) })
	case reflect.Map:
		s.entries(v, depth)
	case reflect.Struct:
		s.structure(v, depth)
	case reflect.Pointer, reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer:
		switch {
		case v.IsNil():
			s.WriteString("nil")
		case v.Kind() == reflect.Interface:
			s.WriteString("<" + v.Elem().Type().String() + ">")
		default:
			s.WriteString("<" + v.Type().String() + ">")
		}
	default:
		fmt.Fprint(s, v)
	}
}

func (s *sketch) list(brackets string, n int, item func(i int)) {
	s.WriteByte(brackets[0])
	for i := range n {
		if i > 0 {
			s.WriteString(", ")
		}
		if s.items <= 0 {
			fmt.Fprintf(s, "… %d more", n-i)
			break
		}
		item(i)
	}
	s.WriteByte(brackets[1])
}

func (s *sketch) structure(v reflect.Value, depth int) {
	if !v.CanAddr() { // a map's key or value
		copied := reflect.New(v.Type()).Elem()
		copied.Set(v)
		v = copied
	}
	if !typeinfo.Of(v.Type()).IsEntity {
		s.list("()", v.NumField(), func(i int) { s.value(exposed(v.Field(i)), depth+1) })
		return
	}
	e, _ := reflect.TypeAssert[registry.Entity](v.Convert(reflect.TypeFor[registry.Entity]()))
	if e.IsZero() {
		s.WriteString("none")
		return
	}
	s.WriteString(e.String())
	s.entities = append(s.entities, e)
}

// entries writes a small map in a steady order, and only the size of a large one.
func (s *sketch) entries(v reflect.Value, depth int) {
	if v.Len() > maxItems/4 {
		fmt.Fprintf(s, "{%d entries}", v.Len())
		return
	}
	type entry struct {
		order      string
		key, value reflect.Value
	}
	var entries []entry
	for key, value := range v.Seq2() {
		order := sketch{items: 8}
		order.value(key, depth+1)
		entries = append(entries, entry{order.String(), key, value})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.order, b.order) })
	s.list("{}", len(entries), func(i int) {
		s.value(entries[i].key, depth+1)
		s.WriteString(": ")
		s.value(entries[i].value, depth+1)
	})
}
