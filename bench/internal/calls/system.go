package calls

import (
	"time"

	"github.com/muster/muster/bench/internal/must"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// systemCalls use events, callbacks and lists of changes. Those that run in an
// Update include its fixed cost.
var systemCalls = []call{
	{"EventsOf", nil, func(c *crowd) (n int) {
		for range c.list {
			if system.EventsOf[Ping](c.scheduler) == c.pings {
				n++
			}
		}
		return n
	}},
	{"Send", drainPings, func(c *crowd) (n int) {
		for range c.list {
			c.pings.Send(Ping{1})
			n++
		}
		return n
	}},
	{"DeferSend and Apply", drainPings, func(c *crowd) (n int) {
		for range c.list {
			c.pings.DeferSend(&c.commands, Ping{1})
		}
		return apply(c)
	}},
	{"Read, each event", sendPings, func(c *crowd) (n int) {
		for ping := range c.reader.Read() {
			n += ping.Count
		}
		return n
	}},
	{"Read, with no events", drainPings, func(c *crowd) (n int) {
		for range c.list {
			n++
			for range c.reader.Read() {
				n--
			}
		}
		return n
	}},
	{"SendTo, 1 subscriber", subscribe, func(c *crowd) (n int) {
		c.tally = 0
		for _, e := range c.list {
			c.pings.SendTo(e, Ping{1})
		}
		return c.tally
	}},
	{"SendTo, no subscriber", subscribeAnother, func(c *crowd) (n int) {
		c.tally = 0
		for _, e := range c.list {
			c.pings.SendTo(e, Ping{1})
		}
		return len(c.list) - c.tally
	}},
	{"Subscribe and cancel", nil, func(c *crowd) (n int) {
		for _, e := range c.list {
			c.pings.Subscribe(e, func(registry.Entity, Ping) {})()
			n++
		}
		return n
	}},
	{"OnUpdate and cancel", func(c *crowd) { c.before = func() { update(c) } }, func(c *crowd) (n int) {
		for _, e := range c.list {
			c.scheduler.OnUpdate(e, func(*system.Frame, registry.Entity) {})()
			n++
		}
		return n
	}},
	{"OnUpdate, each callback", addCallbacks, update},
	{"Frame.Entities, each", func(c *crowd) { c.addSystem(countEntities) }, update},
	{"Changed, each", watchChanges, update},
	{"Added, each", watchAdditions, update},
	{"Removed, each", watchRemovals, update},
}

// update plays a frame, and returns what its systems and callbacks counted.
func update(c *crowd) int {
	c.tally = 0
	must.Do(c.scheduler.Update(time.Second / 60))
	return c.tally
}

func (c *crowd) addSystem(count func(*system.Frame) int) {
	must.Do(c.scheduler.Add(system.Spec{
		Name:     "count",
		Requires: []registry.TypeID{c.positions.ID()},
		Run: func(f *system.Frame) error {
			c.tally += count(f)
			return nil
		},
	}))
}

func countEntities(f *system.Frame) (n int) {
	for e := range f.Entities() {
		if !e.IsZero() {
			n++
		}
	}
	return n
}

// drainPings empties the queue before each run.
func drainPings(c *crowd) {
	c.reader = c.pings.NewReader()
	c.before = func() {
		for ping := range c.reader.Read() {
			c.tally += ping.Count
		}
		update(c)
	}
}

func sendPings(c *crowd) {
	c.reader = c.pings.NewReader()
	c.before = func() {
		update(c)
		for range c.list {
			c.pings.Send(Ping{1})
		}
	}
}

func (c *crowd) hear(_ registry.Entity, ping Ping) { c.tally += ping.Count }

func subscribe(c *crowd) {
	hear := c.hear
	for _, e := range c.spawned {
		c.pings.Subscribe(e, hear)
	}
}

func subscribeAnother(c *crowd) { c.pings.Subscribe(c.w.Create(), c.hear) }

func addCallbacks(c *crowd) {
	count := func(*system.Frame, registry.Entity) { c.tally++ }
	for _, e := range c.spawned {
		c.scheduler.OnUpdate(e, count)
	}
}

func watchChanges(c *crowd) {
	track(c)
	c.addSystem(func(f *system.Frame) (n int) {
		for range system.Changed[Position](f) {
			n++
		}
		return n
	})
	c.before = func() {
		for _, e := range c.list {
			c.positions.MarkChanged(e)
		}
	}
}

func watchAdditions(c *crowd) {
	c.watchRenewals(func(f *system.Frame) (n int) {
		for range system.Added[Position](f) {
			n++
		}
		return n
	})
}

func watchRemovals(c *crowd) {
	c.watchRenewals(func(f *system.Frame) (n int) {
		for range system.Removed[Position](f) {
			n++
		}
		return n
	})
}

// watchRenewals adds a system, and removes and adds every Position before each run.
func (c *crowd) watchRenewals(count func(*system.Frame) int) {
	track(c)
	c.addSystem(count)
	update(c)
	c.before = func() {
		for _, e := range c.list {
			c.positions.Remove(e)
			c.positions.Add(e, Position{X: 1})
		}
	}
}
