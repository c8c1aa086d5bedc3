// Package fifo is a queue that allocates nothing once it has grown.
package fifo

// A Queue holds its items side by side, oldest first. The zero value is empty.
type Queue[T any] struct {
	items []T
	head  int
}

// Len returns the number of items.
func (q *Queue[T]) Len() int { return len(q.items) - q.head }

// Items returns the items, which stay in place until the next Push or Drop.
func (q *Queue[T]) Items() []T { return q.items[q.head:] }

// Push adds an item at the end.
func (q *Queue[T]) Push(item T) { q.items = append(q.items, item) }

// PushAll adds some items at the end.
func (q *Queue[T]) PushAll(items []T) { q.items = append(q.items, items...) }

// Drop removes the n oldest items.
func (q *Queue[T]) Drop(n int) {
	clear(q.items[q.head : q.head+n])
	if q.head += n; q.head >= q.Len() {
		left := copy(q.items, q.Items())
		clear(q.items[q.head:])
		q.items, q.head = q.items[:left], 0
	}
}

// Pop removes and returns the oldest item.
func (q *Queue[T]) Pop() T {
	item := q.items[q.head]
	q.Drop(1)
	return item
}
