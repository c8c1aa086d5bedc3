package save

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"reflect"

	"github.com/muster/muster/archetype"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/internal/savecodec"
	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/internal/suggest"
	"github.com/muster/muster/registry"
)

// A loader works in two halves. This file has the first, which runs the user's
// code and may fail, but leaves the World alone. The second is in place.go.
type loader struct {
	options
	w    *core.World
	file *savefile.File
	ids  []entity.Run
	// renamed has the new id of each saved entity that gets one.
	renamed map[registry.Entity]registry.Entity

	bindings []*binding // by place in the file
	bound    map[*core.Type]string
	warnings []warning

	groups                     [][]column
	sets, relations, resources []column
	retired                    []retiredColumn
	origins                    []loadedOrigin

	tables                    []archetype.Mask
	groupTables, entityTables []uint32 // places in tables; see findTables
}

// A binding ties a saved type to one of the World's.
type binding struct {
	typ        *core.Type // nil if it is skipped or retired
	retired    *retirement
	decoder    savecodec.Decoder
	migrations []migration
	initial    reflect.Value
}

// A column is values that are ready for the World. Its type is nil if it is
// skipped, or has no values.
type column struct {
	typ    *core.Type
	values savecodec.Values
}

type warning struct{ message, typ, field string }

// maxWarnings keeps a file with countless fields from flooding the log.
const maxWarnings = 1000

func (l *loader) warn(w warning) {
	if len(l.warnings) == maxWarnings {
		w = warning{"there are further warnings, which are not shown", w.typ, ""}
	}
	if len(l.warnings) <= maxWarnings {
		l.warnings = append(l.warnings, w)
	}
}

func (l *loader) logWarnings() {
	logger := cmp.Or(l.logger, slog.Default())
	for _, w := range l.warnings {
		if w.field == "" {
			logger.Warn("muster: save: "+w.message, "type", w.typ)
		} else {
			logger.Warn("muster: save: "+w.message, "type", w.typ, "field", w.field)
		}
	}
}

// A role is what a column's values are to their World.
type role int

const (
	asComponent role = iota
	asRelation
	asResource
)

// An ownerFunc gives the number of the entity that has a column's i'th value or,
// for a link, of its source (end 0) or target (end 1). It is nil for a resource.
type ownerFunc func(i, end int) int

func (l *loader) prepare() (err error) {
	f := l.file
	l.bindings, l.bound = make([]*binding, len(f.Types)), map[*core.Type]string{}
	add := func(list *[]column, c savefile.Column, as role, owner ownerFunc) {
		var ready column
		if err == nil && c.N > 0 {
			ready, err = l.decode(c, as, owner)
		}
		*list = append(*list, ready)
	}
	l.groups = make([][]column, len(f.Groups))
	for i, g := range f.Groups {
		for _, c := range g.Columns {
			add(&l.groups[i], c, asComponent, func(i, _ int) int { return g.First + i })
		}
	}
	for _, s := range f.Sets {
		add(&l.sets, s.Column, asComponent, func(i, _ int) int { return s.Members.At(i) })
	}
	for _, r := range f.Relations {
		add(&l.relations, r.Column, asRelation, func(i, end int) int { return r.Pairs.At(2*i + end) })
	}
	for _, c := range f.Resources {
		add(&l.resources, c, asResource, nil)
	}
	if err != nil {
		return err
	}
	l.findTables()
	return l.readOrigins()
}

func (l *loader) decode(c savefile.Column, as role, owner ownerFunc) (column, error) {
	first := l.bindings[c.Type] == nil
	b, err := l.bind(c.Type, as == asRelation)
	if err != nil || b.subject() == nil {
		return column{}, err
	}
	values, i, err := b.decode(c, b.retired != nil)
	switch t := b.typ; {
	case err != nil && owner != nil:
		return column{}, about(ErrIncompatible, b.subject(), l.file.AllIDs()[owner(i, 0)], err)
	case err != nil:
		return column{}, about(ErrIncompatible, b.subject(), core.ID{}, err)
	case t == nil:
		l.retired = append(l.retired, retiredColumn{b.retired, values, c.N, owner})
		return column{}, nil
	case as == asComponent && first && t.IsOnlyResource():
		l.warn(warning{"a type that was saved as a component is a resource now; its values are still on their entities", t.Name(), ""})
	case as == asResource && first && !t.IsResource() && t.Resource() == nil:
		l.warn(warning{"a type that was saved as a resource is a component now; its value is still a resource", t.Name(), ""})
	}
	return column{b.typ, values}, nil
}

// subject returns the type for an error to name, or nil if it is skipped.
func (b *binding) subject() fmt.Stringer {
	switch {
	case b.typ != nil:
		return b.typ
	case b.retired != nil:
		return b.retired
	}
	return nil
}

// decode reads a column. Unless inMemory is set, the values may only be good for Store.
func (b *binding) decode(c savefile.Column, inMemory bool) (values savecodec.Values, failed int, err error) {
	switch {
	case len(b.migrations) == 0 && inMemory:
		return b.decoder.Decode(c, b.initial)
	case len(b.migrations) == 0:
		return b.decoder.Prepare(c, b.initial)
	}
	if values, failed, err = b.decoder.Decode(c, reflect.Value{}); err != nil {
		return values, failed, err
	}
	for step, m := range b.migrations {
		var initial reflect.Value
		if step == len(b.migrations)-1 {
			initial = b.initial
		}
		next := savecodec.NewValues(m.to, c.N, initial)
		for i := range c.N {
			if err := m.run(values.At(i), next.At(i)); err != nil {
				return values, i, fmt.Errorf("migrating from %v: %w", m.from.Go, err)
			}
		}
		values = next
	}
	return values, 0, nil
}

func (l *loader) bind(place int, isRelation bool) (*binding, error) {
	if b := l.bindings[place]; b != nil {
		return b, nil
	}
	saved, tr := l.file.Types[place], traitsOf(l.w)
	b := &binding{typ: l.w.TypeBySavedName(saved.Name)}
	var err error
	var match func(*binding, savefile.Type, bool) error
	if t := b.typ; t != nil {
		b.migrations, err = tr.histories[t].chain(t, t.GoType(), saved.Version)
		match = l.match
	} else if b.retired = tr.retirement(saved.Name); b.retired != nil {
		b.migrations, err = b.retired.chain(saved.Version)
		match = l.matchRetired
	} else if l.skipUnknown {
		l.warn(warning{"skipped a saved type that is not registered", saved.Name, ""})
	} else {
		advice := cmp.Or(suggest.SetUp(saved.Name), "register it or an alias, give it to save.Retire")
		err = fmt.Errorf("%w %.80q; %s, or load with save.SkipUnknown", ErrUnknownType, saved.Name, advice)
	}
	if err != nil {
		return nil, err
	}
	if match != nil {
		if err := match(b, saved, isRelation); err != nil {
			return nil, about(ErrIncompatible, b.subject(), core.ID{}, err)
		}
	}
	l.bindings[place] = b
	return b, nil
}

func (l *loader) match(b *binding, saved savefile.Type, isRelation bool) (err error) {
	t := b.typ
	switch other, twice := l.bound[t]; {
	case twice:
		return fmt.Errorf("the save has it as both %q and %q", other, saved.Name)
	case isRelation && !t.IsRelation():
		return errors.New("it was saved as a relation, and is not one now")
	case !isRelation && t.IsRelation():
		return errors.New("it is a relation, and was not saved as one")
	}
	l.bound[t], b.initial = saved.Name, t.Default()
	var codec *savecodec.Type
	if len(b.migrations) > 0 {
		codec = b.migrations[0].from
	} else if codec, err = savecodec.For(t.GoType()); err != nil {
		return err
	} else if from := saved.Layout; t.IsRaw() && (from.Kind != savefile.Array || from.Len != codec.Layout.Len) {
		return fmt.Errorf("it was not saved as %d raw bytes", codec.Layout.Len)
	}
	return l.matchLayout(b, t.Name(), saved.Layout, codec)
}

func (l *loader) matchLayout(b *binding, name string, from *savefile.Layout, to *savecodec.Type) error {
	if l.renamed != nil {
		b.decoder.Remap = l.follow
	}
	b.decoder.Warn = func(message, field string) { l.warn(warning{message, name, field}) }
	return b.decoder.Match(from, to)
}
