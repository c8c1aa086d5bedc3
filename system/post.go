package system

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/muster/muster/internal/container"
	"github.com/muster/muster/registry"
)

const defaultPostLimit = 1 << 20

// An inbox holds the functions that wait for the next Update.
type inbox struct {
	limit   int
	filled  atomic.Bool
	mu      sync.Mutex
	waiting []func(*registry.World)
	spare   []func(*registry.World) // Only Update uses it.
}

// WithPostLimit bounds the functions that can wait in [Scheduler.Post]. The
// default is 1,048,576.
func WithPostLimit(n int) Option {
	if n < 1 {
		panic(fmt.Errorf("system: WithPostLimit: the limit is %d, and must be positive", n))
	}
	return func(s *Scheduler) { s.inbox.limit = n }
}

// Post has f called as the next Update begins, paused or not, on its goroutine.
// Any goroutine may post, and the functions run in the order posted. A panic in
// one comes back as an error of Update, and stops nothing.
//
// Past [WithPostLimit] it panics with [registry.ErrFull]. Where the number of
// calls depends on the outside world, use [Scheduler.TryPost].
func (s *Scheduler) Post(f func(*registry.World)) {
	if err := s.TryPost(f); err != nil {
		panic(err)
	}
}

// TryPost is [Scheduler.Post], but past the limit it drops f and returns
// [registry.ErrFull]. It never waits for an Update.
func (s *Scheduler) TryPost(f func(*registry.World)) error {
	if s.mustExist(); f == nil {
		panic(errors.New("system: Post: the function is nil"))
	}
	in := &s.inbox
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.waiting) >= in.limit {
		return postLimitError(in.limit)
	}
	in.waiting = append(in.waiting, f)
	in.filled.Store(true)
	return nil
}

// A postLimitError is an ErrFull that is not about entities.
type postLimitError int

func (e postLimitError) Error() string {
	return fmt.Sprintf("system: Post: %d functions wait for the next Update, which is the limit", int(e))
}

func (postLimitError) Unwrap() error { return registry.ErrFull }

func (s *Scheduler) runPosted() error {
	in := &s.inbox
	if !in.filled.Load() {
		return nil
	}
	in.mu.Lock()
	posted := in.waiting
	in.waiting, in.spare = in.spare, nil
	in.filled.Store(false)
	in.mu.Unlock()

	var failures []error
	s.world.Settle()
	for _, f := range posted {
		if err := s.guard("Post", func() { f(s.world) }); err != nil {
			failures = append(failures, err)
		}
	}
	in.spare = container.Emptied(posted)
	return errors.Join(failures...)
}
