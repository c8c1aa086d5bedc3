package core

import (
	"errors"
	"fmt"
	"reflect"
)

// MaxRawSize is the largest size of a raw type.
const MaxRawSize = 1 << 20

// A Registration is what a call asks to be true of a type. Registering again
// can add traits but never takes one away.
type Registration struct {
	Name      string
	Aliases   []string
	Default   reflect.Value // It is not valid if none was given.
	Sparse    bool
	Tracked   bool
	Compared  bool // Tracked is set too.
	Cascade   bool
	Exclusive bool
	Requires  []reflect.Type
	Resource  bool
	Stock     bool // The type is Muster's own, and newer than games that may use its names.
}

// Register names a Go type. On an error nothing has changed.
func (w *World) Register(goType reflect.Type, r Registration) (*Type, error) {
	return w.register(w.Lookup(keyOf(goType)), goType, false, r, func() *Type { return w.Use(goType) })
}

// RegisterRaw makes a type of plain bytes. On an error nothing has changed.
func (w *World) RegisterRaw(size int, r Registration) (*Type, error) {
	if size < 0 || size > MaxRawSize {
		return nil, fmt.Errorf("muster: RegisterRaw %q: size %d is outside 0 to %d", r.Name, size, MaxRawSize)
	}
	goType := reflect.ArrayOf(size, reflect.TypeFor[byte]())
	if d := r.Default; d.IsValid() && d.Type() == reflect.TypeFor[[]byte]() {
		if d.Len() != size {
			return nil, fmt.Errorf("muster: RegisterRaw %q: the default has %d bytes, not %d", r.Name, d.Len(), size)
		}
		r.Default = d.Convert(goType)
	}
	t := w.TypeByName(r.Name)
	if t != nil && (!t.raw || t.goType != goType) {
		t = nil
	}
	return w.register(t, goType, false, r, func() *Type {
		t := w.newType(0, goType, goType)
		t.raw = true
		return t
	})
}

// register applies r to t, or if t is nil to the type that create makes.
func (w *World) register(t *Type, goType reflect.Type, isRelation bool, r Registration, create func() *Type) (*Type, error) {
	w.mustOwn("Register")
	err := w.checkNames(t, r)
	if err == nil {
		err = checkTraits(t, goType, isRelation, r)
	}
	if err != nil {
		return nil, fmt.Errorf("muster: Register %v as %q: %w", goType, r.Name, err)
	}
	if t == nil {
		t = create()
	}
	t.apply(r)
	return t, nil
}

func checkTraits(t *Type, goType reflect.Type, isRelation bool, r Registration) error {
	switch {
	case r.Default.IsValid() && r.Default.Type() != goType:
		return fmt.Errorf("the default is a %v", r.Default.Type())
	case r.Cascade && !isRelation:
		return errors.New("only a relation can have the Cascade option; use DefineRelation or RegisterRelation")
	case r.Exclusive && !isRelation:
		return errors.New("only a relation can have the Exclusive option; use DefineRelation or RegisterRelation")
	case (r.Sparse || r.Tracked || r.Requires != nil) && (isRelation || r.Resource):
		return errors.New("only a component can have the Sparse, Tracked, Compared and Require options")
	case t == nil:
		return nil
	case r.Default.IsValid() && t.initial != nil && !sameValue(r.Default, t.Value(t.initial)):
		return fmt.Errorf("a different default %w", ErrExists)
	case r.Sparse && !t.sparse && t.Count() > 0:
		return errors.New("it cannot become sparse while an entity has it")
	case r.Exclusive && !t.exclusive && t.relation.Len() > t.set.Len():
		return errors.New("it cannot become exclusive while an entity is the source of several links")
	}
	return nil
}

// sameValue is deep equality, under which a func or a NaN also equals itself.
func sameValue(a, b reflect.Value) bool {
	return reflect.DeepEqual(a.Interface(), b.Interface()) || fmt.Sprintf("%#v", a) == fmt.Sprintf("%#v", b)
}

func (t *Type) apply(r Registration) {
	w := t.w
	t.takeNames(r)
	if r.Default.IsValid() && t.initial == nil {
		t.initial = reflect.New(t.goType).UnsafePointer()
		t.Value(t.initial).Set(r.Default)
		t.unshare(t.initial)
	}
	if r.Sparse && !t.sparse {
		w.sparse.add(t)
	}
	if r.Tracked {
		w.changes.track(t, r.Compared)
	}
	if r.Cascade {
		t.cascade, w.relations.cascades = true, true
	}
	t.exclusive = t.exclusive || r.Exclusive
	t.require(r.Requires)
	t.isResource, t.isComponent = t.isResource || r.Resource, t.isComponent || !r.Resource
	w.types.registrations++
	w.typesChanged()
}
