package system

import (
	"errors"
	"slices"
	"sync"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/pool"
	"github.com/muster/muster/registry"
)

// A group is an unbroken run of systems in one phase that declare their access.
// Each waits only for the earlier ones that it conflicts with. Their commands
// wait for the whole group, so the outcome is that of running them in order.
type group struct {
	owner   *Scheduler
	members []member
	chain   int // the length of the longest line of members that wait in turn
	pool    pool.Group

	mu    sync.Mutex
	freed sync.Cond // broadcast when a member ends
	first int       // every member before this one is taken
}

type member struct {
	*system
	followers []int // later members that conflict with this one
	leaders   int   // the number of earlier ones
	depth     int   // the length of the longest line that ends here

	// For one run.
	due       bool
	taken     bool
	waiting   int  // leaders that have not ended
	abandoned bool // a leader failed, or was abandoned
}

func newGroup(s *Scheduler) *group {
	g := &group{owner: s}
	g.freed.L = &g.mu
	return g
}

func (g *group) add(sys *system) {
	m := member{system: sys, depth: 1}
	for i := range g.members {
		if earlier := &g.members[i]; earlier.disturbs(sys) || sys.disturbs(earlier.system) {
			earlier.followers = append(earlier.followers, len(g.members))
			m.leaders++
			m.depth = max(m.depth, earlier.depth+1)
		}
	}
	g.members = append(g.members, m)
	g.chain = max(g.chain, m.depth)
}

// disturbs reports whether sys writes a type that other uses.
func (sys *system) disturbs(other *system) bool {
	return slices.ContainsFunc(sys.Writes, func(id registry.TypeID) bool {
		return slices.Contains(other.Reads, id) || slices.Contains(other.Writes, id)
	})
}

func (g *group) run(b beat) (ran bool, err error) {
	due := 0
	for i := range g.members {
		m := &g.members[i]
		m.taken, m.waiting, m.abandoned = false, m.leaders, false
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
		crowd := core.Attached[pool.Crowd](w)
		crowd.Add(1)
		defer crowd.Add(-1)
	}
	g.first = 0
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
		m.call()
	}
}

// take waits for the earliest member that is free to run. It returns nil when
// none is left.
func (g *group) take() *member {
	g.mu.Lock()
	defer g.mu.Unlock()
	for {
		for g.first < len(g.members) && g.members[g.first].taken {
			g.first++
		}
		if g.first == len(g.members) {
			return nil
		}
		for i := g.first; i < len(g.members); i++ {
			if m := &g.members[i]; !m.taken && m.waiting == 0 {
				m.taken, m.due = true, m.due && !m.abandoned
				return m
			}
		}
		g.freed.Wait()
	}
}

// release lets the followers of m go on. A failure stops only them, so that
// which systems ran does not depend on timing.
func (g *group) release(m *member) {
	g.mu.Lock()
	defer g.mu.Unlock()
	failed := m.abandoned || m.due && m.err != nil
	for _, i := range m.followers {
		f := &g.members[i]
		f.waiting--
		f.abandoned = f.abandoned || failed
	}
	g.freed.Broadcast()
}
