package calls

import (
	"github.com/muster/muster/bench/internal/must"
	"github.com/muster/muster/registry"
)

// linkCalls use the hierarchy and relations.
var linkCalls = []call{
	{"Parent", giveParents, func(c *crowd) (n int) {
		for i, e := range c.list {
			if c.w.Parent(e) == c.others[i] {
				n++
			}
		}
		return n
	}},
	{"Parent, of a root", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.w.Parent(e).IsZero() {
				n++
			}
		}
		return n
	}},
	{"Children, 1", giveChildren(1), func(c *crowd) (n int) {
		for _, e := range c.list {
			for range c.w.Children(e) {
				n++
			}
		}
		return n
	}},
	{"Children, 4", giveChildren(4), func(c *crowd) (n int) {
		for _, e := range c.list {
			for range c.w.Children(e) {
				n++
			}
		}
		return n / 4
	}},
	{"Children, none", giveParents, func(c *crowd) (n int) {
		for _, e := range c.list {
			n++
			for range c.w.Children(e) {
				n--
			}
		}
		return n
	}},
	{"SetParent, the same", giveParents, func(c *crowd) (n int) {
		for i, e := range c.list {
			if c.w.SetParent(e, c.others[i]) == nil {
				n++
			}
		}
		return n
	}},
	{"SetParent, another", func(c *crowd) { giveParents(c); c.before = c.rotateOthers }, func(c *crowd) (n int) {
		for i, e := range c.list {
			if c.w.SetParent(e, c.others[i]) == nil {
				n++
			}
		}
		return n
	}},
	{"RelationOf", nil, func(c *crowd) (n int) {
		for range c.list {
			if registry.RelationOf[Owned](c.w) == c.owned {
				n++
			}
		}
		return n
	}},
	{"Relation.Get", giveOwners, func(c *crowd) (n int) {
		for i, e := range c.list {
			n += c.owned.Get(e, c.others[i]).Count
		}
		return n
	}},
	{"Relation.Has", giveOwners, func(c *crowd) (n int) {
		for i, e := range c.list {
			if c.owned.Has(e, c.others[i]) {
				n++
			}
		}
		return n
	}},
	{"Relation.Has, missing", giveOwners, func(c *crowd) (n int) {
		for _, e := range c.list {
			if !c.owned.Has(e, e) {
				n++
			}
		}
		return n
	}},
	{"Relation.Link, overwriting", giveOwners, func(c *crowd) (n int) {
		for i, e := range c.list {
			if c.owned.Link(e, c.others[i], Owned{1}) == nil {
				n++
			}
		}
		return n
	}},
	{"Relation.Unlink and Link", giveOwners, func(c *crowd) (n int) {
		for i, e := range c.list {
			if c.owned.Unlink(e, c.others[i]) && c.owned.Link(e, c.others[i], Owned{1}) == nil {
				n++
			}
		}
		return n
	}},
	{"Relation.Unlink, missing", giveOwners, func(c *crowd) (n int) {
		for _, e := range c.list {
			if !c.owned.Unlink(e, e) {
				n++
			}
		}
		return n
	}},
	{"Relation.Targets, 1", giveOwners, func(c *crowd) (n int) {
		for _, e := range c.list {
			for _, link := range c.owned.Targets(e) {
				n += link.Count
			}
		}
		return n
	}},
	{"Relation.Sources, 4", giveBelongings, func(c *crowd) (n int) {
		for _, e := range c.list {
			for _, link := range c.owned.Sources(e) {
				n += link.Count
			}
		}
		return n / 4
	}},
	{"Relation.Sources, none", giveOwners, func(c *crowd) (n int) {
		for _, e := range c.list {
			n++
			for range c.owned.Sources(e) {
				n--
			}
		}
		return n
	}},
	{"Relation.TargetCount", giveOwners, func(c *crowd) (n int) {
		for _, e := range c.list {
			n += c.owned.TargetCount(e)
		}
		return n
	}},
	{"Relation.SourceCount", giveBelongings, func(c *crowd) (n int) {
		for _, e := range c.list {
			if c.owned.SourceCount(e) == 4 {
				n++
			}
		}
		return n
	}},
}

// makeGroups makes a head for every four entities, and puts each one's in others.
func (c *crowd) makeGroups() {
	c.others = make([]registry.Entity, len(c.list))
	var head registry.Entity
	for i := range c.others {
		if i%4 == 0 {
			head = c.w.Create()
		}
		c.others[i] = head
	}
}

// rotateOthers gives each entity the head of the next group.
func (c *crowd) rotateOthers() {
	first := c.others[0]
	for i := copy(c.others, c.others[min(4, len(c.others)):]); i < len(c.others); i++ {
		c.others[i] = first
	}
}

func giveParents(c *crowd) {
	c.makeGroups()
	for i, e := range c.list {
		must.Do(c.w.SetParent(e, c.others[i]))
	}
}

func giveChildren(count int) func(*crowd) {
	return func(c *crowd) {
		for _, e := range c.spawned {
			for range count {
				must.Do(c.w.SetParent(c.w.Create(), e))
			}
		}
	}
}

func giveOwners(c *crowd) {
	c.makeGroups()
	for i, e := range c.list {
		must.Do(c.owned.Link(e, c.others[i], Owned{1}))
	}
}

func giveBelongings(c *crowd) {
	for _, e := range c.spawned {
		for range 4 {
			must.Do(c.owned.Link(c.extras.Spawn(extras{}), e, Owned{1}))
		}
	}
}
