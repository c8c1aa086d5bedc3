package replicate

import (
	"errors"
	"maps"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/core/links"
	"github.com/muster/muster/replicate/internal/fifo"
	"github.com/muster/muster/replicate/internal/wire"
)

// A linker gives mirrored entities their parents and links, as soon as both ends are there.
//
// Entities may show different ticks, so their parents can for a while describe a cycle. One
// that would close it stays a root until it no longer would.
type linker struct {
	scene     *scene
	relations []linkedType
	parent    int // This is the parent's column, or -1.

	todo fifo.Queue[*mirrored]
	// waiting has those that want an entity which is not there, with the links that they are to have to it.
	waiting map[core.ID]map[*mirrored][]waitingLink
	arrived fifo.Queue[core.ID]
	cyclic  []*mirrored
	wanted  []core.ID
	found   []core.ID
}

type linkedType struct {
	typ    *core.Type
	reader *reader // It is nil if the server does not send it.
	column *wire.Column
	place  int
}

// A waitingLink is a link or, with no relation, a parent.
type waitingLink struct {
	relation *linkedType
	value    []byte
}

// linkState is what a linker knows of one entity.
type linkState struct {
	columns          int  // Its State has this many columns of links or a parent.
	parented, linked bool // The server has given it a parent, or links.
	queued, cyclic   bool
	awaits           []core.ID
}

func (s *linkState) any() bool { return s.parented || s.linked }

func (l *linker) init(s *scene, relations []*binding) {
	*l = linker{scene: s, waiting: map[core.ID]map[*mirrored][]waitingLink{}}
	for _, b := range relations {
		l.relations = append(l.relations, linkedType{typ: b.typ})
	}
}

func (l *linker) connect(schema *wire.Schema, readers []*reader) {
	l.parent = slices.Index(readers, nil)
	clear(l.waiting) // Its values are those of the last connection.
	for i := range l.relations {
		r := &l.relations[i]
		*r = linkedType{typ: r.typ, place: slices.IndexFunc(readers, func(other *reader) bool { return other != nil && other.typ == r.typ })}
		if r.place >= 0 {
			r.reader, r.column = readers[r.place], &schema.Columns[r.place]
		}
	}
}

// queue has run look at an entity, which may be nil.
func (l *linker) queue(e *mirrored) {
	if e != nil && !e.links.queued {
		e.links.queued = true
		l.todo.Push(e)
	}
}

// arrive notes that the World has gained an entity.
func (l *linker) arrive(id core.ID) {
	if len(l.waiting[id]) > 0 {
		l.arrived.Push(id)
	}
}

// welcome makes the links that were waiting for an entity, without looking at their sources' others.
func (l *linker) welcome(id core.ID) {
	if l.scene.world.Slot(id) == 0 {
		return
	}
	waiting := l.waiting[id]
	for _, e := range slices.SortedFunc(maps.Keys(waiting), func(a, b *mirrored) int { return a.id.Compare(b.id) }) {
		for _, link := range waiting[e] {
			if link.relation == nil {
				l.queue(e)
			} else if l.isLive(e) && !e.links.queued {
				link.relation.put(e.id, id, link.value)
			}
		}
	}
	delete(l.waiting, id)
}

// leave prepares for an entity to be destroyed. Those that lead to it will wait for it again,
// and none goes with it by a cascade.
func (l *linker) leave(e *mirrored) {
	w := l.scene.world
	for _, child := range l.others(w.Family(), e.id, links.Target) {
		l.queue(l.scene.byID[child])
	}
	for _, t := range w.Relations() {
		for _, source := range l.others(t.Links(), e.id, links.Target) {
			if l.queue(l.scene.byID[source]); t.IsCascading() {
				t.Unlink(source, e.id)
			}
		}
	}
}

// others returns the entities at the other end of an entity's links, until the next call.
func (l *linker) others(set *links.Set, id core.ID, end links.End) []core.ID {
	w := l.scene.world
	l.found = l.found[:0]
	for k := w.Walk(set, id, end); k.More(); k = k.Next(w, set) {
		l.found = append(l.found, k.Other(w, set))
	}
	return l.found
}

// isThere reports whether the World has a target. If not, e waits for it.
func (l *linker) isThere(target core.ID, e *mirrored, link waitingLink) bool {
	if l.scene.world.Slot(target) != 0 {
		return true
	}
	if l.waiting[target] == nil {
		l.waiting[target] = map[*mirrored][]waitingLink{}
	}
	link.value = slices.Clone(link.value)
	l.waiting[target][e], e.links.awaits = append(l.waiting[target][e], link), append(e.links.awaits, target)
	return false
}

func (l *linker) stopWaiting(e *mirrored) {
	for _, target := range e.links.awaits {
		if delete(l.waiting[target], e); len(l.waiting[target]) == 0 {
			delete(l.waiting, target)
		}
	}
	e.links.awaits = e.links.awaits[:0]
}

// isLive reports whether e has a State, and may be given the parent and the links of that.
func (l *linker) isLive(e *mirrored) bool { return e.replica != nil && l.scene.controls(e) }

// isExact reports whether e has the parent and the links of its State, as far as their other ends
// are there, and no others. It puts right the values of the links that it finds.
func (l *linker) isExact(e *mirrored) bool {
	w, state := l.scene.world, e.replica.State()
	for i := range l.relations {
		r, n := &l.relations[i], 0
		if r.reader == nil {
			continue
		}
		if list := state.Get(r.place); list != nil {
			for target, value := range r.column.Links(list) {
				if p := r.typ.LinkValue(e.id, target); p != nil {
					r.reader.update(p, value)
					n++
				} else if w.Slot(target) != 0 {
					return false
				}
			}
		}
		if r.typ.LinkCount(e.id, links.Source) != n {
			return false
		}
	}
	var parent core.ID
	if value := state.Get(l.parent); value != nil && w.Slot(wire.ID(value)) != 0 {
		parent = wire.ID(value)
	}
	if e.links.cyclic && l.isUnder(parent, e.id) {
		parent = core.ID{}
	}
	return w.Parent(e.id) == parent
}

// isUnder reports whether an entity is root or one of its descendants.
func (l *linker) isUnder(id, root core.ID) bool {
	for id != root && id != (core.ID{}) {
		id = l.scene.world.Parent(id)
	}
	return id == root
}

func (l *linker) isIdle() bool { return l.todo.Len() == 0 && l.arrived.Len() == 0 }

// run looks at the entities that are queued.
func (l *linker) run() {
	if l.isIdle() {
		return
	}
	for ; l.arrived.Len() > 0; l.arrived.Drop(1) { // If a hook panics, the next call goes on from here.
		l.welcome(l.arrived.Items()[0])
	}
	for ; l.todo.Len() > 0; l.todo.Drop(1) {
		e := l.todo.Items()[0]
		if e.links.queued = false; !l.isLive(e) {
			continue
		}
		l.stopWaiting(e)
		if l.link(e); !l.attach(e) && !e.links.cyclic {
			e.links.cyclic, l.cyclic = true, append(l.cyclic, e)
		}
	}
	// Once none of these has a parent that is out of date, a cycle is one that the records describe.
	for _, e := range l.cyclic {
		if !l.attach(e) {
			_ = l.scene.world.SetParent(e.id, core.ID{})
		}
	}
	l.cyclic = slices.DeleteFunc(l.cyclic, func(e *mirrored) bool {
		e.links.cyclic = !l.attach(e)
		return !e.links.cyclic
	})
}

// attach gives e its parent, and reports false if that would make a cycle.
func (l *linker) attach(e *mirrored) bool {
	if !l.isLive(e) {
		return true
	}
	value, had := e.replica.State().Get(l.parent), e.links.parented || l.scene.guest != nil
	if e.links.parented = value != nil; value == nil && !had {
		return true
	}
	var parent core.ID
	if value != nil && l.isThere(wire.ID(value), e, waitingLink{}) {
		parent = wire.ID(value)
	}
	if l.scene.world.Parent(e.id) != parent {
		l.scene.smoother.cut(e) // What it was is in another space.
	}
	return !errors.Is(l.scene.world.SetParent(e.id, parent), core.ErrCycle)
}

// link makes e's links to mirrored entities, or for a guest to any, those of its State.
func (l *linker) link(e *mirrored) {
	had, has := e.links.linked, false
	for i := range l.relations {
		r := &l.relations[i]
		list := e.replica.State().Get(r.place)
		if l.wanted = l.wanted[:0]; list != nil {
			for target := range r.column.Links(list) {
				l.wanted = append(l.wanted, target)
			}
			slices.SortFunc(l.wanted, core.ID.Compare)
		}
		if all := l.scene.guest != nil && r.reader != nil; had || all {
			l.unlinkUnwanted(e, r.typ, all)
		}
		if list != nil {
			e.links.linked, has = true, true
			l.linkAll(e, r, list)
		}
	}
	e.links.linked = has
}

// unlinkUnwanted cuts the links that are not in l.wanted: all of them, or those to mirrored entities.
func (l *linker) unlinkUnwanted(e *mirrored, t *core.Type, all bool) {
	for _, target := range l.others(t.Links(), e.id, links.Source) {
		if _, wanted := slices.BinarySearchFunc(l.wanted, target, core.ID.Compare); !wanted && (all || l.scene.byID[target] != nil) {
			t.Unlink(e.id, target)
		}
	}
}

func (l *linker) linkAll(e *mirrored, r *linkedType, list []byte) {
	for target, value := range r.column.Links(list) {
		if l.isThere(target, e, waitingLink{r, value}) {
			r.put(e.id, target, value)
		}
	}
}

// put makes a link, or gives it a value.
func (r *linkedType) put(source, target core.ID, value []byte) {
	if p := r.typ.LinkValue(source, target); p != nil {
		r.reader.update(p, value)
	} else if p, err := r.typ.Link(source, target); err == nil {
		r.typ.CloneInto(p, nil)
		r.reader.read(p, value)
	}
}
