package view_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// TestMain fixes the seed. Flags still override it: -rapid.seed=0 draws a new
// one, and -rapid.checks=N plays more games.
func TestMain(m *testing.M) {
	checks := "120"
	if testenv.Race {
		checks = "25"
	}
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", checks), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// A selection is a view of plain and boxed, each perhaps optional, with filters.
type selection struct {
	optional [2]bool
	disabled int // 0 skips them, 1 includes them, and 2 wants only them
	clauses  [][]condition
}

type condition struct {
	kind   int // a component, or kinds for likes, or kinds+1 for likes with a target
	negate bool
	target registry.Entity
}

func (g *game) randomSelection() selection {
	if n := len(g.loops); n > 0 && g.choose(3) == 0 {
		return g.loops[g.choose(n)].selection
	}
	s := selection{optional: [2]bool{g.choose(3) == 0, g.choose(3) != 0}, disabled: max(g.choose(8)-5, 0)}
	for range g.choose(3) {
		clause := make([]condition, 1+g.choose(5)/4)
		for i := range clause {
			clause[i] = condition{kind: g.choose(kinds), negate: g.choose(2) == 0}
			if g.choose(8) == 0 {
				clause[i].kind, clause[i].target = kinds+g.choose(2), g.pick()
			}
		}
		s.clauses = append(s.clauses, clause)
	}
	return s
}

func (s selection) view(g *game) view.View2[plain, boxed] {
	filters := []view.Filter{{}, view.IncludeDisabled(), view.With[registry.Disabled]()}[s.disabled:][:min(s.disabled, 1):1]
	for i, f := range []view.Filter{view.Optional[plain](), view.Optional[boxed]()} {
		if s.optional[i] {
			filters = append(filters, f)
		}
	}
	for _, clause := range s.clauses {
		var some []view.Filter
		for _, c := range clause {
			switch {
			case c.kind > kinds:
				some = append(some, view.LinkedTo[likes](c.target))
			case c.kind == kinds && c.negate:
				some = append(some, view.Unlinked[likes]())
			case c.kind == kinds:
				some = append(some, view.Linked[likes]())
			case c.negate:
				some = append(some, g.ops[c.kind].without)
			default:
				some = append(some, g.ops[c.kind].with)
			}
		}
		if len(some) > 1 {
			some = []view.Filter{view.AnyOf(some...)}
		}
		filters = append(filters, some[0])
	}
	return view.Of2[plain, boxed](g.w, filters...)
}

func (s selection) matches(g *game, e registry.Entity) bool {
	if g.entities[e] == nil || !s.optional[0] && !g.has(e, plainKind) || !s.optional[1] && !g.has(e, boxedKind) {
		return false
	}
	if off := g.entities[e].disabled; off && s.disabled == 0 || !off && s.disabled == 2 {
		return false
	}
	holds := func(c condition) bool {
		switch liked := g.entities[e].out[0]; {
		case c.kind > kinds:
			return slices.Contains(liked, c.target)
		case c.kind == kinds:
			return (len(liked) > 0) != c.negate
		}
		return g.has(e, c.kind) != c.negate
	}
	return !slices.ContainsFunc(s.clauses, func(clause []condition) bool { return !slices.ContainsFunc(clause, holds) })
}

// An openLoop holds one loop to the rules.
type openLoop struct {
	selection
	began   int
	owed    map[registry.Entity]int // matched at the start and ever since, with its birth
	visited map[registry.Entity]bool
	held    map[registry.Entity]heldPointer
	current registry.Entity
	voided  bool
}

type heldPointer struct {
	p    *plain
	born int
}

// noteMatches releases the open loops from entities that have stopped matching.
func (g *game) noteMatches() {
	for _, l := range g.loops {
		for e, born := range l.owed {
			if !l.matches(g, e) || g.entities[e].born != born {
				delete(l.owed, e)
			}
		}
		for e, h := range l.held {
			if l.voided || !g.has(e, plainKind) || g.entities[e].born != h.born {
				delete(l.held, e)
			}
		}
	}
}

func (g *game) visit(l *openLoop, e registry.Entity, p *plain, b *boxed) {
	g.expect(!l.voided, "a loop went on after Reset or Restore")
	g.expect(l.matches(g, e), "visited %v, which does not match", e)
	g.expect(!l.visited[e], "visited %v twice", e)
	g.expect(g.entities[e].born <= l.began, "visited %v, which was created in the loop", e)
	g.expect(p == registry.Get[plain](g.w, e) && b == registry.Get[boxed](g.w, e), "the pointers for %v are not those of Get", e)
	l.visited[e], l.current = true, e
	g.trace = append(g.trace, e)
	delete(l.owed, e)
	if p != nil {
		n := g.value(plainKind)
		*p, g.entities[e].values[plainKind] = toPlain(n), n
		if len(l.held) < 8 {
			l.held[e] = heldPointer{p, g.entities[e].born}
		}
	}
}

// body is what a loop does after a visit. It reports whether to go on.
func (g *game) body(l *openLoop, busy int) bool {
	if g.calm > 0 && g.choose(g.calm) != 0 {
		return true
	}
	for g.fuel > 0 && g.choose(10) < busy {
		g.step()
	}
	for e, h := range l.held {
		g.expect(h.p == registry.Get[plain](g.w, e), "the component of %v moved inside a loop", e)
	}
	return g.choose(60) != 0
}

func (g *game) loop() {
	l := &openLoop{
		selection: g.randomSelection(), began: g.clock,
		owed: map[registry.Entity]int{}, visited: map[registry.Entity]bool{}, held: map[registry.Entity]heldPointer{},
	}
	for e, m := range g.entities {
		if l.matches(g, e) {
			l.owed[e] = m.born
		}
	}
	v := l.view(g)
	g.expect(v.Count() == len(l.owed), "Count is %d, want %d", v.Count(), len(l.owed))
	_, _, _, err := v.Single()
	g.expect(errors.Is(err, []error{view.ErrNone, nil, view.ErrMany}[min(len(l.owed), 2)]), "Single among %d: %v", len(l.owed), err)
	other := g.pick()
	_, _, ok := v.Get(other)
	g.expect(ok == l.matches(g, other), "View.Get(%v) is %v", other, ok)
	_, ok = view.Of[plain](g.w).Get(other)
	g.expect(ok == (g.has(other, plainKind) && !g.entities[other].disabled), "View.Get(%v) with no filter is %v", other, ok)

	g.loops = append(g.loops, l)
	g.depth++
	finished := g.run(l, v, g.choose(7))
	g.depth--
	g.loops = g.loops[:len(g.loops)-1]
	g.expect(!finished || l.voided || len(l.owed) == 0, "a loop missed %v", l.owed)
}

// run plays a loop by rows or by chunks, and reports whether it reached its end.
func (g *game) run(l *openLoop, v view.View2[plain, boxed], busy int) bool {
	if g.choose(3) > 0 || g.rowsOnly {
		for e, row := range g.anyOrder(l, v) {
			p, b := row.Get()
			if g.visit(l, e, p, b); !g.body(l, busy) {
				return false
			}
		}
		return true
	}
	for c := range v.Chunks() {
		ps, bs := c.Get()
		var ids []registry.Entity
		for i := range c.Len() {
			ids = append(ids, c.Entity(i))
			g.visit(l, ids[i], element(ps, i), element(bs, i))
		}
		goOn := g.body(l, busy)
		for i := 0; i < len(ids) && !l.voided; i++ {
			g.expect(c.Entity(i) == ids[i], "a chunk's entity changed")
		}
		if !goOn {
			return false
		}
	}
	return true
}

func element[T any](s []T, i int) *T {
	if s == nil {
		return nil
	}
	return &s[i]
}

// drawGame returns a game whose choices all follow from one drawn seed. Drawing
// each choice would shrink better, but makes a game twenty times slower.
func drawGame(t *rapid.T) *game {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	g := newGame(t, r.IntN)
	g.fuel = rapid.IntRange(1, 40).Draw(t, "calls/25") * 25
	return g
}

func (g *game) play() {
	for g.fuel > 0 {
		g.step()
	}
	g.checkAll()
}

func TestRandomCallsMatchTheModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { drawGame(t).play() })
}

// A World that has rolled back plays on exactly as one that never did, though
// it has other tables and capacities.
func TestReplayAfterRestore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawGame(t)
		fuel, seed := g.fuel/3, rapid.Uint64().Draw(t, "inputs")
		g.fuel = fuel
		g.play()
		for _, ops := range g.ops {
			ops.id()
		}
		registry.RelationOf[likes](g.w)
		start, model, ids, sparse := g.w.Snapshot(nil), g.clone(), slices.Clone(g.ids), g.sparse
		var runs [3][]registry.Entity
		for i, inputs := range []uint64{seed, seed + 1, seed} {
			g.choose, g.fuel = rand.New(rand.NewPCG(inputs, 0)).IntN, fuel
			g.model, g.ids, g.trace, g.snapshot = model.clone(), slices.Clone(ids), nil, nil
			g.rowsOnly = true
			if g.play(); g.sparse != sparse {
				return // registrations do not rewind
			}
			runs[i] = slices.Concat(g.trace, g.ids)
			if err := g.w.Restore(start); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(runs[0], runs[2]) {
			t.Fatal("the replay visited or made other entities, or in another order")
		}
	})
}
