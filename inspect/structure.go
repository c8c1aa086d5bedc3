package inspect

import (
	"errors"
	"fmt"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// This file has the edits that make, end, move and switch whole entities.

// made records the edit that made e. Undoing that spares the children that come later.
func (g *game) made(verb string, e registry.Entity) ref {
	tree := g.tree(e, true)
	g.edited(verb+" "+g.title(e), func() error {
		for _, one := range slices.Backward(tree) {
			g.world.Destroy(one)
		}
		return nil
	})
	return g.ref(e)
}

// parentIn returns the live parent that a change names, or zero.
func (g *game) parentIn(c change) (registry.Entity, error) {
	if c.Parent == nil || c.Parent.IsZero() {
		return registry.Entity{}, nil
	}
	return c.Parent.Entity, g.mustBeAlive(c.Parent.Entity)
}

func (g *game) spawn(c change) (any, error) {
	if g.prefabs == nil {
		return nil, errors.New("the game gave the inspector no prefabs; see inspect.WithPrefabs")
	}
	parent, err := g.parentIn(c)
	if err != nil {
		return nil, err
	}
	e, err := g.prefabs.SpawnWith(g.world, c.Name, parent)
	if err != nil {
		return nil, err
	}
	return g.made("spawn", e), nil
}

func (g *game) create(c change) (any, error) {
	parent, err := g.parentIn(c)
	if err != nil {
		return nil, err
	}
	e := g.world.CreateNamed(c.Name)
	return g.made("create", e), g.world.SetParent(e, parent)
}

// tree returns e and, if deep, its descendants.
func (g *game) tree(e registry.Entity, deep bool) []registry.Entity {
	if !deep {
		return []registry.Entity{e}
	}
	return slices.Collect(save.Subtree(g.world, e))
}

func (g *game) clone(c change) (any, error) {
	if err := g.mustBeAlive(c.Entity.Entity); err != nil {
		return nil, err
	}
	for _, e := range g.tree(c.Entity.Entity, c.Deep) {
		if t := g.lockedTypeOf(e); t != nil {
			return nil, errLocked(t)
		}
	}
	if c.Deep {
		return g.made("clone", g.world.CloneDeep(c.Entity.Entity)), nil
	}
	return g.made("clone", g.world.Clone(c.Entity.Entity)), nil
}

func (g *game) destroy(c change) (any, error) {
	e := c.Entity.Entity
	if err := g.mustBeAlive(e); err != nil {
		return nil, err
	}
	r, lost := g.remainsOf(e, c.Deep)
	g.edited("destroy "+g.title(e), func() error {
		if lost != nil {
			return lost
		}
		return g.revive(r)
	})
	g.core.Destroy(core.ID(e), c.Deep)
	return nil, nil
}

func (g *game) reparent(c change) (any, error) {
	e := c.Entity.Entity
	if c.Parent == nil {
		return nil, errors.New(`the request needs a "parent", which is "none" for a root`)
	}
	if err := g.mustBeAlive(e); err != nil {
		return nil, err
	}
	parent, err := g.parentIn(c)
	if err != nil || parent == g.world.Parent(e) {
		return nil, err
	}
	if err := g.checkParent(e, parent); err != nil {
		return nil, err
	}
	old := g.seatOf(e)
	g.edited("move "+g.title(e), func() error {
		err := g.checkParent(e, old.parent)
		if err == nil {
			g.reseat([]seat{old})
		}
		return err
	})
	return nil, g.world.SetParent(e, parent)
}

func (g *game) checkParent(child, parent registry.Entity) error {
	if !parent.IsZero() && !g.world.Alive(parent) {
		return g.mustBeAlive(parent)
	}
	for above := parent; !above.IsZero(); above = g.world.Parent(above) {
		if above == child {
			return fmt.Errorf("%s cannot go under itself or its own descendant", g.title(child))
		}
	}
	return g.mustBeAlive(child)
}

// enableEntity adds or removes [registry.Disabled]. Undoing that leaves alone the
// descendants that it did not change.
func (g *game) enableEntity(c change) error {
	root := c.Entity.Entity
	if c.On == nil {
		return errors.New(`the request needs "on"`)
	}
	if err := g.mustBeAlive(root); err != nil {
		return err
	}
	changed := slices.DeleteFunc(g.tree(root, c.Deep), func(e registry.Entity) bool { return g.disabled(e) != c.on() })
	turn := func(on bool) {
		for _, e := range changed {
			if on {
				registry.Discard[registry.Disabled](g.world, e)
			} else if !g.disabled(e) {
				registry.Set(g.world, e, registry.Disabled{})
			}
		}
	}
	verb := "disable "
	if c.on() {
		verb = "enable "
	}
	if len(changed) > 0 {
		g.edited(verb+g.title(root), func() error {
			turn(!c.on())
			return g.mustBeAlive(root)
		})
	}
	turn(c.on())
	return nil
}

func (g *game) disabled(e registry.Entity) bool { return registry.Has[registry.Disabled](g.world, e) }
