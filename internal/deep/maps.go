package deep

// Invariant for unsafe: a comparer is given the addresses of keys or elements of
// the map type that it was made for.

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/muster/muster/internal/typeinfo"
)

// A mapComparer compares two maps of one type and one length.
type mapComparer struct {
	t         *typeinfo.Type
	key, elem func() *comparer
}

func mapTest(t *typeinfo.Type, how copying) test {
	keys := assigned
	if how == cloned {
		keys = cloned
	}
	m := mapComparer{t, comparerLater(t.Key(), keys), comparerLater(t.Elem(), how)}
	compare := m.byLookup
	if t.Key().Holds(func(part *typeinfo.Type) bool { return !agreesWithOperator(part, keys) }) {
		compare = m.byPairing
	}
	return func(a, b unsafe.Pointer, tr *trail) bool {
		x, y := valueAt(t, a), valueAt(t, b)
		return x.Len() == y.Len() && (x.Len() == 0 || target(a) == target(b) || compare(x, y, tr))
	}
}

// agreesWithOperator reports whether a part of a key compares as it does under ==.
func agreesWithOperator(t *typeinfo.Type, how copying) bool {
	switch t.Kind {
	case reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128, reflect.Interface:
		return false
	case reflect.Pointer:
		return how != cloned
	}
	return true
}

// byLookup finds each key of x in y.
func (m mapComparer) byLookup(x, y reflect.Value, tr *trail) bool {
	key, mine, theirs := reflect.New(m.t.Go.Key()).Elem(), reflect.New(m.t.Go.Elem()), reflect.New(m.t.Go.Elem())
	for it := x.MapRange(); it.Next(); {
		key.SetIterKey(it)
		found := y.MapIndex(key)
		if !found.IsValid() {
			return false
		}
		mine.Elem().SetIterValue(it)
		theirs.Elem().Set(found)
		if !m.elem().equal(mine.UnsafePointer(), theirs.UnsafePointer(), tr) {
			return false
		}
	}
	return true
}

// An entry is the addresses of copies of a map's key and element.
type entry struct{ key, elem unsafe.Pointer }

// byPairing is for keys that a lookup may miss, such as a NaN or a cloned pointer.
// It pairs what it can by lookup, and the rest by trying each against each.
func (m mapComparer) byPairing(x, y reflect.Value, tr *trail) bool {
	same := func(a, b entry) bool {
		return tr.try(func() bool { return m.key().equal(a.key, b.key, tr) && m.elem().equal(a.elem, b.elem, tr) })
	}
	var mine, theirs []entry
	byKey := make(map[any]entry, y.Len())
	for key, elem := range y.Seq2() {
		if e := (entry{addressOfCopy(key), addressOfCopy(elem)}); x.MapIndex(key).IsValid() {
			byKey[key.Interface()] = e
		} else {
			theirs = append(theirs, e)
		}
	}
	for key, elem := range x.Seq2() {
		e := entry{addressOfCopy(key), addressOfCopy(elem)}
		if other, found := byKey[key.Interface()]; !found {
			mine = append(mine, e)
		} else if !same(e, other) {
			mine, theirs = append(mine, e), append(theirs, other)
		}
	}
	for _, e := range mine {
		i := slices.IndexFunc(theirs, func(other entry) bool { return same(e, other) })
		if i < 0 {
			return false
		}
		theirs = slices.Delete(theirs, i, i+1)
	}
	return true
}
