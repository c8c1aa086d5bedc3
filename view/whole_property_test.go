package view_test

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// A wholeGame adds systems, saves, untyped access and hooks on links to a game.
type wholeGame struct {
	*game
	scheduler *system.Scheduler
	compared  [kinds]bool
	turn      *turn // It is nil between systems.
	failed    bool

	file  []byte
	filed model

	// Only hooks keep these. They are nil in a game that has no such hooks.
	linked  map[modelLink]bool
	parents map[registry.Entity]registry.Entity
}

var errPlanned = errors.New("a planned failure")

func (g *game) must(err error) {
	g.t.Helper()
	g.expect(err == nil, "%v", err)
}

// namedGame returns a game whose types all have names. Its own sparse types
// come after the given number of others.
func namedGame(t *rapid.T, choose func(int) int, others int) *game {
	w := registry.NewWorld(registry.WithSeed(1))
	for i := range others {
		if _, err := w.RegisterRaw("other"+strconv.Itoa(i), 1, registry.Sparse()); err != nil {
			t.Fatal(err)
		}
	}
	g := newGameIn(w, t, choose)
	for _, ops := range g.ops {
		g.must(ops.register())
	}
	_, err := registry.RegisterRelation[likes](w, "likes")
	g.must(err)
	return g
}

func drawWholeGame(t *rapid.T) *wholeGame {
	choose := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)).IntN
	g := &wholeGame{game: namedGame(t, choose, []int{0, 26, 90}[choose(3)])}
	g.whole, g.scheduler = g, system.NewScheduler(g.w)
	for kind, ops := range g.ops {
		g.must(ops.register(registry.Tracked()))
		if g.compared[kind] = choose(3) > 0; g.compared[kind] {
			g.must(ops.register(registry.Compared()))
		}
	}
	if choose(2) == 0 {
		g.mirror()
	}
	// Every system asks for removals in the first frame, which fixes where they begin.
	first := true
	for reader := range readers {
		g.must(g.scheduler.Add(system.Spec{Name: strconv.Itoa(reader), Run: func(f *system.Frame) error {
			if !first {
				return g.runSystem(f, reader)
			}
			for _, of := range changeLists {
				g.expect(len(slices.Collect(of[removedList](f))) == 0, "a new World has removals")
			}
			return nil
		}}))
	}
	g.must(g.scheduler.Update(0))
	first = false
	if choose(6) == 0 {
		g.calm = 50
		g.crowd()
	}
	g.fuel = rapid.IntRange(1, 20).Draw(t, "calls/25") * 25
	return g
}

// crowd makes enough entities to fill several blocks, pages and stretches.
func (g *wholeGame) crowd() {
	for range 300 + g.choose(700) {
		e := g.w.Create()
		g.born(e, map[int]int{})
		for kind := range kinds {
			if g.choose(8) > kind {
				g.put(e, kind)
			}
		}
	}
}

func (g *wholeGame) step(e registry.Entity, kind int) {
	switch n := g.choose(100); {
	case n < 45 && g.turn != nil:
		if g.depth < 3 {
			g.ask(kind, g.choose(lists))
		}
	case n < 45 && g.depth == 0:
		g.update()
	case n < 55:
		g.expect(g.ops[kind].mark(e) == g.has(e, kind), "the result of marking %v", e)
		if g.has(e, kind) {
			g.write(e, kind, g.entities[e].values[kind])
		}
	case n < 82:
		g.untyped(e, kind)
	case n < 90:
		if g.entities[e] != nil {
			g.destroy(e, false)
			g.spawn()
			g.must(g.w.CreateWithID(e))
			g.born(e, map[int]int{})
			g.put(e, kind)
		}
	case n < 92:
		g.file, g.filed = g.saveBytes(), g.clone()
		g.loaded(g.file)
	case n < 94:
		g.load()
	case n < 97 && g.depth == 0:
		g.saveInLoop()
	default:
		g.checkWhole()
	}
}

func (g *wholeGame) update() {
	for reader := range readers {
		g.must(g.scheduler.SetEnabled(strconv.Itoa(reader), g.choose(1+reader*reader) == 0))
	}
	g.failed = false
	err := g.scheduler.Update(0)
	g.expect(g.failed && errors.Is(err, errPlanned) || !g.failed && err == nil, "Update: %v", err)
	g.checkWhole()
}

func (g *wholeGame) runSystem(f *system.Frame, reader int) error {
	g.turn = &turn{frame: f, reader: reader}
	defer func() { g.turn = nil }()
	for range g.choose(8) {
		if g.choose(3) == 0 {
			g.game.step()
		} else {
			g.ask(g.choose(kinds), g.choose(lists))
		}
	}
	way := g.choose(15)
	switch g.failed = way < 3; way {
	case 0:
		return errPlanned
	case 1:
		panic(errPlanned)
	case 2:
		f.Commands.Do(func(*registry.World) error { return errPlanned })
	default:
		for key, a := range g.turn.asked {
			g.places[reader][key[0]][key[1]] = a.next
		}
	}
	return nil
}

func encoded(kind, n int) any { return [kinds]any{toPlain(n), toBoxed(n), tag{}, toNarrow(n)}[kind] }

// untyped reads a value by its TypeID, and then sets it or writes through the pointer.
func (g *wholeGame) untyped(e registry.Entity, kind int) {
	id, n := g.ops[kind].id(), g.value(kind)%3
	p := g.w.Value(e, id)
	g.expect((p != nil) == g.has(e, kind), "Value is %v", p)
	g.expect(p == nil || reflect.DeepEqual(reflect.ValueOf(p).Elem().Interface(), encoded(kind, g.entities[e].values[kind])), "Value is %v", p)
	g.expect(g.w.SetValue(e, id, "another type") != nil, "SetValue took a value of another type")
	if p == nil || g.choose(3) == 0 {
		err := g.w.SetValue(e, id, encoded(kind, n))
		if g.expect((err == nil) == g.changeable(e), "SetValue: %v", err); err == nil {
			g.write(e, kind, n)
		}
		return
	}
	if b, ok := p.(*boxed); ok {
		b.Words[0] = strconv.Itoa(n)
	} else {
		reflect.ValueOf(p).Elem().Set(reflect.ValueOf(encoded(kind, n)))
	}
	g.entities[e].values[kind] = n
}

func (g *game) saveBytes() []byte {
	var file bytes.Buffer
	g.must(save.Write(&file, g.w))
	return file.Bytes()
}

// loaded returns a new World with the contents of a file, which must be the model's.
func (g *game) loaded(file []byte) *game {
	twin := namedGame(g.t, func(int) int { return 1 }, 0)
	for kind, sparse := range g.sparse {
		if sparse {
			twin.makeSparse(kind)
		}
	}
	if g.sparseDisabled {
		g.must(registry.Define[registry.Disabled](twin.w, "Disabled", registry.Sparse()))
	}
	g.must(save.Read(bytes.NewReader(file), twin.w))
	twin.model = g.model
	for e := range g.entities {
		twin.check(e)
	}
	return twin
}

func (g *game) orders() []registry.Entity {
	order := slices.Collect(view.Everything(g.w).IncludeDisabled().Entities())
	for _, ops := range g.ops {
		order = slices.AppendSeq(order, view.All(g.w, ops.id()).Entities())
	}
	return order
}

// saveInLoop checks that a save with work pending is that of the settled World.
func (g *wholeGame) saveInLoop() {
	for range view.Everything(g.w).IncludeDisabled().Entities() {
		g.depth++
		for range g.choose(12) {
			g.game.step()
		}
		if g.depth--; g.choose(2) == 0 {
			g.w.Shrink()
		}
		g.file, g.filed = g.saveBytes(), g.clone()
		defer func() {
			g.expect(slices.Equal(g.loaded(g.file).orders(), g.orders()), "the loaded World has another order")
			g.expect(bytes.Equal(g.file, g.saveBytes()), "the settled World gives other bytes")
		}()
		break
	}
}

func (g *wholeGame) load() {
	if g.file == nil {
		return
	}
	g.must(save.ReadWith(bytes.NewReader(g.file), g.w, save.Replace()))
	g.eraseAll()
	filed := g.filed.clone()
	g.entities, g.links = filed.entities, filed.links
	g.clock++
	g.atOnce(func() {
		for _, x := range g.entities {
			x.born = g.clock
			for kind := range x.values {
				x.writes[kind] = []int{g.now}
			}
		}
	})
	for _, l := range g.loops {
		l.voided = true
	}
	g.checkAll()
	g.checkWhole()
}

func mirrorLinks[T any](g *wholeGame, relation int) {
	r := registry.RelationOf[T](g.w)
	r.OnLink(func(source, target registry.Entity, v *T) {
		l := modelLink{relation, source, target}
		g.expect(!g.linked[l] && v == r.Get(source, target), "OnLink ran wrongly for %v", l)
		g.linked[l] = true
	})
	r.OnUnlink(func(source, target registry.Entity, v *T) {
		l := modelLink{relation, source, target}
		g.expect(g.linked[l] && v == r.Get(source, target), "OnUnlink ran wrongly for %v", l)
		delete(g.linked, l)
	})
}

func (g *wholeGame) mirror() {
	g.linked, g.parents = g.ties()
	mirrorLinks[likes](g, 0)
	mirrorLinks[owns](g, 1)
	g.w.OnParent(func(child, from, to registry.Entity) {
		g.expect(g.parents[child] == from && from != to, "OnParent ran wrongly for %v", child)
		if g.parents[child] = to; to.IsZero() {
			delete(g.parents, child)
		}
		g.w.OnDispose(child, func(e registry.Entity) { delete(g.parents, e) })
	})
}

func (m *model) ties() (map[modelLink]bool, map[registry.Entity]registry.Entity) {
	linked, parents := map[modelLink]bool{}, map[registry.Entity]registry.Entity{}
	for l := range m.links {
		linked[l] = true
	}
	for e, x := range m.entities {
		if !x.parent.IsZero() {
			parents[e] = x.parent
		}
	}
	return linked, parents
}

// restored follows a Restore, which runs no hook and abandons what a turn has asked.
func (g *wholeGame) restored() {
	if g != nil && g.linked != nil {
		g.linked, g.parents = g.ties()
	}
	if g != nil && g.turn != nil {
		g.turn.asked = nil
	}
}

func (g *wholeGame) checkWhole() {
	linked, parents := g.ties()
	g.expect(g.linked == nil || maps.Equal(g.linked, linked), "hooks have left the links %v, want %v", g.linked, linked)
	g.expect(g.linked == nil || maps.Equal(g.parents, parents), "hooks have left the parents %v, want %v", g.parents, parents)
	seen := map[registry.Entity]bool{}
	for e := range view.Everything(g.w).IncludeDisabled().Entities() {
		g.expect(g.entities[e] != nil && !seen[e], "Everything has %v, wrongly or again", e)
		seen[e] = true
	}
	g.expect(len(seen) == len(g.entities), "Everything has %d entities, want %d", len(seen), len(g.entities))
	types := g.w.Types()
	for kind, ops := range g.ops {
		g.expect(slices.Contains(types, ops.id()), "Types lacks component %d", kind)
	}
	g.expect(!slices.Contains(types, registry.RelationOf[owns](g.w).ID()), "Types has a relation")
}

// Change lists, ids that return, saves, loads, Shrink and hooks all match the
// model in one game. After a rollback, the game then repeats itself exactly.
func TestAWholeGameMatchesTheModelAndReplays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawWholeGame(t)
		fuel, seed := g.fuel/2, rapid.Uint64().Draw(t, "inputs")
		g.play()
		g.update()
		start, model, ids, sparse := g.w.Snapshot(nil), g.clone(), slices.Clone(g.ids), g.sparse
		var runs [3][]registry.Entity
		for i, inputs := range []uint64{seed, seed + 1, seed} {
			g.choose, g.fuel = rand.New(rand.NewPCG(inputs, 0)).IntN, fuel
			g.model, g.ids, g.trace, g.snapshot, g.file = model.clone(), slices.Clone(ids), nil, nil, nil
			g.rowsOnly = true
			g.restored()
			g.play()
			if g.update(); g.sparse != sparse {
				return // Registrations do not rewind.
			}
			runs[i] = slices.Concat(g.trace, g.ids, g.orders())
			g.must(g.w.Restore(start))
		}
		g.expect(slices.Equal(runs[0], runs[2]), "the replay visited, listed or made other entities, or in another order")
	})
}
