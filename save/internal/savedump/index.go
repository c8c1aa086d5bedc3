// Package savedump shows a save as JSON, and compares two, with no knowledge of
// the game's types.
package savedump

import (
	"slices"
	"strings"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savefile"
)

// An index arranges a File by entity.
type index struct {
	*savefile.File
	ids      []core.ID
	entities []entity
	starts   [][][]int // by group and column: where each value begins, if widths vary
}

type entity struct {
	group    int
	parent   core.ID
	children []core.ID
	sparse   []named
	links    []link
}

type named struct {
	name  string
	value savefile.Value
}

type link struct {
	named
	target core.ID
}

func newIndex(f *savefile.File) *index {
	x := &index{f, f.AllIDs(), make([]entity, f.Len), make([][][]int, len(f.Groups))}
	for i, g := range f.Groups {
		for n := range g.N {
			x.entities[g.First+n].group = i
		}
		for _, c := range g.Columns {
			x.starts[i] = append(x.starts[i], starts(c))
		}
	}
	for _, s := range f.Sets {
		for i, v := range s.Values() {
			e := &x.entities[s.Members.At(i)]
			e.sparse = append(e.sparse, named{f.Types[s.Type].Name, v})
		}
	}
	for child, parent := range f.Parents.Pairs() {
		x.entities[child].parent = x.ids[parent]
		x.entities[parent].children = append(x.entities[parent].children, x.ids[child])
	}
	for _, r := range f.Relations {
		for i, v := range r.Values() {
			e := &x.entities[r.Pairs.At(2*i)]
			e.links = append(e.links, link{named{f.Types[r.Type].Name, v}, x.ids[r.Pairs.At(2*i+1)]})
		}
	}
	return x
}

func starts(c savefile.Column) (list []int) {
	if c.Layout.Width > 0 {
		return nil
	}
	at := 0
	for _, v := range c.Values() {
		list, at = append(list, at), at+len(v.Data)
	}
	return list
}

// components returns those of an entity, in order of name.
func (x *index) components(number int) []named {
	e := &x.entities[number]
	g, list := &x.Groups[e.group], slices.Clone(e.sparse)
	for i, c := range g.Columns {
		v := savefile.Value{Layout: c.Layout}
		if row := number - g.First; c.Layout.Width == 0 {
			v.Data = c.Data[x.starts[e.group][i][row]:]
		} else if !c.Layout.IsEmpty() {
			v.Data = c.Data[row*c.Layout.Width:]
		}
		list = append(list, named{x.Types[c.Type].Name, v})
	}
	slices.SortFunc(list, func(a, b named) int { return strings.Compare(a.name, b.name) })
	return list
}

func (x *index) resources() (list []named) {
	for _, c := range x.Resources {
		list = append(list, named{x.Types[c.Type].Name, savefile.Value{Layout: c.Layout, Data: c.Data}})
	}
	return list
}
