package system

import (
	"errors"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/internal/pool"
	"github.com/muster/muster/registry"
)

// A group is an unbroken run of systems in one phase that declare their access.
// Each waits only for the earlier ones that it conflicts with or is to follow. Their commands
// wait for the whole group, so the outcome is that of running them in order.
type group struct {
	owner   *Scheduler
	members []member
	users   map[registry.TypeID]*users
	places  map[*system]int // It gives each one's index in members.
	chain   int             // This is the length of the longest line of members that wait in turn.
	pool    pool.Group

	mu      sync.Mutex
	freed   sync.Cond         // It is broadcast when a member ends.
	blocked container.SkipSet // It marks the members that are taken, or have to wait.
	untaken int
}

// users is the latest member that writes a type, and those that read it since.
// A new member need wait for no others, since these wait for the rest.
type users struct {
	writer  []int // It has one element at most.
	readers []int
}

type member struct {
	*system
	followers []int // These later members wait for this one.
	leaders   int   // It waits for this many.
	depth     int   // This is the length of the longest line that ends here.

	// These are for one run.
	due       bool
	taken     bool
	waiting   int  // This many leaders have not ended.
	abandoned bool // A leader failed, or was abandoned.
}

func newGroup(s *Scheduler) *group {
	g := &group{owner: s, users: map[registry.TypeID]*users{}, places: map[*system]int{}}
	g.freed.L = &g.mu
	return g
}

// add appends a member, which waits for those that it conflicts with or is to run after.
func (g *group) add(sys *system, after iter.Seq[*system]) {
	self, m := len(g.members), member{system: sys, depth: 1}
	follow := func(leaders []int) {
		for _, i := range leaders {
			if i == self {
				continue
			}
			if leader := &g.members[i]; len(leader.followers) == 0 || leader.followers[len(leader.followers)-1] != self {
				leader.followers = append(leader.followers, self)
				m.leaders, m.depth = m.leaders+1, max(m.depth, leader.depth+1)
			}
		}
	}
	for i, id := range slices.Concat(sys.Reads, sys.Writes) {
		if g.users[id] == nil {
			g.users[id] = new(users)
		}
		u := g.users[id]
		if follow(u.writer); i < len(sys.Reads) {
			u.readers = append(u.readers, self)
		} else {
			follow(u.readers)
			*u = users{writer: []int{self}}
		}
	}
	for leader := range after {
		if i, ok := g.places[leader]; ok {
			follow([]int{i})
		}
	}
	g.members, g.places[sys] = append(g.members, m), self
	g.chain = max(g.chain, m.depth)
}

func (g *group) run(b *beat, clock *time.Duration) (ran bool, err error) {
	due := 0
	for i := range g.members {
		m := &g.members[i]
		m.taken, m.waiting, m.abandoned = false, m.leaders, false
		g.blocked.Put(i, m.leaders > 0)
		if m.due = m.begin(b); m.due {
			due++
		}
	}
	if due == 0 {
		return false, nil
	}
	// No two members of one line can run at once.
	lanes := min(g.owner.workers, due, len(g.members)-g.chain+1)
	if g.owner.checks {
		lanes = 1
	}
	*clock = 0
	g.share(lanes)
	for i := range g.members {
		if m := &g.members[i]; m.due && m.taken {
			ran = ran || m.ran
			if failure := m.finish(); failure != nil {
				err = errors.Join(err, failure)
			}
		}
	}
	return ran, err
}

func (g *group) share(lanes int) {
	w := g.owner.core
	g.owner.world.Settle()
	w.Share(false)
	defer w.Unshare(false)
	if lanes > 1 {
		running := pool.RunningSystems(w)
		running.Add(1)
		defer running.Add(-1)
	}
	g.untaken = len(g.members)
	// Each system keeps its own panic, so the pool has none to add.
	_ = g.pool.Run(lanes, lanes, g)
}

// Do is one lane: it runs members until all are taken.
func (g *group) Do(_, _ int) {
	for m := g.take(); m != nil; m = g.take() {
		g.work(m)
	}
}

func (g *group) work(m *member) {
	defer g.release(m)
	switch {
	case !m.due:
	case g.owner.checks:
		m.callChecked()
	default:
		m.call(0)
	}
}

// take waits for the earliest member that is free to run. It returns nil when
// none is left.
func (g *group) take() *member {
	g.mu.Lock()
	defer g.mu.Unlock()
	for ; g.untaken > 0; g.freed.Wait() {
		if i := g.blocked.Next(0); i < len(g.members) {
			m := &g.members[i]
			m.taken, m.due = true, m.due && !m.abandoned
			g.blocked.Set(i)
			g.untaken--
			return m
		}
	}
	return nil
}

// release lets the followers of m go on. A failure stops only them, so that
// which systems ran does not depend on timing.
func (g *group) release(m *member) {
	g.mu.Lock()
	defer g.mu.Unlock()
	failed := m.abandoned || m.due && m.err != nil
	for _, i := range m.followers {
		f := &g.members[i]
		if f.waiting--; f.waiting == 0 {
			g.blocked.Unset(i)
		}
		f.abandoned = f.abandoned || failed
	}
	g.freed.Broadcast()
}
