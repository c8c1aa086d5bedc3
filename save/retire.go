package save

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savecodec"
	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/registry"
)

// A retirement is a type that old saves have, and the game no longer registers.
type retirement struct {
	name       string
	codec      *savecodec.Type
	history    history
	isRelation bool
	take       func(source, target registry.Entity, old core.Pointer) error
}

func (r *retirement) String() string { return "the retired " + strconv.Quote(r.name) }

// Retire has each load hand f the saved values of a component or resource that the
// game has dropped. For a resource, e is zero. A value is read into an Old, matching
// fields by name, after any migrations that [Migrate] is then given for the name.
//
// The calls come when all the save's entities are in place, and before their OnAdd
// hooks. They may change the World, and the hooks for what they add wait too. An error
// or a panic undoes the load, as [registry.World.Restore] would: that ends any open
// loop, and hooks that have run, such as those of [Replace], are not undone.
//
// Retiring a name again replaces the function.
func Retire[Old any](w *registry.World, name string, f func(e registry.Entity, old Old) error) error {
	r := &retirement{name: name}
	if f != nil {
		r.take = func(e, _ registry.Entity, old core.Pointer) error { return f(e, *core.As[Old](old)) }
	}
	return r.declare((*core.World)(w), reflect.TypeFor[Old]())
}

// RetireRelation is [Retire] for the links of a relation, in the order made.
func RetireRelation[Old any](w *registry.World, name string, f func(source, target registry.Entity, old Old) error) error {
	r := &retirement{name: name, isRelation: true}
	if f != nil {
		r.take = func(source, target registry.Entity, old core.Pointer) error {
			return f(source, target, *core.As[Old](old))
		}
	}
	return r.declare((*core.World)(w), reflect.TypeFor[Old]())
}

func (r *retirement) declare(w *core.World, old reflect.Type) (err error) {
	switch r.codec, err = savecodec.For(old); {
	case r.name == "":
		err = errors.New("the name is empty")
	case w.TypeBySavedName(r.name) != nil:
		err = fmt.Errorf("a registered type with that name %w; use save.Migrate for one that has changed", registry.ErrExists)
	case r.take == nil:
		err = errors.New("the function is nil")
	case err != nil:
		err = fmt.Errorf("%w %v: %w", ErrUnsupported, old, err)
	}
	if err != nil {
		return fmt.Errorf("muster: save.Retire %q: %w", r.name, err)
	}
	tr := traitsOf(w)
	if tr.retired == nil {
		tr.retired = map[string]*retirement{}
	}
	r.history = history{}
	if earlier := tr.retirement(r.name); earlier != nil {
		r.history = earlier.history
	}
	tr.retired[strings.ToLower(r.name)] = r
	return nil
}

func (tr *traits) retirement(name string) *retirement { return tr.retired[strings.ToLower(name)] }

// chain is history.chain, except that with no migrations any version will do.
func (r *retirement) chain(saved uint32) ([]migration, error) {
	if len(r.history) == 0 {
		return nil, nil
	}
	return r.history.chain(r, r.codec.Go, saved)
}

func (l *loader) matchRetired(b *binding, saved savefile.Type, isRelation bool) error {
	codec := b.retired.codec
	switch {
	case isRelation && !b.retired.isRelation:
		return errors.New("it was saved as a relation; use save.RetireRelation")
	case !isRelation && b.retired.isRelation:
		return errors.New("it was not saved as a relation; use save.Retire")
	case len(b.migrations) > 0:
		codec = b.migrations[0].from
	}
	return l.matchLayout(b, saved.Name, saved.Layout, codec)
}

// A retiredColumn is n values that wait for their type's function.
type retiredColumn struct {
	*retirement
	values savecodec.Values
	n      int
	owner  ownerFunc
}

// handOverRetired skips a value whose entity an earlier call has destroyed.
func (l *loader) handOverRetired() error {
	ids := l.file.AllIDs()
	for _, c := range l.retired {
		for i := range c.n {
			var source, target core.ID
			if c.owner != nil {
				source, target = l.follow(ids[c.owner(i, 0)]), l.follow(ids[c.owner(i, 1)])
				if l.w.Slot(source) == 0 || l.w.Slot(target) == 0 {
					continue
				}
			}
			if err := c.take(registry.Entity(source), registry.Entity(target), c.values.At(i)); err != nil {
				return about(ErrIncompatible, c.retirement, source, err)
			}
		}
	}
	return nil
}
