package view_test

import (
	"bytes"
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// treeOf returns e and its descendants, level by level.
func (m *model) treeOf(e registry.Entity) (tree []registry.Entity) {
	if m.entities[e] != nil {
		tree = append(tree, e)
	}
	for i := 0; i < len(tree); i++ {
		tree = append(tree, m.entities[tree[i]].children...)
	}
	return tree
}

// treeStep disables, enables or clones an entity or its tree.
func (g *game) treeStep(e registry.Entity) {
	tree, alive := g.treeOf(e), g.changeable(e)
	way := g.choose(7)
	switch way {
	case 0, 1:
		g.expect(g.w.DisableDeep(e) == alive, "DisableDeep did not return %v", alive)
	case 2:
		g.expect(g.w.EnableDeep(e) == alive, "EnableDeep did not return %v", alive)
	case 3, 4:
		registry.Set(g.w, e, registry.Disabled{})
		tree = tree[:min(len(tree), 1)]
	case 5:
		registry.Discard[registry.Disabled](g.w, e)
		tree = tree[:min(len(tree), 1)]
	default:
		g.cloneTree(e, tree)
		return
	}
	for _, member := range tree {
		g.entities[member].disabled = way != 2 && way != 5
		g.check(member)
	}
}

func (g *game) cloneTree(e registry.Entity, tree []registry.Entity) {
	root := g.w.CloneDeep(e)
	if g.expect(root.IsZero() == (tree == nil), "CloneDeep gave %v", root); tree == nil {
		return
	}
	twins, copies := []registry.Entity{root}, map[registry.Entity]registry.Entity{}
	for i := 0; i < len(twins); i++ {
		twins = slices.AppendSeq(twins, g.w.Children(twins[i]))
	}
	g.expect(len(twins) == len(tree), "CloneDeep made %d entities of %d", len(twins), len(tree))
	for i, original := range tree {
		copies[original] = twins[i]
		g.born(twins[i], maps.Clone(g.entities[original].values))
		g.entities[twins[i]].disabled = g.entities[original].disabled
		g.setParent(twins[i], cmp.Or(copies[g.entities[original].parent], g.entities[original].parent))
	}
	for _, original := range tree {
		for r, targets := range g.entities[original].out {
			for _, target := range targets {
				g.link(modelLink{r, copies[original], cmp.Or(copies[target], target)}, g.links[modelLink{r, original, target}])
			}
		}
	}
	// At each target, the copied links keep the order of their originals.
	for _, original := range tree {
		for r, targets := range g.entities[original].out {
			for _, target := range targets {
				var want []registry.Entity
				for _, source := range g.entities[target].in[r] {
					if twin, ok := copies[source]; ok {
						want = append(want, twin)
					}
				}
				in := g.entities[cmp.Or(copies[target], target)].in[r]
				copy(in[len(in)-len(want):], want)
			}
		}
	}
	for _, twin := range twins {
		g.check(twin)
	}
}

// anyOrder returns the rows of v as they lie, sorted or shuffled.
func (g *game) anyOrder(l *openLoop, v view.View2[plain, boxed]) iter.Seq2[registry.Entity, view.Row2[plain, boxed]] {
	switch g.choose(5) {
	case 0:
		return v.Shuffled(uint64(g.choose(100)))
	case 1:
	default:
		return v.All()
	}
	keys := map[registry.Entity]int{}
	for e := range l.owed {
		keys[e] = g.entities[e].values[plainKind] % 7
	}
	key := func(row view.Row2[plain, boxed]) int {
		if p, _ := row.Get(); p != nil {
			return fromPlain(p) % 7
		}
		return 0
	}
	return func(yield func(registry.Entity, view.Row2[plain, boxed]) bool) {
		var last registry.Entity
		for e, row := range v.Sorted(func(a, b view.Row2[plain, boxed]) int { return key(a) - key(b) }) {
			x, y := last.UUID(), e.UUID()
			g.expect(cmp.Or(keys[last]-keys[e], bytes.Compare(x[:], y[:])) < 0, "Sorted put %v before %v", last, e)
			if last = e; !yield(e, row) {
				return
			}
		}
	}
}
