package view_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/muster/muster/registry"
)

// hookState is the model of the calls whose hooks are in progress.
type hookState struct {
	spawning map[int]int // the values of a spawn whose id is not yet known
	unseen   map[component]bool
	removing map[component]bool
	warned   map[component]int
	destroys []*destruction
}

type component struct {
	e    registry.Entity
	kind int
}

// A destruction is the stack of one Destroy, which follows the real one from
// dispose callback to dispose callback.
type destruction struct {
	stack    []registry.Entity
	deep     bool
	disposed bool // whether the top of the stack has had its callback
}

func TestHooksThatMakeRandomChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawGame(t)
		h := &hookState{unseen: map[component]bool{}, removing: map[component]bool{}, warned: map[component]int{}}
		g.hooks = h
		for kind, ops := range g.ops {
			ops.onAdd(func(e registry.Entity, n int) {
				g.arrive(e)
				delete(h.unseen, component{e, kind})
				g.inHook(e, kind, n)
			})
			ops.onRemove(func(e registry.Entity, n int) {
				c := component{e, kind}
				g.expect(h.removing[c] || g.entities[e].dying, "OnRemove ran for nothing")
				h.warned[c]++
				h.removing[c] = true
				g.inHook(e, kind, n)
			})
		}
		g.play()
		g.expect(len(h.unseen) == 0, "OnAdd never ran for %v", h.unseen)
	})
}

func (g *game) inHook(e registry.Entity, kind, n int) {
	g.expect(g.has(e, kind) && g.entities[e].values[kind] == n, "a hook was given %d for component %d of %v", n, kind, e)
	g.meddle(e)
}

// meddle makes random calls from a callback, often on its own entity.
func (g *game) meddle(e registry.Entity) {
	g.noteMatches()
	g.check(e)
	g.depth++
	g.loops = append(g.loops, &openLoop{current: e})
	for g.depth < 4 && g.fuel > 0 && g.choose(3) == 0 {
		g.step()
	}
	g.loops = g.loops[:len(g.loops)-1]
	g.depth--
}

// arrive adds a spawned entity to the model, at its first hook or afterwards.
func (g *game) arrive(e registry.Entity) {
	values := g.hooks.spawning
	if values == nil {
		return
	}
	g.hooks.spawning = nil
	g.born(e, values)
	for kind := range values {
		g.hooks.unseen[component{e, kind}] = true
	}
	g.w.OnDispose(e, func(e registry.Entity) {
		g.expect(g.nextToDie() == e, "%v was disposed of out of turn", e)
		g.meddle(e)
	})
}

// nextToDie advances the innermost destruction, and returns whose turn it is.
func (g *game) nextToDie() registry.Entity {
	d := g.hooks.destroys[len(g.hooks.destroys)-1]
	if top := len(d.stack) - 1; d.disposed {
		for kind := range g.entities[d.stack[top]].values {
			g.removed(component{d.stack[top], kind})
		}
		g.erase(d.stack[top])
		d.stack = d.stack[:top]
	}
	for d.disposed = true; len(d.stack) > 0; {
		top := g.entities[d.stack[len(d.stack)-1]]
		top.dying = true
		dependents := top.in[1]
		if d.deep {
			dependents = slices.Concat(top.children, dependents)
		}
		i := slices.IndexFunc(dependents, g.changeable)
		if i < 0 {
			return d.stack[len(d.stack)-1]
		}
		d.stack = append(d.stack, dependents[i])
	}
	return registry.Entity{}
}

func (g *game) removed(c component) {
	h := g.hooks
	g.expect(h.warned[c] == 1, "OnRemove ran %d times for one removal", h.warned[c])
	delete(h.warned, c)
	delete(h.removing, c)
	delete(h.unseen, c)
}

func (g *game) hookedStep(e registry.Entity, kind int) {
	h, c, n, alive := g.hooks, component{e, kind}, g.value(kind), g.changeable(e)
	switch g.choose(7) {
	case 0:
		h.spawning = map[int]int{}
		g.arrive(g.w.Create())
	case 1:
		h.spawning = map[int]int{plainKind: n, narrowKind: n, tagKind: 0}
		g.arrive(registry.NewBundle[trio](g.w).Spawn(trio{N: toNarrow(n), P: toPlain(n)}))
	case 2, 3:
		if alive {
			if !g.has(e, kind) {
				h.unseen[c] = true
			}
			g.entities[e].values[kind] = n
		}
		g.expect(g.ops[kind].set(e, n) == alive, "Set did not return %v", alive)
	case 4, 5:
		begins := alive && g.has(e, kind) && !h.removing[c]
		if begins {
			h.removing[c] = true
		}
		g.expect(g.ops[kind].discard(e) == begins, "Discard did not return %v", begins)
		if begins && g.entities[e] != nil {
			g.removed(c)
			delete(g.entities[e].values, kind)
		}
	default:
		d := &destruction{stack: []registry.Entity{e}, deep: g.choose(2) == 0}
		h.destroys = append(h.destroys, d)
		destroy := g.w.Destroy
		if d.deep {
			destroy = g.w.DestroyDeep
		}
		g.expect(destroy(e) == alive, "the result of destroying %v", e)
		g.expect(!alive || g.nextToDie().IsZero(), "a destroy stopped short")
		h.destroys = h.destroys[:len(h.destroys)-1]
	}
}
