package inspect

import (
	"fmt"
	"iter"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/core/links"
	"github.com/muster/muster/registry"
)

// A linkList is an entity's links of one relation, in one direction.
type linkList struct {
	Type     uint32    `json:"type"`
	Name     string    `json:"name"`
	Incoming bool      `json:"incoming"`
	Count    int       `json:"count"`
	Refs     []linkEnd `json:"refs"`
}

// A linkEnd is the entity at the other end of a link, with the link's value.
type linkEnd struct {
	ref
	Fields []field `json:"fields,omitempty"`
}

var bothEnds = [...]links.End{links.Source, links.Target}

// linksAt yields the links of a relation that have e at one end, oldest first.
func (g *game) linksAt(t *core.Type, e registry.Entity, end links.End) iter.Seq[place] {
	return func(yield func(place) bool) {
		for k := g.core.Walk(t.Links(), core.ID(e), end); k.More(); k = k.Next(g.core, t.Links()) {
			at := place{t, e, registry.Entity(k.Other(g.core, t.Links()))}
			if end == links.Target {
				at.entity, at.target = at.target, at.entity
			}
			if !yield(at) {
				k.Close(g.core)
				return
			}
		}
	}
}

func (g *game) linkLists(e registry.Entity) (lists []linkList) {
	for _, t := range g.core.Relations() {
		for _, end := range bothEnds {
			l := linkList{Type: t.ID(), Name: typeName(t), Incoming: end == links.Target, Count: t.LinkCount(core.ID(e), end)}
			for at := range g.linksAt(t, e, end) {
				other := linkEnd{ref: g.ref(at.target)}
				if l.Incoming {
					other.ref = g.ref(at.entity)
				} else if !isLocked(t) {
					other.Fields = g.fields(t.Value(at.find()))
				}
				if l.Refs = append(l.Refs, other); len(l.Refs) == maxRefs {
					break
				}
			}
			if l.Count > 0 {
				lists = append(lists, l)
			}
		}
	}
	return lists
}

func (g *game) link(c change) (any, error) {
	at, err := g.placeOf(c, relations)
	if err != nil {
		return nil, err
	}
	t := at.typ
	if at.find() != nil {
		return nil, fmt.Errorf("%s has a %s link to %s already", g.title(at.entity), typeName(t), g.title(at.target))
	}
	relink := func() error { return nil }
	if old, _ := t.FirstTarget(core.ID(at.entity)); t.IsExclusive() && old != (core.ID{}) {
		if relink, err = g.restorer(place{t, at.entity, registry.Entity(old)}); err != nil {
			return nil, err
		}
	}
	g.edited(fmt.Sprintf("link %s to %s", g.title(at.entity), g.title(at.target)), func() error {
		t.Unlink(core.ID(at.entity), core.ID(at.target))
		return relink()
	})
	return nil, g.write(at, t.Default())
}

func (g *game) unlink(c change) (any, error) {
	at, err := g.placeOf(c, relations)
	if err != nil {
		return nil, err
	}
	relink, err := g.restorer(at)
	if err == nil {
		g.edited(fmt.Sprintf("unlink %s from %s", g.title(at.entity), g.title(at.target)), relink)
		at.typ.Unlink(core.ID(at.entity), core.ID(at.target))
	}
	return nil, err
}
