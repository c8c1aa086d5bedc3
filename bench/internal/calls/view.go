package calls

import (
	"github.com/muster/muster/registry"
	"github.com/muster/muster/view"
)

// viewCalls ask a view about one entity, start short loops, and do a row's work in long ones.
var viewCalls = []call{
	{"View.Get", nil, func(c *crowd) (n int) {
		v := view.Of[Position](c.w)
		for _, e := range c.list {
			if pos, ok := v.Get(e); ok {
				n += pos.X
			}
		}
		return n
	}},
	{"View2.Get", nil, func(c *crowd) (n int) {
		v := view.Of2[Position, Velocity](c.w)
		for _, e := range c.list {
			if pos, vel, ok := v.Get(e); ok {
				n += pos.X * vel.X
			}
		}
		return n
	}},
	{"View2.Get, missing", nil, func(c *crowd) (n int) {
		v := view.Of2[Position, Bonus](c.w)
		for _, e := range c.list {
			if _, _, ok := v.Get(e); !ok {
				n++
			}
		}
		return n
	}},
	{"View2.Get, sparse", giveStatus, func(c *crowd) (n int) {
		v := view.Of2[Position, Status](c.w)
		for _, e := range c.list {
			if pos, status, ok := v.Get(e); ok {
				n += pos.X * status.X
			}
		}
		return n
	}},
	{"View2.Get, built each time", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			if pos, vel, ok := view.Of2[Position, Velocity](c.w).Get(e); ok {
				n += pos.X * vel.X
			}
		}
		return n
	}},
	{"Query.Contains", nil, func(c *crowd) (n int) {
		v := view.Of2[Position, Velocity](c.w).Query()
		for _, e := range c.list {
			if v.Contains(e) {
				n++
			}
		}
		return n
	}},
	{"View.Single", beacons(1), func(c *crowd) (n int) {
		v := view.Of[Beacon](c.w)
		for range c.list {
			if _, b, err := v.Single(); err == nil {
				n += b.X
			}
		}
		return n
	}},
	{"View.Single, built each time", beacons(1), func(c *crowd) (n int) {
		for range c.list {
			if _, b, err := view.Of[Beacon](c.w).Single(); err == nil {
				n += b.X
			}
		}
		return n
	}},
	{"View.Count", beacons(1), func(c *crowd) (n int) {
		v := view.Of[Beacon](c.w)
		for range c.list {
			n += v.Count()
		}
		return n
	}},
	{"build a view", nil, func(c *crowd) (n int) {
		for range c.list {
			c.kept = view.Of2[Position, Velocity](c.w)
		}
		return c.kept.Count()
	}},
	{"build a view with a filter", nil, func(c *crowd) (n int) {
		for range c.list {
			c.kept = view.Of2[Position, Velocity](c.w, view.Without[Bonus]())
		}
		return c.kept.Count()
	}},
	{"build a query", nil, func(c *crowd) (n int) {
		var q view.Query
		for range c.list {
			q = view.All(c.w, c.positions.ID())
		}
		return q.Count()
	}},
	{"loop over none, kept", nil, func(c *crowd) (n int) {
		v := view.Of[Beacon](c.w)
		for range c.list {
			n++
			for range v.All() {
				n--
			}
		}
		return n
	}},
	{"loop over 1, kept", beacons(1), func(c *crowd) (n int) {
		v := view.Of[Beacon](c.w)
		for range c.list {
			for _, b := range v.All() {
				n += b.X
			}
		}
		return n
	}},
	{"loop over 1, built each time", beacons(1), func(c *crowd) (n int) {
		for range c.list {
			for _, b := range view.Of[Beacon](c.w).All() {
				n += b.X
			}
		}
		return n
	}},
	{"chunk loop over 1, kept", beacons(1), func(c *crowd) (n int) {
		v := view.Of[Beacon](c.w)
		for range c.list {
			for chunk := range v.Chunks() {
				n += chunk.Len()
			}
		}
		return n
	}},
	{"loop over 4 LinkedTo, built each time", giveBelongings, func(c *crowd) (n int) {
		for _, e := range c.list {
			for range view.Of[Bonus](c.w, view.LinkedTo[Owned](e)).All() {
				n++
			}
		}
		return n / 4
	}},
	{"inner loop over 4, kept", beacons(4), func(c *crowd) (n int) {
		v := view.Of[Beacon](c.w)
		for _, pos := range view.Of[Position](c.w).All() {
			for _, b := range v.All() {
				n += pos.X * b.X
			}
		}
		return n / 4
	}},
	{"inner loop over 4, built each time", beacons(4), func(c *crowd) (n int) {
		for _, pos := range view.Of[Position](c.w).All() {
			for _, b := range view.Of[Beacon](c.w).All() {
				n += pos.X * b.X
			}
		}
		return n / 4
	}},
	{"row that calls a function", nil, func(c *crowd) (n int) {
		for _, row := range view.Of2[Position, Velocity](c.w).All() {
			n += Advance(row.Get())
		}
		return n
	}},
	{"row that uses its id", nil, func(c *crowd) (n int) {
		for e := range view.Of[Position](c.w).Entities() {
			if !e.IsZero() {
				n++
			}
		}
		return n
	}},
	{"row by Each", nil, func(c *crowd) (n int) {
		view.Of2[Position, Velocity](c.w).Each(func(_ registry.Entity, pos *Position, vel *Velocity) { n += pos.X * vel.X })
		return n
	}},
	{"Chunk.Entity", nil, func(c *crowd) (n int) {
		for chunk := range view.Of[Position](c.w).Chunks() {
			for i := range chunk.Len() {
				if !chunk.Entity(i).IsZero() {
					n++
				}
			}
		}
		return n
	}},
	{"row that destroys and spawns 5%", stagger, func(c *crowd) (n int) {
		for e, pos := range view.Of[Position](c.w).All() {
			n++
			if pos.Y--; pos.Y == 0 {
				c.w.Destroy(e)
				c.movers.Spawn(mover{Position: Position{1, Lifetime}})
			}
		}
		return n
	}},
	{"row that adds or removes on 5%", stagger, func(c *crowd) (n int) {
		for e, pos := range view.Of[Position](c.w).All() {
			n++
			if pos.Y--; pos.Y == 0 {
				pos.Y = Lifetime
				if !registry.Discard[Bonus](c.w, e) {
					registry.Add(c.w, e, Bonus{})
				}
			}
		}
		return n
	}},
}

// Advance is a loop's body that is too large to inline. It returns the X of vel.
//
//go:noinline
func Advance(pos *Position, vel *Velocity) int {
	pos.Y += vel.Y
	return vel.X
}

// Lifetime is the number of runs between two changes to one row, where 5% change in each.
const Lifetime = 20

// stagger sets each Y to the number of runs until the row's first change.
func stagger(c *crowd) {
	for i, e := range c.list {
		c.positions.Get(e).Y = 1 + i%Lifetime
	}
}

func beacons(count int) func(*crowd) {
	return func(c *crowd) {
		for range count {
			registry.Add(c.w, c.w.Create(), Beacon{X: 1})
		}
	}
}
