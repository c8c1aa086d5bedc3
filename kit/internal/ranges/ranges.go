// Package ranges shares a list of independent items among workers.
package ranges

import "github.com/muster/muster/internal/pool"

// A Job works on a list.
type Job interface {
	// DoRange does the items from first up to end. It may run beside other calls.
	DoRange(first, end int)
}

// A Runner runs one Job at a time, and allocates nothing once warm. The zero value
// is ready, and must not be copied after use.
type Runner struct {
	group       pool.Group
	job         Job
	count, size int
}

// These are in the units of Run's cost.
const (
	rangeCost = 20_000  // A range is long beside the cost of taking it.
	leastCost = 100_000 // Less than this is done before a worker has woken.
)

// Run does count items, which cost about the given number of nanoseconds in all. A
// worker's panic reaches the caller.
func (r *Runner) Run(workers, count, cost int, job Job) {
	if workers <= 1 || count <= 1 || cost < leastCost {
		job.DoRange(0, count)
		return
	}
	r.job, r.count, r.size = job, count, max(count/(cost/rangeCost), 1)
	if failure := r.group.Run(workers, (count-1)/r.size+1, r); failure != nil {
		panic(failure)
	}
}

// Do implements [pool.Job].
func (r *Runner) Do(_, task int) {
	first := task * r.size
	r.job.DoRange(first, first+min(r.size, r.count-first))
}
