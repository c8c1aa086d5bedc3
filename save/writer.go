package save

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savecodec"
	"github.com/muster/muster/internal/savefile"
)

// A writer turns contents into the sections of a file.
type writer struct {
	*contents
	file    *savefile.Builder
	types   []*core.Type // in order of name, so that the order of registering does not show
	places  map[*core.Type]uint32
	codecs  map[*core.Type]*savecodec.Type // for those that have a value
	origins *originWriter                  // nil if no entity has an origin
}

func (c *contents) write(out io.Writer) error {
	wr := &writer{contents: c, file: savefile.NewBuilder(), places: map[*core.Type]uint32{}, codecs: map[*core.Type]*savecodec.Type{}}
	defer wr.file.Release()
	wr.origins = collectOrigins(c)
	for _, sections := range []func() error{wr.writeTypes, wr.writeGroups, wr.writeSets, wr.writeLinks, wr.writeResources, wr.writeOrigins} {
		if err := sections(); err != nil {
			return err
		}
	}
	return wr.file.Flush(out)
}

func (wr *writer) writeTypes() error {
	tr := traitsOf(wr.w)
	valued := map[*core.Type]bool{}
	groups := wr.groups[:0]
	for _, g := range wr.groups {
		g.Types = slices.DeleteFunc(g.Types, tr.isTransient)
		if len(g.Slots) == 0 && slices.ContainsFunc(g.Types, func(t *core.Type) bool { return t.Name() == "" }) {
			continue
		}
		groups = append(groups, g)
		for _, t := range g.Types {
			valued[t] = valued[t] || len(g.Slots) > 0
		}
	}
	wr.groups = groups
	for _, t := range slices.AppendSeq(slices.Clone(wr.resources), maps.Keys(wr.members)) {
		valued[t] = true
	}
	var further []*savefile.Layout
	if wr.origins != nil {
		further = append(further, mustDescribe[savedOrigins]().Layout)
		for _, c := range wr.origins.columns {
			valued[c.typ] = true
		}
	}
	wr.types = slices.SortedFunc(maps.Keys(valued), func(a, b *core.Type) int {
		if a.SavedName() == b.SavedName() {
			return int(a.ID()) - int(b.ID())
		}
		return strings.Compare(a.SavedName(), b.SavedName())
	})
	saved := make([]savefile.Type, len(wr.types))
	for i, t := range wr.types {
		wr.places[t], saved[i] = uint32(i), savefile.Type{Name: t.SavedName(), Version: tr.histories[t].version(), Layout: savefile.Nothing}
		if valued[t] {
			codec, err := codecOf(t)
			if err != nil {
				return err
			}
			wr.codecs[t], saved[i].Layout = codec, codec.Layout
		}
	}
	wr.file.Types(saved, further...)
	return nil
}

func (wr *writer) writeGroups() error {
	for _, g := range wr.groups {
		places := make([]uint32, len(g.Types))
		for i, t := range g.Types {
			places[i] = wr.places[t]
		}
		slices.Sort(places)
		wr.file.Group(places, wr.w, g.Slots)
		for _, place := range places {
			t := wr.types[place]
			if err := wr.components(t, g.Slots, g.Base(t)); err != nil {
				return err
			}
		}
	}
	return nil
}

// components adds a column. If base is not nil, the values are together there.
func (wr *writer) components(t *core.Type, slots []uint32, base core.Pointer) error {
	if len(slots) == 0 {
		return wr.file.Column(savefile.Nothing, nil)
	}
	codec := wr.codecs[t]
	if base == nil || wr.encoded.of(t) != nil {
		return wr.scattered(t, len(slots), func(i int) (uint32, core.Pointer) { return slots[i], t.At(slots[i]) })
	}
	return wr.file.Column(codec.Layout, func() (err error) {
		if data := codec.Verbatim(base, len(slots)); data != nil {
			wr.file.Borrow(data)
			return nil
		}
		var i int
		if wr.file.Buf, i, err = codec.Append(wr.file.Buf, base, len(slots)); err != nil {
			return unsupported(t, wr.w.IDAt(slots[i]), err)
		}
		return nil
	})
}

// scattered adds a column of n values, each of which is found with its owner's slot.
func (wr *writer) scattered(t *core.Type, n int, find func(i int) (uint32, core.Pointer)) error {
	codec, encoded := wr.codecs[t], wr.encoded.of(t)
	return wr.file.Column(codec.Layout, func() (err error) {
		wr.file.Buf = slices.Grow(wr.file.Buf, n*codec.Layout.Width)
		for i := range n {
			slot, p := find(i)
			if wr.file.Buf, err = encoded.appendValue(wr.file.Buf, codec, p); err != nil {
				return unsupported(t, wr.w.IDAt(slot), err)
			}
		}
		return nil
	})
}

func (wr *writer) writeSets() error {
	for place, t := range wr.types {
		if members := wr.members[t]; members != nil && !t.IsRelation() {
			wr.file.Set(uint32(place), wr.numbersOf(members))
			if err := wr.components(t, members, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func (wr *writer) writeLinks() error {
	if pairs := wr.family(); pairs != nil {
		wr.file.Hierarchy(pairs)
	}
	for place, t := range wr.types {
		if !t.IsRelation() || wr.members[t] == nil {
			continue
		}
		links := wr.links(t)
		ends := make([]uint32, 0, 2*len(links))
		for _, link := range links {
			ends = append(ends, link.Source, link.Target)
		}
		wr.file.Relation(uint32(place), wr.numbersOf(wr.members[t]), wr.numbersOf(ends))
		if err := wr.scattered(t, len(links), func(i int) (uint32, core.Pointer) { return links[i].Source, links[i].Value }); err != nil {
			return err
		}
	}
	return nil
}

func (wr *writer) writeResources() error {
	for place, t := range wr.types {
		if slices.Contains(wr.resources, t) {
			wr.file.Resource(uint32(place))
			if err := wr.scattered(t, 1, func(int) (uint32, core.Pointer) { return 0, t.Resource() }); err != nil {
				return err
			}
		}
	}
	return nil
}
