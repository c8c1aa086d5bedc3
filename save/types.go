package save

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/typeinfo"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save/internal/savecodec"
)

// traits is what a World's types have been given by this package.
type traits struct {
	core.Exempt
	transient  map[*core.Type]bool
	migrations map[*core.Type]map[uint32]migration // by the version they start from
}

var worldTraits = core.NewKind[traits]()

func traitsOf(w *core.World) *traits { return worldTraits.Of(w) }

// Transient keeps components, relations or resources out of saves and hashes.
// They need no name. It panics for an id that is no type of w.
func Transient(w *registry.World, types ...registry.TypeID) {
	world := (*core.World)(w)
	tr := traitsOf(world)
	if tr.transient == nil {
		tr.transient = map[*core.Type]bool{}
	}
	for _, id := range types {
		t := world.TypeByID(uint32(id))
		if t == nil {
			panic(fmt.Errorf("muster: save.Transient: the World has no type with id %d", id))
		}
		tr.transient[t] = true
	}
}

// isTransient also holds for a struct with no name that has tagged every field
// transient, which is how a package that does not import this one says so.
func (tr *traits) isTransient(t *core.Type) bool {
	fields := typeinfo.Of(t.GoType()).Fields
	tagged := t.Name() == "" && len(fields) > 0 && !slices.ContainsFunc(fields, func(f typeinfo.Field) bool { return !f.Transient })
	return tagged || tr.transient[t]
}

var errNoName = errors.New("it has no name; register it, or pass it to save.Transient")

// codecOf returns the codec of a type that has a value to save.
func codecOf(t *core.Type) (*savecodec.Type, error) {
	if t.Name() == "" {
		return nil, unsupported(t, core.ID{}, errNoName)
	}
	codec, err := savecodec.For(t.GoType())
	if err != nil {
		return nil, unsupported(t, core.ID{}, err)
	}
	return codec, nil
}

func unsupported(t *core.Type, id core.ID, err error) error { return about(ErrUnsupported, t, id, err) }

// about names a type, and an entity unless that is zero, between two causes.
func about(cause error, t *core.Type, id core.ID, err error) error {
	if id == (core.ID{}) {
		return fmt.Errorf("%w %v: %w", cause, t, err)
	}
	return fmt.Errorf("%w %v of entity %v: %w", cause, t, id, err)
}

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
// change the World.
//
// Declaring a migration again between the same types replaces it.
func Migrate[Old, New any](w *registry.World, name string, version int, f func(old Old, next *New) error) error {
	world := (*core.World)(w)
	tr, t := traitsOf(world), world.TypeByName(name)
	from, err := savecodec.For(reflect.TypeFor[Old]())
	m := migration{from, reflect.TypeFor[New](), func(old, next core.Pointer) error {
		return f(*core.As[Old](old), core.As[New](next))
	}}
	switch earlier, again := tr.migrations[t][uint32(version)]; {
	case t == nil:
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
	if tr.migrations == nil {
		tr.migrations = map[*core.Type]map[uint32]migration{}
	}
	if tr.migrations[t] == nil {
		tr.migrations[t] = map[uint32]migration{}
	}
	tr.migrations[t][uint32(version)] = m
	return nil
}

func (tr *traits) version(t *core.Type) uint32 {
	var last uint32
	for from := range tr.migrations[t] {
		last = max(last, from)
	}
	return last + 1
}

// chain returns the migrations that take a saved version to the present one.
func (tr *traits) chain(t *core.Type, saved uint32) ([]migration, error) {
	present := tr.version(t)
	if saved > present {
		return nil, fmt.Errorf("%w: it has %v at version %d, and this program has version %d", ErrNewer, t, saved, present)
	}
	var chain []migration
	for version := saved; version < present; version++ {
		m, ok := tr.migrations[t][version]
		next, more := tr.migrations[t][version+1]
		want := t.GoType()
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
