package ws

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/muster/muster/replicate"
)

const (
	defaultTimeout = 10 * time.Second
	// closeGrace is how long the other end has to answer a close frame.
	closeGrace = 2 * time.Second
)

// A socket is an open WebSocket. One goroutine reads, another writes and closes, and any may abort.
type socket interface {
	// read returns the next message, which is good until the next read. It fails with a
	// closeError if the other end closed, and with a messageError for text or for more than limit bytes.
	read(limit int) ([]byte, error)
	write(message []byte) error
	// close sends a close frame, and frees the socket.
	close(code closeCode, reason string)
	// abort makes the other methods return at once.
	abort()
}

// A messageError is a message that is not allowed, on a socket that is still open.
type messageError struct{ error }

// A link is one connection at either end. It stands between the game's goroutine, which never
// waits for it, and the goroutines that wait for the socket.
//
//	socket -> readAll  -> in  -> receive -> game
//	socket <- writeAll <- out <- send    <- game
//
// What does not fit in the queue named in is dropped, since replicate makes up for lost packets.
type link struct {
	messageLimit, inLimit int
	timeout               time.Duration
	messages              *bucket // It limits the rate of messages, unless it is nil.

	in, out   queue
	unwritten atomic.Int64 // This many bytes have been given to send, and not yet to the socket.
	wake      chan struct{}

	once sync.Once
	done chan struct{} // Once it is closed, code and err say why the link has ended.
	code closeCode
	err  error
}

func newLink(limits replicate.Limits, inLimit int, timeout time.Duration) *link {
	return &link{
		messageLimit: messageLimit(limits), inLimit: inLimit, timeout: timeout,
		wake: make(chan struct{}, 1), done: make(chan struct{}),
	}
}

// end has the link closed, after what is still unwritten. Only the first call counts.
func (l *link) end(code closeCode, err error) {
	l.once.Do(func() {
		l.code, l.err = code, err
		close(l.done)
	})
}

// ended returns why the link has ended, or nil if it has not.
func (l *link) ended() error {
	select {
	case <-l.done:
		return l.err
	default:
		return nil
	}
}

// receive returns the frames that have come, which are whole, and good until the next call.
func (l *link) receive() []byte { return l.in.take() }

// backlog returns the bytes that wait to be written.
func (l *link) backlog() int { return int(l.unwritten.Load()) }

// send queues a copy of frames. It is up to the caller to keep the backlog bounded.
func (l *link) send(frames []byte) {
	if len(frames) == 0 {
		return
	}
	l.unwritten.Add(int64(len(frames)))
	l.out.put(frames, math.MaxInt)
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// run serves a socket until the link has ended and the socket is closed.
func (l *link) run(s socket) {
	var both sync.WaitGroup
	both.Go(func() { l.readAll(s) })
	both.Go(func() {
		l.writeAll(s)
		<-l.done
		s.close(l.code, closeReason(l.err))
	})
	<-l.done
	defer time.AfterFunc(closeGrace, s.abort).Stop()
	both.Wait()
}

// watchdog returns a running timer that ends the link, and says what did not happen in time.
func (l *link) watchdog(what string) *time.Timer {
	return time.AfterFunc(l.timeout, func() {
		l.end(codeTimeout, fmt.Errorf("%w: %s for %v", ErrTimeout, what, l.timeout))
	})
}

func (l *link) readAll(s socket) {
	silence := l.watchdog("nothing came")
	defer silence.Stop()
	for l.ended() == nil {
		message, err := s.read(l.messageLimit)
		if bad, ok := errors.AsType[messageError](err); ok {
			l.end(packetCode(bad.error), bad.error)
		} else if err != nil {
			l.end(codeGoodbye, err)
			s.abort()
		} else if err := checkMessage(message); err != nil {
			l.end(codeBadPacket, err)
		} else if l.messages != nil && !l.messages.spend(1, time.Now()) {
			l.end(codeFlood, l.messages.exceeded())
		} else {
			silence.Reset(l.timeout)
			l.in.put(message, l.inLimit)
		}
	}
}

// writeAll returns when the link has ended or a write has failed. It leaves the error to the
// reader, which may be about to find a close frame that says more.
func (l *link) writeAll(s socket) {
	stall := l.watchdog("nothing could be written")
	defer stall.Stop()
	for last := false; !last; {
		stall.Stop()
		select {
		case <-l.wake:
		case <-l.done:
			last = true
		}
		for frames := l.out.take(); len(frames) > 0; {
			var message []byte
			message, frames = firstMessage(frames, l.messageLimit)
			if stall.Reset(l.timeout); s.write(message) != nil {
				return
			}
			l.unwritten.Add(-int64(len(message)))
		}
	}
}
