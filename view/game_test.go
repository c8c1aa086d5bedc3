package view_test

import (
	"errors"
	"maps"
	"slices"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// A game plays random calls on a World and a model side by side.
type game struct {
	model
	t      *rapid.T
	choose func(n int) int
	w      *registry.World
	ids    []registry.Entity // every id so far, dead ones too
	ops    [kinds]kindOps
	sparse [kinds]bool
	loops  []*openLoop
	depth  int // of loops and hooks
	fuel   int
	trace  []registry.Entity // every visit, in order

	hooks    *hookState // nil for a game without hooks
	rowsOnly bool       // where chunks end depends on capacities, which do not rewind

	whole *wholeGame // nil for a game without systems and saves
	calm  int        // if positive, a loop's body acts at only one row in this many

	sparseDisabled bool
	disables       bool // whether it disables entities, and clones trees

	snapshot *registry.Snapshot
	saved    model
}

func newGame(t *rapid.T, choose func(int) int) *game {
	return newGameIn(registry.NewWorld(registry.WithSeed(1)), t, choose)
}

func newGameIn(w *registry.World, t *rapid.T, choose func(int) int) *game {
	g := &game{model: newModel(), t: t, choose: choose, w: w, ids: []registry.Entity{{}}}
	g.ops = [kinds]kindOps{
		opsFor(w, "plain", toPlain, fromPlain),
		opsFor(w, "boxed", toBoxed, fromBoxed),
		opsFor(w, "tag", func(int) tag { return tag{} }, func(*tag) int { return 0 }),
		opsFor(w, "narrow", toNarrow, fromNarrow),
	}
	if g.disables = choose(3) > 0; g.disables && choose(4) == 0 {
		g.must(registry.Define[registry.Disabled](w, "Disabled", registry.Sparse()))
		g.sparseDisabled = true
	}
	for kind := range kinds {
		if choose(3) == 0 {
			g.makeSparse(kind)
		}
	}
	_, err := registry.RegisterRelation[owns](w, "owns", registry.Cascade())
	g.expect(err == nil, "RegisterRelation: %v", err)
	return g
}

func (g *game) expect(ok bool, format string, args ...any) {
	if !ok {
		g.t.Helper()
		g.t.Fatalf(format, args...)
	}
}

// expectPanic runs f, which must panic with want or, if that is nil, return.
func (g *game) expectPanic(want error, f func()) {
	if want == nil {
		f()
		return
	}
	defer func() {
		err, _ := recover().(error)
		g.expect(errors.Is(err, want), "panic with %v, want %v", err, want)
	}()
	f()
}

// pick returns an id: often the one that a loop is visiting, or a recent one.
func (g *game) pick() registry.Entity {
	if n := len(g.loops); n > 0 && g.choose(3) == 0 {
		return g.loops[g.choose(n)].current
	}
	e := g.ids[len(g.ids)-1-g.choose(min(len(g.ids), 60+20*g.calm))]
	for try := 0; try < 2 && g.entities[e] == nil; try++ {
		e = g.ids[g.choose(len(g.ids))]
	}
	return e
}

func (g *game) value(kind int) int {
	if kind == tagKind {
		return 0
	}
	return g.choose(60000)
}

func (g *game) born(e registry.Entity, values map[int]int) {
	g.expect(g.entities[e] == nil && !e.IsZero(), "the id %v was issued while alive", e)
	g.ids = append(g.ids, e)
	g.create(e, values)
}

func (g *game) makeSparse(kind int) {
	inUse := false
	for e := range g.entities {
		inUse = inUse || g.has(e, kind)
	}
	err := g.ops[kind].register(registry.Sparse())
	g.expect((err != nil) == (inUse && !g.sparse[kind]), "a late Sparse gave %v", err)
	if err == nil && !g.sparse[kind] {
		g.sparse[kind], g.snapshot = true, nil
	}
}

// step makes one random call.
func (g *game) step() {
	if g.fuel--; g.fuel < 0 {
		return
	}
	e, kind := g.pick(), g.choose(kinds)
	switch n := g.choose(100); {
	case g.hooks != nil && (n < 64 || n >= 90):
		g.hookedStep(e, kind)
	case g.whole != nil && g.choose(3) == 0:
		g.whole.step(e, kind)
	case n < 5 && g.disables:
		g.treeStep(e)
	case n < 14:
		g.spawn()
	case n < 17:
		g.adopt(e)
	case n < 19:
		g.cloneOf(e)
	case n < 38:
		g.put(e, kind)
	case n < 52:
		g.take(e, kind)
	case n < 57:
		g.bundleChange(e)
	case n < 64:
		g.destroy(e, g.choose(2) == 0)
	case n < 69:
		g.reparent(e, g.pick())
	case n < 75:
		g.relink(modelLink{g.choose(4) / 3, e, g.pick()})
	case n < 90:
		if g.depth < 3 {
			g.loop()
		}
	case n < 92:
		g.batch(kind)
	case n < 94:
		g.checkAll()
	case n < 95:
		g.makeSparse(kind)
	case n < 96:
		g.w.Shrink()
	case n < 97:
		registry.NewBundle[pair](g.w).Reserve(g.choose(50))
	default:
		g.rewind()
	}
	g.check(e)
	g.noteMatches()
}

type (
	pair struct {
		P plain
		B boxed
	}
	trio struct {
		N narrow
		T tag
		P plain
	}
)

func (g *game) spawn() {
	n := g.value(plainKind)
	switch g.choose(4) {
	case 0:
		g.born(g.w.Create(), map[int]int{})
	case 1:
		g.born(registry.NewBundle[pair](g.w).Spawn(pair{toPlain(n), toBoxed(n)}), map[int]int{plainKind: n, boxedKind: n})
	case 2:
		g.born(registry.NewBundle[trio](g.w).Spawn(trio{N: toNarrow(n), P: toPlain(n)}), map[int]int{plainKind: n, narrowKind: n, tagKind: 0})
	default:
		count, before := g.choose(40), len(g.entities)
		registry.NewBundle[pair](g.w).SpawnN(count, pair{toPlain(n), toBoxed(n)})
		for e := range view.Excluding(g.w).IncludeDisabled().Entities() {
			if g.entities[e] == nil {
				g.born(e, map[int]int{plainKind: n, boxedKind: n})
			}
		}
		g.expect(len(g.entities) == before+count, "SpawnN(%d) made %d", count, len(g.entities)-before)
	}
}

func (g *game) adopt(e registry.Entity) {
	if g.choose(2) == 0 {
		e = registry.FromUUID(uuid.UUID{0: byte(g.choose(256)), 12: byte(g.choose(2)), 15: byte(g.choose(100))})
	}
	err := g.w.CreateWithID(e)
	g.expect(errors.Is(err, registry.ErrExists) == (g.entities[e] != nil), "CreateWithID: %v", err)
	if g.expect((err == nil) == (g.entities[e] == nil && !e.IsZero()), "CreateWithID: %v", err); err == nil {
		g.born(e, map[int]int{})
	}
}

func (g *game) cloneOf(e registry.Entity) {
	twin, original := g.w.Clone(e), g.entities[e]
	if g.expect(twin.IsZero() == (original == nil), "Clone gave %v", twin); original == nil {
		return
	}
	g.born(twin, maps.Clone(original.values))
	g.entities[twin].disabled = original.disabled
	g.setParent(twin, original.parent)
	for r, targets := range original.out {
		for _, target := range targets {
			g.link(modelLink{r, twin, target}, g.links[modelLink{r, e, target}])
		}
	}
	g.check(twin)
}

// failure returns what a strict change must panic with.
func (g *game) failure(e registry.Entity, wrong bool, cause error) error {
	switch {
	case !g.changeable(e):
		return registry.ErrDead
	case wrong:
		return cause
	}
	return nil
}

func (g *game) put(e registry.Entity, kind int) {
	n, ok := g.value(kind), g.changeable(e)
	if g.choose(2) == 0 {
		g.expect(g.ops[kind].set(e, n) == ok, "Set did not return %v", ok)
	} else {
		want := g.failure(e, g.has(e, kind), registry.ErrExists)
		g.expectPanic(want, func() { g.ops[kind].add(e, n) })
		ok = want == nil
	}
	if ok {
		g.write(e, kind, n)
	}
}

func (g *game) take(e registry.Entity, kind int) {
	had := g.has(e, kind)
	if g.choose(2) == 0 {
		g.expect(g.ops[kind].discard(e) == had, "Discard did not return %v", had)
	} else {
		g.expectPanic(g.failure(e, !had, registry.ErrMissing), func() { g.ops[kind].remove(e) })
	}
	if had {
		g.drop(e, kind)
	}
}

func (g *game) bundleChange(e registry.Entity) {
	b, n := registry.NewBundle[pair](g.w), g.value(plainKind)
	v, p, q := pair{toPlain(n), toBoxed(n)}, g.has(e, plainKind), g.has(e, boxedKind)
	way, want := g.choose(4), g.failure(e, false, nil)
	switch way {
	case 0:
		want = g.failure(e, p || q, registry.ErrExists)
		g.expectPanic(want, func() { b.Add(e, v) })
	case 1:
		g.expect(b.Set(e, v) == (want == nil), "Bundle.Set")
	case 2:
		want = g.failure(e, !p || !q, registry.ErrMissing)
		g.expectPanic(want, func() { b.Remove(e) })
	default:
		g.expect(b.Discard(e) == (p || q), "Bundle.Discard")
	}
	for _, kind := range []int{plainKind, boxedKind} {
		if want == nil && way < 2 {
			g.write(e, kind, n)
		} else if want == nil {
			g.drop(e, kind)
		}
	}
}

func (g *game) destroy(e registry.Entity, deep bool) {
	destroy := g.w.Destroy
	if deep {
		destroy = g.w.DestroyDeep
	}
	g.expect(destroy(e) == g.changeable(e), "the result of destroying %v", e)
	g.modelDestroy(e, deep)
}

func (g *game) modelDestroy(e registry.Entity, deep bool) {
	for _, e := range g.doomed(e, deep, map[registry.Entity]bool{}) {
		g.erase(e)
	}
}

func (g *game) reparent(child, parent registry.Entity) {
	var want error
	switch {
	case !g.changeable(child) || !parent.IsZero() && !g.changeable(parent):
		want = registry.ErrDead
	case g.below(parent, child):
		want = registry.ErrCycle
	default:
		g.setParent(child, parent)
	}
	err := g.w.SetParent(child, parent)
	g.expect(errors.Is(err, want), "SetParent: %v, want %v", err, want)
	g.check(parent)
}

func (g *game) relink(l modelLink) {
	if e := g.entities[l.source]; e != nil && len(e.out[l.relation]) > 0 && g.choose(2) == 0 {
		l.target = e.out[l.relation][g.choose(len(e.out[l.relation]))]
		unlink := registry.RelationOf[owns](g.w).Unlink
		if l.relation == 0 {
			unlink = registry.RelationOf[likes](g.w).Unlink
		}
		want := g.changeable(l.source)
		if g.expect(unlink(l.source, l.target) == want, "Unlink did not return %v", want); want {
			g.unlink(l)
		}
		return
	}
	n := g.choose(100)
	var err error
	if l.relation == 0 {
		err = registry.RelationOf[likes](g.w).Link(l.source, l.target, likes{n})
	} else {
		err = registry.RelationOf[owns](g.w).Link(l.source, l.target, owns{n})
	}
	if g.expect((err == nil) == (g.changeable(l.source) && g.changeable(l.target)), "Link: %v", err); err == nil {
		g.link(l, n)
	}
	g.check(l.target)
}

func (g *game) batch(kind int) {
	s := g.randomSelection()
	q, n, way, want := s.view(g).Query(), g.value(kind), g.choose(7), 0
	var matches []registry.Entity
	for e := range q.Entities() {
		matches = append(matches, e)
	}
	if way == 6 && len(g.links) > 0 {
		return // which entities are visited would depend on the cascades
	}
	for _, e := range matches {
		switch has := g.has(e, kind); {
		case way == 6:
			g.erase(e)
		case way < 2 && !has, way >= 2 && way < 4:
			g.write(e, kind, n)
		case way >= 4 && has:
			g.drop(e, kind)
		default:
			continue
		}
		want++
	}
	var got int
	switch {
	case way < 4:
		got = g.ops[kind].addAll(q, n, way >= 2)
	case way < 6:
		got = g.ops[kind].dropAll(q)
	default:
		got = view.DestroyAll(q)
	}
	g.expect(got == want, "batch operation %d changed %d entities, want %d", way, got, want)
	g.checkAll()
}

func (g *game) rewind() {
	switch n := g.choose(8); {
	case n < 4:
		g.snapshot, g.saved = g.w.Snapshot(g.snapshot), g.clone()
		return
	case n == 4:
		g.w.Reset()
		g.eraseAll()
	case g.snapshot == nil:
		return
	default:
		err := g.w.Restore(g.snapshot)
		g.expect(err == nil, "Restore: %v", err)
		g.model = g.saved.clone()
		g.whole.restored()
	}
	for _, l := range g.loops {
		l.voided = true
	}
	g.checkAll()
}

// check compares all that can be asked about one id.
func (g *game) check(e registry.Entity) {
	want := g.entities[e]
	g.expect(g.w.Alive(e) == (want != nil), "Alive(%v) is not %v", e, want != nil)
	g.expect(g.w.Len() == len(g.entities), "Len is %d, want %d", g.w.Len(), len(g.entities))
	if want == nil {
		want = &modelEntity{}
	}
	for kind, ops := range g.ops {
		got, ok := ops.get(e)
		n, has := want.values[kind]
		g.expect(ok == has && got == n && ops.has(e) == has, "component %d of %v is %d, %v; want %d, %v", kind, e, got, ok, n, has)
	}
	disabled, types := registry.Has[registry.Disabled](g.w, e), len(g.w.TypesOf(e))
	if g.expect(disabled == want.disabled, "%v is disabled: %v", e, disabled); disabled {
		types--
	}
	g.expect(types == len(want.values), "TypesOf(%v) is %v", e, g.w.TypesOf(e))
	g.expect(g.w.Parent(e) == want.parent, "the parent of %v", e)
	g.expect(slices.Equal(slices.Collect(g.w.Children(e)), want.children), "the children of %v", e)

	var out, in []registry.Entity
	r := registry.RelationOf[owns](g.w)
	for target, v := range r.Targets(e) {
		g.expect(v.N == g.links[modelLink{1, e, target}] && v == r.Get(e, target) && r.Has(e, target), "the value of a link")
		out = append(out, target)
	}
	for source := range r.Sources(e) {
		in = append(in, source)
	}
	g.expect(slices.Equal(out, want.out[1]) && r.TargetCount(e) == len(out), "the targets of %v", e)
	g.expect(slices.Equal(in, want.in[1]) && r.SourceCount(e) == len(in), "the sources of %v", e)
}

func (g *game) checkAll() {
	for _, e := range g.ids[max(0, len(g.ids)-150):] {
		g.check(e)
	}
}
