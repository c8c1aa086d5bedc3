package calls

import (
	"github.com/muster/muster/bench/internal/must"
	"github.com/muster/muster/registry"
)

// componentCalls read and write the components and resources of a World.
var componentCalls = []call{
	{"Get by handle", nil, getByHandle},
	{"Get", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			n += registry.Get[Position](c.w, e).X
		}
		return n
	}},
	{"Get, missing", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if registry.Get[Bonus](c.w, e) == nil {
				n++
			}
		}
		return n
	}},
	{"Get by handle, missing", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.bonuses.Get(e) == nil {
				n++
			}
		}
		return n
	}},
	{"Get, dead", replaceAll, func(c *crowd) (n int) {
		for _, e := range c.list {
			if registry.Get[Position](c.w, e) == nil {
				n++
			}
		}
		return n
	}},
	{"Get by handle, dead", replaceAll, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.positions.Get(e) == nil {
				n++
			}
		}
		return n
	}},
	{"Get, sparse", giveStatus, func(c *crowd) (n int) {
		for _, e := range c.list {
			n += registry.Get[Status](c.w, e).X
		}
		return n
	}},
	{"Get by handle, sparse", giveStatus, func(c *crowd) (n int) {
		for _, e := range c.list {
			n += c.statuses.Get(e).X
		}
		return n
	}},
	{"Get, sparse and missing", giveStatusToOthers, func(c *crowd) (n int) {
		for _, e := range c.list {
			if registry.Get[Status](c.w, e) == nil {
				n++
			}
		}
		return n
	}},
	{"Has", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if registry.Has[Position](c.w, e) {
				n++
			}
		}
		return n
	}},
	{"Has by handle", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.positions.Has(e) {
				n++
			}
		}
		return n
	}},
	{"Has, missing", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if !registry.Has[Bonus](c.w, e) {
				n++
			}
		}
		return n
	}},
	{"Has, dead", replaceAll, func(c *crowd) (n int) {
		for _, e := range c.list {
			if !registry.Has[Position](c.w, e) {
				n++
			}
		}
		return n
	}},
	{"Has, sparse", giveStatus, func(c *crowd) (n int) {
		for _, e := range c.list {
			if registry.Has[Status](c.w, e) {
				n++
			}
		}
		return n
	}},
	{"Has, sparse and missing", giveStatusToOthers, func(c *crowd) (n int) {
		for _, e := range c.list {
			if !registry.Has[Status](c.w, e) {
				n++
			}
		}
		return n
	}},
	{"Set, overwriting", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if registry.Set(c.w, e, Position{X: 1}) {
				n++
			}
		}
		return n
	}},
	{"Set by handle, overwriting", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.positions.Set(e, Position{X: 1}) {
				n++
			}
		}
		return n
	}},
	{"Set, overwriting sparse", giveStatus, func(c *crowd) (n int) {
		for _, e := range c.list {
			if registry.Set(c.w, e, Status{X: 1}) {
				n++
			}
		}
		return n
	}},
	{"Set, overwriting tracked", track, func(c *crowd) (n int) {
		for _, e := range c.list {
			if registry.Set(c.w, e, Position{X: 1}) {
				n++
			}
		}
		return n
	}},
	{"Set, overwriting with a hook", hookSet, func(c *crowd) (n int) {
		for _, e := range c.list {
			if registry.Set(c.w, e, Position{X: 1}) {
				n++
			}
		}
		return n
	}},
	{"Set, dead", replaceAll, func(c *crowd) (n int) {
		for _, e := range c.list {
			if !registry.Set(c.w, e, Position{X: 1}) {
				n++
			}
		}
		return n
	}},
	{"Bundle.Set, overwriting", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.movers.Set(e, mover{}) {
				n++
			}
		}
		return n
	}},
	{"MarkChanged", track, func(c *crowd) (n int) {
		for _, e := range c.list {
			if registry.MarkChanged[Position](c.w, e) {
				n++
			}
		}
		return n
	}},
	{"MarkChanged by handle", track, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.positions.MarkChanged(e) {
				n++
			}
		}
		return n
	}},
	{"Discard, missing", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if !registry.Discard[Bonus](c.w, e) {
				n++
			}
		}
		return n
	}},
	{"Discard by handle, missing", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if !c.bonuses.Discard(e) {
				n++
			}
		}
		return n
	}},
	{"Discard, sparse and missing", giveStatusToOthers, func(c *crowd) (n int) {
		for _, e := range c.list {
			if !registry.Discard[Status](c.w, e) {
				n++
			}
		}
		return n
	}},
	{"Bundle.Discard, missing", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if !c.extras.Discard(e) {
				n++
			}
		}
		return n
	}},
	{"Set and Discard", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if registry.Set(c.w, e, Bonus{}) && registry.Discard[Bonus](c.w, e) {
				n++
			}
		}
		return n
	}},
	{"Add and Remove", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			registry.Add(c.w, e, Bonus{})
			registry.Remove[Bonus](c.w, e)
			n++
		}
		return n
	}},
	{"Add and Remove by handle", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			c.bonuses.Add(e, Bonus{})
			c.bonuses.Remove(e)
			n++
		}
		return n
	}},
	{"Add and Remove, sparse", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			registry.Add(c.w, e, Status{})
			registry.Remove[Status](c.w, e)
			n++
		}
		return n
	}},
	{"Bundle.Add and Remove", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			c.extras.Add(e, extras{})
			c.extras.Remove(e)
			n++
		}
		return n
	}},
	{"GetRaw", giveRaw, func(c *crowd) (n int) {
		for _, e := range c.list {
			n += int(c.w.GetRaw(e, c.raw)[0])
		}
		return n
	}},
	{"SetRaw, overwriting", giveRaw, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.w.SetRaw(e, c.raw, rawValue[:]) == nil {
				n++
			}
		}
		return n
	}},
	{"MarkChangedRaw", giveTrackedRaw, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.w.MarkChangedRaw(e, c.raw) {
				n++
			}
		}
		return n
	}},
	{"DiscardRaw and SetRaw", giveRaw, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.w.DiscardRaw(e, c.raw) && c.w.SetRaw(e, c.raw, rawValue[:]) == nil {
				n++
			}
		}
		return n
	}},
	{"Type", nil, func(c *crowd) (n int) {
		for range c.list {
			if registry.Type[Position](c.w) == c.positions {
				n++
			}
		}
		return n
	}},
	{"Resource", nil, func(c *crowd) (n int) {
		for range c.list {
			n += registry.Resource[Settings](c.w).Step
		}
		return n
	}},
	{"SetResource", nil, func(c *crowd) (n int) {
		for range c.list {
			n += registry.SetResource(c.w, Settings{Step: 1}).Step
		}
		return n
	}},
}

// getByHandle is the yardstick of every call.
func getByHandle(c *crowd) (n int) {
	for _, e := range c.list {
		n += c.positions.Get(e).X
	}
	return n
}

var rawValue = [16]byte{1}

func giveRaw(c *crowd) { giveRawWith(c) }

func giveTrackedRaw(c *crowd) { giveRawWith(c, registry.Tracked()) }

func giveRawWith(c *crowd, opts ...registry.TypeOption) {
	c.raw = must.Get(c.w.RegisterRaw("Raw", len(rawValue), opts...))
	for _, e := range c.spawned {
		must.Do(c.w.SetRaw(e, c.raw, rawValue[:]))
	}
}

func hookSet(c *crowd) { c.positions.OnSet(func(_ registry.Entity, p *Position) { p.Y++ }) }

// giveStatusToOthers fills the sparse set with entities that are not in the list.
func giveStatusToOthers(c *crowd) {
	for i := 0; i < len(c.list); i += 10 {
		c.w.Destroy(c.list[i])
		c.statuses.Add(c.movers.Spawn(newMover), Status{X: 1})
		c.list[i] = c.movers.Spawn(newMover)
	}
}
