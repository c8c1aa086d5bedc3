package view_test

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

const (
	addedList = iota
	changedList
	removedList
	lists

	readers = 3
)

// A history is the model of the change lists. It forgets nothing.
type history struct {
	now      int
	together bool // The changes now being made have no promised order.
	removals [kinds][]entry
	places   [readers][kinds][lists]place
}

// An entry is an entity in a list. Entries of equal rank may come in any order.
type entry struct {
	e           registry.Entity
	rank, added int
}

// A place is how far one system has got in one list.
type place struct {
	after int
	seen  map[registry.Entity]int
}

// fork returns a copy. The maps are shared, since they are replaced rather than changed.
func (h history) fork() history {
	for kind, list := range h.removals {
		h.removals[kind] = slices.Clip(list)
	}
	return h
}

func (h *history) next() int {
	if !h.together {
		h.now++
	}
	return h.now
}

// atOnce gives one moment to all the changes that f makes.
func (h *history) atOnce(f func()) {
	h.now, h.together = h.now+1, true
	f()
	h.together = false
}

func (m *model) write(e registry.Entity, kind, n int) {
	x := m.entities[e]
	x.values[kind], x.writes[kind] = n, append(slices.Clip(x.writes[kind]), m.next())
}

func (m *model) drop(e registry.Entity, kind int) {
	if m.has(e, kind) {
		delete(m.entities[e].values, kind)
		m.entities[e].writes[kind] = nil
		m.removals[kind] = append(m.removals[kind], entry{e: e, rank: m.next()})
	}
}

func (m *model) eraseAll() {
	m.atOnce(func() {
		for e := range m.entities {
			m.erase(e)
		}
	})
}

// logged returns the entries of one list for a period.
func (m *model) logged(kind, list, after, upTo int) (want []entry) {
	within := func(moment int) bool { return after < moment && moment <= upTo }
	if list == removedList {
		listed := map[registry.Entity]bool{}
		for _, r := range m.removals[kind] {
			if within(r.rank) && !listed[r.e] {
				want, listed[r.e] = append(want, r), true
			}
		}
		return want
	}
	for e, x := range m.entities {
		if i := slices.IndexFunc(x.writes[kind], within); i == 0 || i > 0 && list == changedList {
			want = append(want, entry{e, x.writes[kind][i], x.writes[kind][0]})
		}
	}
	slices.SortFunc(want, func(a, b entry) int { return cmp.Compare(a.rank, b.rank) })
	return want
}

// A turn is one run of a system.
type turn struct {
	frame  *system.Frame
	reader int
	upTo   int
	asked  map[[2]int]*answer // The key is the kind and the list.
}

type answer struct {
	want []entry
	next place
}

func listsOf[T any]() [lists]func(*system.Frame) iter.Seq[registry.Entity] {
	return [...]func(*system.Frame) iter.Seq[registry.Entity]{system.Added[T], system.Changed[T], system.Removed[T]}
}

var changeLists = [kinds][lists]func(*system.Frame) iter.Seq[registry.Entity]{
	listsOf[plain](), listsOf[boxed](), listsOf[tag](), listsOf[narrow](),
}

// answer returns what the present turn must be told.
func (g *wholeGame) answer(kind, list int) *answer {
	t, key := g.turn, [2]int{kind, list}
	if t.asked == nil {
		t.asked, t.upTo = map[[2]int]*answer{}, g.now
	}
	if t.asked[key] != nil {
		return t.asked[key]
	}
	p := &g.places[t.reader][kind][list]
	a := &answer{g.logged(kind, list, p.after, t.upTo), place{after: t.upTo}}
	if t.asked[key] = a; list != changedList || !g.compared[kind] {
		return a
	}
	a.next.seen, p.seen = map[registry.Entity]int{}, maps.Clone(p.seen)
	for e := range view.All(g.w, g.ops[kind].id()).IncludeDisabled().Entities() {
		x := g.entities[e]
		a.next.seen[e] = x.values[kind]
		if old, ok := p.seen[e]; ok && old == x.values[kind] {
			continue
		}
		delete(p.seen, e) // If the turn fails, this is offered again whatever its value.
		if slices.Max(x.writes[kind]) <= p.after {
			a.want = append(a.want, entry{e, g.now + 1 + len(a.want), x.writes[kind][0]})
		}
	}
	return a
}

// ask loops over one list, with random calls in the body.
func (g *wholeGame) ask(kind, list int) {
	rest, l, busy := slices.Clone(g.answer(kind, list).want), &openLoop{}, g.choose(2)*g.choose(5)
	stands := func(x entry) bool {
		return list == removedList || g.has(x.e, kind) && g.entities[x.e].writes[kind][0] == x.added
	}
	g.loops = append(g.loops, l)
	g.depth++
	defer func() { g.loops, g.depth = g.loops[:len(g.loops)-1], g.depth-1 }()
	for e := range changeLists[kind][list](g.turn.frame) {
		g.expect(!l.voided, "a list went on after Reset or Restore")
		i := slices.IndexFunc(rest, func(x entry) bool { return x.e == e })
		if i < 0 || !stands(rest[i]) {
			g.t.Fatalf("list %d of component %d has %v, wrongly or again", list, kind, e)
		}
		for _, x := range rest[:i] {
			if x.rank != rest[i].rank && stands(x) {
				g.t.Fatalf("list %d of component %d has %v before %v", list, kind, rest[i], x)
			}
		}
		copy(rest[1:], rest[:i])
		rest, l.current, g.trace = rest[1:], e, append(g.trace, e)
		if busy > 0 && !g.body(l, busy) {
			return
		}
	}
	g.expect(l.voided || !slices.ContainsFunc(rest, stands), "list %d of component %d lacks %v", list, kind, rest)
}
