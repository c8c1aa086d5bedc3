package inspect

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxWaiting = 64

	// Requests get an eighth as long as the frame before them took, within
	// these bounds, so a game of slow frames still answers in a few of them.
	minBudget   = 2 * time.Millisecond
	maxBudget   = 100 * time.Millisecond
	budgetShare = 8
)

// A task is the part of a request that runs on the game's goroutine. Its reply
// shares no mutable memory with the World. One that is still busy at the
// deadline returns errUnfinished, and is called again after the next update.
type task func(g *game, deadline time.Time) (reply any, err error)

var (
	errUnfinished = errors.New("the task needs another turn")
	errClosed     = failf(http.StatusServiceUnavailable, "the inspector has been closed")
	errBusy       = failf(http.StatusServiceUnavailable, "over %d requests are waiting for the game", maxWaiting)
)

type job struct {
	task      task
	timeout   time.Duration
	since     time.Time // when it last joined the queue
	abandoned bool
	done      chan struct{}
	reply     any
	err       error
}

func (j *job) timedOut() error {
	return failf(http.StatusGatewayTimeout,
		"the game has not updated for %v, so nothing was done; it may be loading, or stopped in a debugger", j.timeout)
}

// A queue carries tasks to the game's goroutine. Nobody waits while holding
// its lock, so the game never waits for a client.
type queue struct {
	wanted atomic.Bool // whether serve has anything to do

	mu       sync.Mutex
	jobs     []*job
	servedAt time.Time
	closed   bool
}

// do runs t on the game's goroutine. If it gives up, t is not started later.
func (q *queue) do(ctx context.Context, timeout time.Duration, t task) (any, error) {
	j := &job{task: t, timeout: timeout, done: make(chan struct{})}
	if err := q.add(j); err != nil {
		return nil, err
	}
	for wait := timeout; wait > 0; wait = timeout - q.idleTime() {
		select {
		case <-j.done:
			return j.reply, j.err
		case <-ctx.Done():
			q.abandon(j)
			return nil, ctx.Err()
		case <-time.After(wait):
		}
	}
	if q.abandon(j) {
		return nil, j.timedOut()
	}
	select {
	case <-j.done:
		return j.reply, j.err
	default:
		return nil, failf(http.StatusGatewayTimeout, "the game began this request but has not finished it after %v", timeout)
	}
}

func (q *queue) add(j *job) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return errClosed
	case len(q.jobs) >= maxWaiting:
		return errBusy
	}
	q.push(j)
	return nil
}

func (q *queue) push(j *job) {
	j.since = time.Now()
	q.jobs = append(q.jobs, j)
	q.wanted.Store(true)
}

// idleTime returns how long ago the game last took a job.
func (q *queue) idleTime() time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	return time.Since(q.servedAt)
}

// abandon withdraws j, and reports whether it was still waiting.
func (q *queue) abandon(j *job) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	j.abandoned = true
	i := slices.Index(q.jobs, j)
	if i >= 0 {
		q.jobs = slices.Delete(q.jobs, i, i+1)
	}
	return i >= 0
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, j := range q.jobs {
		j.err = errClosed
		close(j.done)
	}
	q.jobs, q.closed = nil, true
	q.wanted.Store(true)
}

// expire fails the jobs whose time is up. When a stopped process resumes, the game
// may get here before their own timers fire.
func (q *queue) expire() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.jobs = slices.DeleteFunc(q.jobs, func(j *job) bool {
		late := min(time.Since(j.since), time.Since(q.servedAt)) >= j.timeout
		if late {
			j.err = j.timedOut()
			close(j.done)
		}
		return late
	})
}

// serve runs jobs, oldest first, until the frame's budget is spent. It returns
// false once the queue is closed.
func (q *queue) serve(g *game) bool {
	g.awaited = false
	q.expire()
	j, open := q.next()
	if j == nil {
		return open
	}
	deadline := time.Now().Add(min(max(time.Since(j.since)/budgetShare, minBudget), maxBudget))
	for ; j != nil; j, open = q.next() {
		j.reply, j.err = g.run(j.task, deadline)
		if !errors.Is(j.err, errUnfinished) || !q.putBack(j) {
			close(j.done)
		}
		if g.awaited || !time.Now().Before(deadline) {
			break
		}
	}
	return open
}

func (q *queue) next() (j *job, open bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.jobs) == 0 {
		q.wanted.Store(false)
		return nil, !q.closed
	}
	j, q.servedAt = q.jobs[0], time.Now()
	q.jobs = slices.Delete(q.jobs, 0, 1)
	return j, true
}

// putBack queues an unfinished job behind the others, unless nobody wants it.
func (q *queue) putBack(j *job) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed || j.abandoned {
		j.err = errClosed
		return false
	}
	q.push(j)
	return true
}
