package prefab

import (
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
)

// A link is a link line, bound to a relation. Its part is the link's value.
type link struct {
	part
	source, target ref
}

// A linkKey is what two link lines have in common if one replaces the other.
type linkKey struct {
	relation       *core.Type
	source, target int // The target is left out for an exclusive relation.
}

func (l *link) key() linkKey {
	if l.core.IsExclusive() {
		return linkKey{l.core, l.source.to.offset, 0}
	}
	return linkKey{l.core, l.source.to.offset, l.target.to.offset}
}

// bindLinks adds n's link lines to those that it inherits. Its children are known.
func (c *compiler) bindLinks(n *node, values valueReader) {
	if len(n.Links) == 0 {
		return
	}
	n.links = slices.Clone(n.links)
	places, lines := make(map[linkKey]int, len(n.links)), map[linkKey]prefabfile.Token{}
	for i, l := range n.links {
		places[l.key()] = i
	}
	for _, line := range n.Links {
		if values.stopped() {
			return
		}
		l, rest, ok := c.bindEnds(n, line)
		if !ok {
			continue
		}
		if first, twice := lines[l.key()]; twice {
			n.problems.Errorf(line.Name.Offset, "%s; the first is on line %d", l.clash(), n.lineOf(first))
			continue
		}
		lines[l.key()] = line.Name
		place, inherited := places[l.key()]
		if inherited && n.links[place].target.to.offset == l.target.to.offset {
			l.part = n.links[place].copy()
		}
		f := filler{part: l.part, valueReader: values}
		f.fillRest(rest)
		f.fill(line, 1)
		if l.part = f.part; inherited {
			n.links[place] = l
			continue
		}
		n.links = append(n.links, l)
		if c.addLists(n, c.listsIn(l.part), 0, line.Name); n.addLinks(1, line.Name) {
			return
		}
	}
}

func (l *link) clash() string {
	if l.core.IsExclusive() {
		return l.name + " is exclusive, and this is a second link from " + literal.Shorten(l.source.String(), 60)
	}
	return "this link is given twice"
}

// addLinks counts further links of one spawn, and reports whether they pass the limit.
func (n *node) addLinks(count int, at prefabfile.Token) (past bool) {
	if max(n.linkCount, count) <= maxLinks && n.linkCount+count > maxLinks {
		n.problems.Errorf(at.Offset, "one spawn would make more links than the limit of 1,000,000")
	}
	n.linkCount = min(n.linkCount+count, maxLinks+1)
	return n.linkCount > maxLinks
}

// bindEnds returns a link with its relation's default, and what follows its ends.
func (c *compiler) bindEnds(n *node, line prefabfile.Line) (_ *link, rest prefabfile.Token, ok bool) {
	t := (*core.World)(c.world).TypeByName(line.Name.Text)
	if t == nil || !t.IsRelation() {
		if !n.problems.Full(true) {
			n.problems.Warnf(line.Name.Offset, "unknown relation %s%s", literal.Show(line.Name.Text), c.relationHint(line.Name.Text))
		}
		return nil, rest, false
	}
	l := &link{part: part{componentType: typeOf(t), value: t.Default()}}
	l.source.Ref, l.target.Ref, rest, _ = line.Ends() // The parser has found no error.
	ok = true
	for _, end := range [...]*ref{&l.source, &l.target} {
		var problem *prefabfile.Problem
		if end.to, problem = c.descend(n, end.Steps); problem != nil {
			n.problems.Add(*problem)
			ok = false
		}
	}
	return l, rest, ok
}

func (c *compiler) relationHint(name string) string {
	w := (*core.World)(c.world)
	if w.TypeByName(name) != nil {
		return "; that is a component or a resource"
	}
	return nearestType(name, w.Relations(), (*core.Type).IsRelation)
}
