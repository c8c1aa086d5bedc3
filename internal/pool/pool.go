// Package pool runs numbered tasks on several goroutines.
//
// Helpers are started for one run and end with it. The runtime recycles
// goroutines, so this allocates nothing once it has enough, leaves nothing to close,
// and hands the caller's profiler labels to the helpers. The caller works too
// and never waits for a helper that has not begun, so runs can nest.
package pool

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A Job is a set of tasks.
type Job interface {
	// Do runs one task. Calls in progress at the same time have different
	// values of worker, which count from 0.
	Do(worker, task int)
}

// Workers returns n, or the number of usable processors if n is not positive.
func Workers(n int) int {
	if n <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return n
}

// A Group runs one Job at a time. The zero value is ready to use. It must not
// be copied after its first run.
type Group struct {
	job   Job
	tasks int64
	next  atomic.Int64 // the first task that nobody has taken

	help func() // g.helper, bound once so that a go statement allocates nothing

	mu       sync.Mutex
	idle     sync.Cond    // signalled when busy falls to 0
	seats    int          // helpers that may still join this run
	starting int          // helpers that are started but have not looked for a seat
	busy     atomic.Int32 // helpers at work; written under mu
	failure  *Panic
	failedAt int
}

// Run does tasks 0 to tasks-1 on at most workers goroutines, the caller's
// among them, and returns when all have ended.
//
// After a task panics no more are begun. Tasks begin in order and Run returns
// the panic of the lowest, so the result does not depend on timing.
func (g *Group) Run(workers, tasks int, job Job) (failure *Panic) {
	if g.help == nil {
		g.help, g.idle.L = g.helper, &g.mu
	}
	g.mu.Lock()
	g.job, g.tasks = job, int64(tasks)
	g.next.Store(0)
	g.seats = max(min(workers, tasks)-1, 0)
	// A helper that came too late for an earlier run will serve this one.
	more := max(g.seats-g.starting, 0)
	g.starting += more
	g.mu.Unlock()
	for range more {
		go g.help()
	}
	if more > 0 {
		// The runtime holds a processor's newest goroutine back from the idle ones for
		// a while, often 100 µs. This one takes that place from the last helper.
		go nothing()
	}
	defer func() { failure = g.wait() }() // also if a task ends this goroutine
	g.work(0)
	return nil
}

func nothing() {}

// patience is how often a caller looks at its helpers before it sleeps, which takes
// about 100 µs. One that sleeps wakes on the last helper's processor, away from its cached
// memory. It is not a time, since the clock stands still under testing/synctest.
const patience = 200_000

func (g *Group) wait() *Panic {
	for range patience {
		if g.busy.Load() == 0 {
			break
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.seats = 0
	for g.busy.Load() > 0 {
		g.idle.Wait()
	}
	failure := g.failure
	g.job, g.failure = nil, nil
	return failure
}

func (g *Group) helper() {
	g.mu.Lock()
	g.starting--
	seat := g.seats
	if seat > 0 {
		g.seats--
		g.busy.Add(1)
	}
	g.mu.Unlock()
	if seat > 0 {
		defer g.leave()
		g.work(seat)
	}
}

func (g *Group) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.busy.Add(-1) == 0 {
		g.idle.Signal()
	}
}

func (g *Group) work(worker int) {
	var task int64
	defer func() {
		if task < g.tasks {
			g.fail(int(task), Recovered(recover()))
		}
	}()
	for task = g.next.Add(1) - 1; task < g.tasks; task = g.next.Add(1) - 1 {
		g.job.Do(worker, int(task))
	}
}

func (g *Group) fail(task int, p *Panic) {
	g.next.Store(g.tasks)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.failure == nil || task < g.failedAt {
		g.failure, g.failedAt = p, task
	}
}
