package ws

import "sync"

// A queue passes frames from one goroutine to another. Its two buffers change places, so it
// allocates nothing once they are large enough.
type queue struct {
	mu      sync.Mutex
	filling []byte
	taken   []byte // This belongs to the goroutine that takes.
}

// keptBuffer is the capacity above which a buffer that is mostly unused is given up, as after a first tick.
const keptBuffer = 64 << 10

// put adds a copy of frames, unless more than limit bytes would then wait.
func (q *queue) put(frames []byte, limit int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.filling)+len(frames) <= limit {
		q.filling = append(q.filling, frames...)
	}
}

// take removes and returns all that waits, which is good until the next take.
func (q *queue) take() []byte {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.filling) == 0 {
		return nil
	}
	q.filling, q.taken = emptied(q.taken), q.filling
	return q.taken
}

// emptied returns a buffer to fill in place of one that has been used.
func emptied(buffer []byte) []byte {
	if cap(buffer) > max(keptBuffer, 8*len(buffer)) {
		return nil
	}
	return buffer[:0]
}
