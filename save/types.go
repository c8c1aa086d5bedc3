package save

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savecodec"
	"github.com/muster/muster/internal/typeinfo"
	"github.com/muster/muster/registry"
)

// traits is what a World's types have been given by this package.
type traits struct {
	core.Exempt
	transient map[*core.Type]bool
	histories map[*core.Type]history
	retired   map[string]*retirement // by name, in lower case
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

// Check returns an error for each type that w has registered, whether or not it is
// in use, that a save could not hold or whose migrations do not join up. So it does
// for a component or relation that an entity has, and that lacks a name. Call it in a
// test, so that a player is not the first to find out.
func Check(w *registry.World) error {
	world := (*core.World)(w)
	tr := traitsOf(world)
	var errs []error
	for _, t := range world.Types() {
		if !tr.isTransient(t) && (t.Name() != "" || t.Count() > 0) {
			_, err := codecOf(t)
			errs = append(errs, failed("Check", cmp.Or(err, tr.histories[t].check(t, t.GoType()))))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tr.retired)) {
		r := tr.retired[name]
		errs = append(errs, failed("Check", r.history.check(r, r.codec.Go)))
	}
	return errors.Join(errs...)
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
func about(cause error, t fmt.Stringer, id core.ID, err error) error {
	if id == (core.ID{}) {
		return fmt.Errorf("%w %v: %w", cause, t, err)
	}
	return fmt.Errorf("%w %v of entity %v: %w", cause, t, id, err)
}
