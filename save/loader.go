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
	"github.com/muster/muster/save/internal/savecodec"
	"github.com/muster/muster/save/internal/savefile"
)

// A loader works in two halves. This file has the first, which runs the user's
// code and may fail, but leaves the World alone. The second is in place.go.
type loader struct {
	options
	w     *core.World
	file  *savefile.File
	ids   []entity.Run
	remap func(core.ID) core.ID

	bindings []*binding // by place in the file
	bound    map[*core.Type]string
	warnings []warning

	groups                     [][]column
	sets, relations, resources []column

	tables                    []archetype.Mask
	groupTables, entityTables []uint32 // places in tables; see findTables
}

// A binding ties a saved type to one of the World's.
type binding struct {
	typ        *core.Type // nil if it is skipped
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

func (l *loader) prepare() (err error) {
	f := l.file
	l.bindings, l.bound = make([]*binding, len(f.Types)), map[*core.Type]string{}
	add := func(list *[]column, c savefile.Column, isRelation bool, owner func(i int) int) {
		var ready column
		if err == nil && c.N > 0 {
			ready, err = l.decode(c, isRelation, owner)
		}
		*list = append(*list, ready)
	}
	l.groups = make([][]column, len(f.Groups))
	for i, g := range f.Groups {
		for _, c := range g.Columns {
			add(&l.groups[i], c, false, func(i int) int { return g.First + i })
		}
	}
	for _, s := range f.Sets {
		add(&l.sets, s.Column, false, s.Members.At)
	}
	for _, r := range f.Relations {
		add(&l.relations, r.Column, true, func(i int) int { return r.Pairs.At(2 * i) })
	}
	for _, c := range f.Resources {
		add(&l.resources, c, false, nil)
	}
	if err == nil {
		l.findTables()
	}
	return err
}

// decode reads a column. The owner function gives the number of a value's entity.
func (l *loader) decode(c savefile.Column, isRelation bool, owner func(i int) int) (column, error) {
	b, err := l.bind(c.Type, isRelation)
	if err != nil || b.typ == nil {
		return column{}, err
	}
	values, i, err := b.decode(c)
	if err == nil {
		return column{b.typ, values}, nil
	}
	var id core.ID
	if owner != nil {
		id = l.file.AllIDs()[owner(i)]
	}
	return column{}, about(ErrIncompatible, b.typ, id, err)
}

func (b *binding) decode(c savefile.Column) (values savecodec.Values, failed int, err error) {
	if len(b.migrations) == 0 {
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
	saved := l.file.Types[place]
	t := l.w.TypeBySavedName(saved.Name)
	b := &binding{typ: t}
	l.bindings[place] = b
	if t == nil {
		if !l.skipUnknown {
			return nil, fmt.Errorf("%w %.80q; register it or an alias, or load with save.SkipUnknown", ErrUnknownType, saved.Name)
		}
		l.warn(warning{"skipped a saved type that is not registered", saved.Name, ""})
		return b, nil
	}
	var err error
	if b.migrations, err = traitsOf(l.w).chain(t, saved.Version); err != nil {
		return nil, err
	}
	if err := l.match(b, saved, isRelation); err != nil {
		return nil, about(ErrIncompatible, t, core.ID{}, err)
	}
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
	b.decoder.Remap = l.remap
	b.decoder.Warn = func(message, field string) { l.warn(warning{message, t.Name(), field}) }
	return b.decoder.Match(saved.Layout, codec)
}
