package calls

import (
	"github.com/muster/muster/bench/internal/must"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// entityCalls ask about whole entities, and create and destroy them.
var entityCalls = []call{
	{"Alive", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.w.Alive(e) {
				n++
			}
		}
		return n
	}},
	{"Alive, dead", replaceAll, func(c *crowd) (n int) {
		for _, e := range c.list {
			if !c.w.Alive(e) {
				n++
			}
		}
		return n
	}},
	{"Name", giveNames, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.w.Name(e) != "" {
				n++
			}
		}
		return n
	}},
	{"Name, missing", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.w.Name(e) == "" {
				n++
			}
		}
		return n
	}},
	{"TypesOf", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if len(c.w.TypesOf(e)) == 2 {
				n++
			}
		}
		return n
	}},
	{"Create", clearOthers, func(c *crowd) (n int) {
		for i := range c.others {
			c.others[i] = c.w.Create()
		}
		return c.w.Len() - len(c.list)
	}},
	{"CreateNamed", clearOthers, func(c *crowd) (n int) {
		for i := range c.others {
			c.others[i] = c.w.CreateNamed("Goblin")
		}
		return c.w.Len() - len(c.list)
	}},
	{"CreateWithID", clearForeignOthers, func(c *crowd) (n int) {
		for _, e := range c.others {
			if c.w.CreateWithID(e) == nil {
				n++
			}
		}
		return n
	}},
	{"Bundle.Spawn", clearOthers, func(c *crowd) (n int) {
		for i := range c.others {
			c.others[i] = c.movers.Spawn(newMover)
		}
		return c.w.Len() - len(c.list)
	}},
	{"Clone", clearOthers, func(c *crowd) (n int) {
		for i, e := range c.list {
			c.others[i] = c.w.Clone(e)
		}
		return c.w.Len() - len(c.list)
	}},
	{"Destroy", respawn, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.w.Destroy(e) {
				n++
			}
		}
		return n
	}},
	{"DestroyDeep", respawn, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.w.DestroyDeep(e) {
				n++
			}
		}
		return n
	}},
	{"Destroy, dead", replaceAll, func(c *crowd) (n int) {
		for _, e := range c.list {
			if !c.w.Destroy(e) {
				n++
			}
		}
		return n
	}},
	{"OnDispose and Destroy", respawn, func(c *crowd) (n int) {
		count := func(registry.Entity) { n++ }
		for _, e := range c.list {
			c.w.OnDispose(e, count)
			c.w.Destroy(e)
		}
		return n
	}},
	{"DeferSet and Apply", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			registry.DeferSet(&c.commands, e, Position{X: 1})
		}
		return apply(c)
	}},
	{"DeferSpawn and Apply", clearSpawns, func(c *crowd) (n int) {
		for range c.list {
			c.extras.DeferSpawn(&c.commands, extras{})
		}
		return apply(c)
	}},
	{"Commands.Destroy and Apply", respawn, func(c *crowd) (n int) {
		for _, e := range c.list {
			c.commands.Destroy(e)
		}
		return apply(c)
	}},
}

func apply(c *crowd) int {
	n := c.commands.Len()
	must.Do(c.commands.Apply(c.w))
	return n
}

func giveNames(c *crowd) {
	for _, e := range c.spawned {
		registry.Add(c.w, e, registry.Name("Goblin"))
	}
}

// clearOthers destroys, before each run, the entities that the last one left in others.
func clearOthers(c *crowd) {
	c.others = make([]registry.Entity, len(c.list))
	c.before = func() {
		for _, e := range c.others {
			c.w.Destroy(e)
		}
	}
}

func clearForeignOthers(c *crowd) {
	clearOthers(c)
	elsewhere := registry.NewWorld()
	for i := range c.others {
		c.others[i] = elsewhere.Create()
	}
}

func clearSpawns(c *crowd) {
	c.before = func() { view.DestroyAll(view.Of[Bonus](c.w).Query()) }
}

// respawn fills the list with living entities before each run.
func respawn(c *crowd) {
	c.before = func() {
		view.DestroyAll(view.Excluding(c.w))
		c.spawn()
	}
}
