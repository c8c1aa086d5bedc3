//go:build unix

package faults

import (
	"fmt"
	"syscall"

	"github.com/muster/muster/cluster/internal/fault"
)

// A member is a worker process, as the test sees it.
type member struct {
	*process
	index uint64
	proxy *proxy

	tenancies  map[uint64]*tenancy
	trappedAt  fault.Step
	leasesLost int
}

// A tenancy is a zone on a worker, from Setup until OnStop.
type tenancy struct {
	zone     string
	hasBegun bool
	count    *count
}

func (m *member) String() string { return fmt.Sprint("worker ", m.index) }

// join starts a worker, with a trap unless that is nil.
func (tr *trial) join(t *trap) *member {
	tr.started++
	m := &member{index: tr.started, tenancies: map[uint64]*tenancy{}}
	c := workerConfig{Name: tr.name, URL: nodes.url(), Index: m.index, Seed: tr.seed, Lease: tr.lease, Checkpoint: tr.checkpoint, First: tr.order}
	c.First.Trap = t
	var err error
	if tr.proxied {
		m.proxy, err = startProxy(nodes.config.ClientPorts)
		tr.must(err)
		tr.Cleanup(m.proxy.close)
		c.URL = m.proxy.url()
	}
	m.process, err = startProcess(role{Worker: &c}, func(e event) { tr.locked(func() { tr.hear(m, e) }) })
	tr.must(err)
	tr.members = append(tr.members, m)
	return m
}

func (tr *trial) hear(m *member, e event) {
	tr.oracle.hear(m, e)
	switch e.Kind {
	case played, arrived, sent, received:
		return
	case zoneCounted:
		m.tenancies[e.Tenancy].count = e.Count
		return
	case zoneTaken:
		m.tenancies[e.Tenancy] = &tenancy{zone: e.Zone}
	case zoneBegan:
		m.tenancies[e.Tenancy].hasBegun = true
	case zoneStopped:
		delete(m.tenancies, e.Tenancy)
	case trapped:
		m.trappedAt = fault.Step(e.Text)
	case lostLease:
		m.leasesLost++
	case wentWrong:
		tr.Errorf("%v, zone %q: %s", m, e.Zone, e.Text)
	}
	tr.note("%v, zone %q: %s %s", m, e.Zone, e.Kind, e.Text)
}

func (tr *trial) kill(m *member) {
	if m.kill(); !m.wasKilled() && !m.cmd.ProcessState.Success() {
		tr.Errorf("%v has ended by itself: %v", m, m.cmd.ProcessState)
	}
	tr.members = tr.others(m)
	tr.locked(func() {
		tr.note("%v is dead", m)
		for _, zone := range zones {
			tr.oracle.excuse(m, zone)
		}
	})
}

// stop has a worker call Worker.Stop, and waits until it has gone.
func (tr *trial) stop(m *member) {
	tr.Helper()
	m.tell(order{Stop: true})
	tr.await(m.String()+" has stopped", m.hasEnded)
	if !m.cmd.ProcessState.Success() {
		tr.Fatalf("%v was told to stop: %v", m, m.cmd.ProcessState)
	}
	tr.members = tr.others(m)
}

// arm sets a trap in a worker that is running.
func (tr *trial) arm(m *member, t trap) {
	tr.locked(func() { m.trappedAt = "" })
	o := tr.order
	o.Trap = &t
	m.tell(o)
}

// trapOne returns a worker that has sent itself a signal at a step. Afterwards the trial has as
// many members as before, counting that one.
func (tr *trial) trapOne(step fault.Step, signal syscall.Signal) *member {
	tr.Helper()
	m := pick(tr.random, tr.members)
	switch step {
	case fault.Claimed, fault.Replayed: // A newcomer takes over from a dead worker.
		tr.kill(m)
		m = tr.join(&trap{step, 1 + tr.random.IntN(len(zones)/tr.workers), signal})
	case fault.Departed, fault.Committed, fault.Delivered, fault.Arrived:
		tr.arm(m, trap{step, 1 + tr.random.IntN(20), signal})
	default:
		tr.arm(m, trap{step, 1 + tr.random.IntN(3), signal})
	}
	tr.awaitTrap(m, step)
	return m
}

func (tr *trial) awaitTrap(m *member, step fault.Step) {
	tr.Helper()
	tr.await(fmt.Sprintf("%v is at the step %q", m, step), func() bool { return m.trappedAt == step })
}

// replaceDead waits until a trap has killed a worker, and starts another.
func (tr *trial) replaceDead(m *member) {
	tr.Helper()
	tr.await(m.String()+" has killed itself", m.wasKilled)
	tr.kill(m)
	tr.join(nil)
}
