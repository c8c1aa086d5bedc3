//go:build unix

package faults

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"net"
	"sync"
)

// A linkState is what a proxy does with a worker's traffic.
type linkState string

const (
	open linkState = "open"
	// A stalled link holds what it is given, and passes it on later even if the worker has hung up.
	// So writes reach the server long after their lease has gone.
	stalled linkState = "stalled"
	// A dropped link hangs up on the worker.
	dropped linkState = "dropped"
	// A deaf link loses the server's replies, so writes land and are not acknowledged.
	deaf linkState = "deaf"
)

// A proxy is one worker's only way to the nodes.
type proxy struct {
	listener net.Listener

	mu      sync.Mutex
	changed *sync.Cond
	state   linkState
	cue     []byte // When the worker sends this, the state becomes cued.
	cued    linkState
}

func startProxy(ports []int) (*proxy, error) {
	listener, err := net.Listen("tcp", addressOf(0))
	if err != nil {
		return nil, err
	}
	p := &proxy{listener: listener, state: open}
	p.changed = sync.NewCond(&p.mu)
	go func() {
		for {
			worker, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(worker, ports[rand.IntN(len(ports))])
		}
	}()
	return p, nil
}

func (p *proxy) url() string { return "nats://" + p.listener.Addr().String() }

func (p *proxy) set(state linkState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state = state
	p.changed.Broadcast()
}

// setAt waits until the worker publishes to a subject with some prefix. That write is the first
// to meet the new state.
func (p *proxy) setAt(prefix string, state linkState) error {
	p.mu.Lock()
	p.cue, p.cued = []byte("PUB "+prefix), state
	p.mu.Unlock()
	return poll(func() error {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.cue != nil {
			return errors.New("the worker writes nothing to " + prefix)
		}
		return nil
	})
}

// stateFor returns the state that some bytes meet, once that is not stalled.
func (p *proxy) stateFor(data []byte) linkState {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cue != nil && bytes.Contains(data, p.cue) {
		p.state, p.cue = p.cued, nil
	}
	for p.state == stalled {
		p.changed.Wait()
	}
	return p.state
}

func (p *proxy) close() {
	p.set(dropped)
	_ = p.listener.Close()
}

func (p *proxy) serve(worker net.Conn, port int) {
	defer worker.Close() //nolint:errcheck // The other end may have gone.
	node, err := net.Dial("tcp", addressOf(port))
	if err != nil {
		return
	}
	defer node.Close() //nolint:errcheck // The other end may have gone.
	go func() {
		p.relay(node, worker, false)
		_ = node.(*net.TCPConn).CloseWrite() // A full close could discard what the node has yet to read.
	}()
	p.relay(worker, node, true)
}

// relay ends a connection that has lost bytes, rather than go on in the middle of a message.
func (p *proxy) relay(to, from net.Conn, areReplies bool) {
	buffer, hasLost := make([]byte, 32<<10), false
	for {
		n, err := from.Read(buffer)
		switch state := p.stateFor(buffer[:n]); {
		case err != nil, state == dropped, state == open && hasLost:
			return
		case state == deaf && areReplies:
			hasLost = true
		default:
			_, _ = to.Write(buffer[:n]) // If that end has gone, the other relay finds out.
		}
	}
}
