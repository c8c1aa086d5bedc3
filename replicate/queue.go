package replicate

import (
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/replicate/internal/fifo"
)

// A queue holds the inputs or the events of one type that the game has yet to read.
type queue interface {
	// push adds a value that has passed its reader's check.
	push(r *reader, value []byte, l label)
	// dropWhile drops values from the oldest on, for as long as old says so.
	dropWhile(old func(label) bool)
	// size estimates the memory of the values.
	size() int
}

// A label is what a queue knows of a value.
type label struct {
	from Sender
	tick uint64 // This is the server's tick at which an input became due.
	size int
}

type labelled[T any] struct {
	label
	value T
}

type typedQueue[T any] struct {
	items fifo.Queue[labelled[T]]
	bytes int
}

func newQueue[T any]() queue { return new(typedQueue[T]) }

func (q *typedQueue[T]) push(r *reader, value []byte, l label) {
	l.size = len(value) + int(core.SizeOf[labelled[T]]())
	q.items.Push(labelled[T]{label: l})
	q.bytes += l.size
	r.read(core.Addr(&q.items.Items()[q.items.Len()-1].value), value)
}

func (q *typedQueue[T]) size() int { return q.bytes }

func (q *typedQueue[T]) pop() (item labelled[T], ok bool) {
	if ok = q.items.Len() > 0; ok {
		item = q.items.Pop()
		q.bytes -= item.size
	}
	return item, ok
}

func (q *typedQueue[T]) dropWhile(old func(label) bool) {
	for q.items.Len() > 0 && old(q.items.Items()[0].label) {
		q.pop()
	}
}
