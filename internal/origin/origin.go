// Package origin holds what a World remembers of the prefab behind each live
// instance. Package prefab writes it, and compares it with newer files; package
// save keeps it. It refers to no file or library, so it can outlast them.
//
// Whatever an Origin points to never changes, so entities, clones and snapshots share it.
package origin

import (
	"reflect"
	"slices"
	"weak"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/deep"
)

// An Origin says where one entity came from. The zero Origin stands for none.
type Origin struct {
	Library  weak.Pointer[Library] // It is zero for an entity from a save, until it is reattached.
	Given    *Given
	Kept     *Kept
	Children *Roster // These are the child lines that it has been given.

	// A child has the entity that it was spawned under, whatever its parent is now,
	// and its place among that one's child lines.
	Maker    core.ID
	Siblings *Roster
	Line     int32
	Spare    bool // It does not stand for its line in references: it is a clone, or the line has gone.
}

// A Library stands for one library of prefabs.
type Library struct{ _ *byte }

// A Given is the values that a prefab last gave an entity.
type Given struct {
	Prefab string
	Values []Value
	Pins   []Pin
	// These are empty unless the prefab has references or links, and then the
	// Given is one entity's own.
	Targets []Target
	Links   []Link
}

// A Value is an addressable value of a component, or of a link.
type Value struct {
	Type *core.Type
	Data reflect.Value
}

// A Pin is a field that an override has set, within a Value.
type Pin struct {
	Value
	Path string // It is as in a file, or empty if the Pin only adds.
	Adds bool   // The override gives the entity the component.
}

// A Target is the entity that a reference last led to.
type Target struct {
	Path   string
	Entity core.ID
}

// A Link is one that a prefab's link line made.
type Link struct {
	Value
	Source, Target core.ID
}

// Kept lists the fields that the game was seen to have changed. They stay its own
// even if the prefab later happens to hold the same value.
type Kept struct {
	Type *core.Type
	Path string
	Next *Kept
}

// A Roster is the child lines of one version of a prefab, inherited ones first.
type Roster struct {
	Prefab string
	Lines  []Line
}

// A Line is what tells one child from another.
type Line struct {
	Prefab, Name string
	Overrides    uint64 // This is a hash of their text.
}

// Origins is a World's Origins.
type Origins struct{ core.PerEntity[Origin] }

// Kind finds a World's Origins.
var Kind = core.NewKind[Origins]()

// Of returns the Origin of an entity, or a zero one.
func Of(w *core.World, id core.ID) Origin {
	if all := Kind.Find(w); all != nil {
		return all.Get(w.Slot(id))
	}
	return Origin{}
}

// Put replaces the Origin of an entity that has one.
func Put(w *core.World, id core.ID, o Origin) { Kind.Of(w).Put(w.Slot(id), o) }

// Clone implements core.EntityOwner.
func (all *Origins) Clone(from, to uint32) {
	if o := all.Get(from); o.Given != nil {
		o.Spare, o.Children = o.Siblings != nil, nil
		all.Put(to, o)
	}
}

// Follow implements core.ReferringOwner.
func (all *Origins) Follow(from, to uint32, follow func(core.ID) core.ID) {
	o := all.Get(from)
	if o.Given == nil {
		return
	}
	maker := follow(o.Maker)
	o.Maker, o.Spare = maker, o.Spare || o.Siblings != nil && maker == o.Maker
	if o.Given.Targets != nil || o.Given.Links != nil {
		o.Given = o.Given.Followed(follow)
	}
	all.Put(to, o)
}

// EachValue calls f with each Value in g: of its components, its pins and its links.
func (g *Given) EachValue(f func(Value)) {
	for _, v := range g.Values {
		f(v)
	}
	for _, p := range g.Pins {
		f(p.Value)
	}
	for _, l := range g.Links {
		f(l.Value)
	}
}

// Followed returns a copy of g with each entity replaced by what follow returns for it.
func (g *Given) Followed(follow func(core.ID) core.ID) *Given {
	twin := g.mapped(func(v Value) Value {
		p := reflect.New(v.Type.GoType())
		p.Elem().Set(v.Data)
		deep.Remap(v.Type.GoType(), p.UnsafePointer(), follow)
		return Value{v.Type, p.Elem()}
	})
	for i, t := range twin.Targets {
		twin.Targets[i].Entity = follow(t.Entity)
	}
	for i, l := range twin.Links {
		twin.Links[i].Source, twin.Links[i].Target = follow(l.Source), follow(l.Target)
	}
	return twin
}

// mapped returns a copy of g with f of each Value, less those for which that has no Type.
func (g *Given) mapped(f func(Value) Value) *Given {
	twin := &Given{Prefab: g.Prefab, Targets: slices.Clone(g.Targets)}
	for _, v := range g.Values {
		twin.Values = append(twin.Values, f(v))
	}
	for _, p := range g.Pins {
		if i := slices.Index(g.Values, p.Value); i >= 0 {
			p.Value = twin.Values[i]
		} else {
			p.Value = f(p.Value)
		}
		if p.Type != nil {
			twin.Pins = append(twin.Pins, p)
		}
	}
	twin.Values = slices.DeleteFunc(twin.Values, func(v Value) bool { return v.Type == nil })
	for _, l := range g.Links {
		if l.Value = f(l.Value); l.Type != nil {
			twin.Links = append(twin.Links, l)
		}
	}
	return twin
}

// Move implements core.ReferringOwner.
func (all *Origins) Move(from uint32, other *core.World, to uint32, typeThere func(*core.Type) *core.Type) {
	o := all.Get(from)
	if o.Given == nil {
		return
	}
	o.Given = o.Given.mapped(func(v Value) Value { return Value{typeThere(v.Type), v.Data} })
	kept := o.Kept
	for o.Kept = nil; kept != nil; kept = kept.Next {
		if t := typeThere(kept.Type); t != nil {
			o.Kept = &Kept{t, kept.Path, o.Kept}
		}
	}
	Kind.Of(other).Set(other, to, o)
}
