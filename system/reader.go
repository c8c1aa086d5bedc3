package system

import (
	"iter"
	"math"
	"weak"
)

// A Reader is one consumer's place in a queue of events. Make it once, when the
// system is added. Different Readers can be read from side by side.
type Reader[T any] struct {
	queue  *Events[T]
	next   uint64
	missed uint64
	isOpen bool
	listed bool // It is among the queue's readers, which drop it at the next Update if it is closed.
}

// NewReader returns a Reader of the events sent from now on.
func (q *Events[T]) NewReader() *Reader[T] {
	q.mustBeAlone("NewReader")
	r := &Reader[T]{queue: q, next: q.end}
	r.open()
	return r
}

func (r *Reader[T]) open() {
	if r.isOpen = true; !r.listed {
		r.listed = true
		r.queue.readers = append(r.queue.readers, weak.Make(r))
	}
}

// Read yields the events that r has not seen, oldest first. Those after a break
// and those sent during the loop are left for the next Read.
func (r *Reader[T]) Read() iter.Seq[T] {
	return func(yield func(T) bool) {
		if !r.isOpen {
			return
		}
		q := r.queue
		for end := q.end; r.isOpen && r.next < min(end, q.end) && !q.stale(); {
			r.next++
			if !yield(*q.at(r.next - 1)) {
				return
			}
		}
	}
}

// Missed returns how many events r has lost so far by falling further behind
// than the queue's limit.
func (r *Reader[T]) Missed() int { return int(min(r.missed, math.MaxInt)) }

// Close stops the queue from keeping events for r, which then reads nothing.
// It is optional: the same happens once r is garbage collected.
func (r *Reader[T]) Close() {
	if r.queue != nil {
		r.queue.mustBeAlone("Close")
		r.isOpen = false
	}
}
