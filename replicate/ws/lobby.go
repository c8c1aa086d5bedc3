package ws

import "sync"

// A lobby is what a Handler's requests share with the game's goroutine: the count of seats, and
// the clients that wait to join. A client has a seat from before Admit until it is refused or leaves.
type lobby[P any] struct {
	mu       sync.Mutex
	free     int
	waiting  []*member[P]
	closed   bool
	requests sync.WaitGroup
}

// enter counts a request until requests.Done, unless the lobby is closed.
func (l *lobby[P]) enter() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.closed {
		l.requests.Add(1)
	}
	return !l.closed
}

// takeSeat reports whether there was one free.
func (l *lobby[P]) takeSeat() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.free == 0 {
		return false
	}
	l.free--
	return true
}

func (l *lobby[P]) freeSeat() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.free++
}

// add queues a client that has a seat.
func (l *lobby[P]) add(m *member[P]) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = append(l.waiting, m)
}

// takeWaiting removes and returns the clients that wait, oldest first.
func (l *lobby[P]) takeWaiting() []*member[P] {
	l.mu.Lock()
	defer l.mu.Unlock()
	waiting := l.waiting
	l.waiting = nil
	return waiting
}

// close lets no more requests enter.
func (l *lobby[P]) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
}
