package save

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savecodec"
	"github.com/muster/muster/registry"
)

// A history is one type's migrations, by the version that they start from.
type history map[uint32]migration

type migration struct {
	from *savecodec.Type
	to   reflect.Type
	run  func(old, next core.Pointer) error
}

// Migrate declares that the type with the given name has changed in a way that
// matching fields cannot follow. A type starts at version 1, and is saved as one
// more than the highest version given here.
//
// A value saved at that version is read into an Old, matching fields by name as
// usual, and f fills in a New. New is the Old of the next version's migration
// or, for the last, the registered type, which starts as its default. An error
// from f fails the load. No entity of the file is alive yet, and f must not
// change the World. It is also given the values that prefabs gave live instances.
//
// Declaring a migration again between the same types replaces it.
func Migrate[Old, New any](w *registry.World, name string, version int, f func(old Old, next *New) error) error {
	world := (*core.World)(w)
	h := traitsOf(world).historyOf(world, name)
	from, err := savecodec.For(reflect.TypeFor[Old]())
	m := migration{from, reflect.TypeFor[New](), func(old, next core.Pointer) error {
		return f(*core.As[Old](old), core.As[New](next))
	}}
	switch earlier, again := h[uint32(version)]; {
	case h == nil:
		err = fmt.Errorf("%w; register it first", ErrUnknownType)
	case version < 1 || version >= math.MaxInt32:
		err = errors.New("versions count from 1")
	case f == nil:
		err = errors.New("the function is nil")
	case err != nil:
		err = fmt.Errorf("%w %v: %w", ErrUnsupported, reflect.TypeFor[Old](), err)
	case again && (earlier.from != m.from || earlier.to != m.to):
		err = fmt.Errorf("a migration from %v to %v %w", earlier.from.Go, earlier.to, registry.ErrExists)
	}
	if err != nil {
		return fmt.Errorf("muster: save.Migrate %q from version %d: %w", name, version, err)
	}
	h[uint32(version)] = m
	return nil
}

// historyOf returns the history of a registered or retired type, or nil.
func (tr *traits) historyOf(w *core.World, name string) history {
	t := w.TypeByName(name)
	if t == nil {
		if r := tr.retirement(name); r != nil {
			return r.history
		}
		return nil
	}
	if tr.histories == nil {
		tr.histories = map[*core.Type]history{}
	}
	if tr.histories[t] == nil {
		tr.histories[t] = history{}
	}
	return tr.histories[t]
}

func (h history) version() uint32 {
	var last uint32
	for from := range h {
		last = max(last, from)
	}
	return last + 1
}

// check returns an error unless the oldest version that h knows can become a goType.
func (h history) check(t fmt.Stringer, goType reflect.Type) error {
	if len(h) == 0 {
		return nil
	}
	_, err := h.chain(t, goType, slices.Min(slices.Collect(maps.Keys(h))))
	return err
}

// chain returns the migrations that take a saved version of t to the present one.
func (h history) chain(t fmt.Stringer, goType reflect.Type, saved uint32) ([]migration, error) {
	present := h.version()
	if saved > present {
		return nil, fmt.Errorf("%w: it has %v at version %d, and this program has version %d", ErrNewer, t, saved, present)
	}
	var chain []migration
	for version := saved; version < present; version++ {
		m, ok := h[version]
		next, more := h[version+1]
		want := goType
		if more {
			want = next.from.Go
		}
		switch {
		case !ok:
			return nil, about(ErrIncompatible, t, core.ID{}, fmt.Errorf("there is no migration from version %d", version))
		case m.to != want && (more || version+1 == present):
			return nil, about(ErrIncompatible, t, core.ID{}, fmt.Errorf("the migration from version %d gives a %v, not a %v", version, m.to, want))
		}
		chain = append(chain, m)
	}
	return chain, nil
}
