package typeinfo

import "reflect"

// Holds reports whether match is true of t, or of a type within it: in a field,
// an array, a slice or a map, at any depth. A pointer is offered to match, but not
// followed. The answer is not cached.
func (t *Type) Holds(match func(*Type) bool) bool {
	return search{match: match, seen: map[*Type]bool{}}.finds(t)
}

// CanCycle reports whether following the pointers, slices, maps and interfaces
// in a value might lead to that value again. The answer is not cached.
func (t *Type) CanCycle() bool {
	s := search{throughPointers: true, seen: map[*Type]bool{}}
	s.match = func(part *Type) bool { return part == t || part.Kind == reflect.Interface }
	return t.Kind == reflect.Interface || s.findsWithin(t)
}

// A search visits each type once, so it ends on a recursive type.
type search struct {
	match           func(*Type) bool
	throughPointers bool
	seen            map[*Type]bool
}

func (s search) finds(t *Type) bool {
	if s.seen[t] {
		return false
	}
	s.seen[t] = true
	return s.match(t) || s.findsWithin(t)
}

func (s search) findsWithin(t *Type) bool {
	switch t.Kind {
	case reflect.Array, reflect.Slice:
		return s.finds(t.Elem())
	case reflect.Map:
		return s.finds(t.Key()) || s.finds(t.Elem())
	case reflect.Pointer:
		return s.throughPointers && s.finds(t.Elem())
	}
	for _, f := range t.Fields {
		if s.finds(f.Type) {
			return true
		}
	}
	return false
}
