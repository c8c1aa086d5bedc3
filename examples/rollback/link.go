package main

import (
	"errors"
	"math/rand/v2"
	"net"
	"os"
	"time"
)

// A link is one peer's socket, with a bad network simulated in front of it.
type link struct {
	socket *net.UDPConn
	other  *link

	options
	luck     *rand.Rand
	delayed  map[int][][]byte // by the time at which they go out
	expected int              // the packets that other has put on the wire
}

func newLink(o options, stream uint64) (*link, error) {
	socket, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	return &link{socket: socket, options: o, luck: rand.New(rand.NewPCG(o.seed, ^stream)), delayed: map[int][][]byte{}}, err
}

func (l *link) close() { _ = l.socket.Close() }

// send loses a packet or holds it back, and sends those whose time has come.
func (l *link) send(now int, packet []byte) error {
	if l.luck.Float64() >= l.loss {
		due := now + l.luck.IntN(l.delay+1)
		l.delayed[due] = append(l.delayed[due], packet)
	}
	for _, packet := range l.delayed[now] {
		if _, err := l.socket.WriteTo(packet, l.other.socket.LocalAddr()); err != nil {
			return err
		}
		l.other.expected++
	}
	delete(l.delayed, now)
	return nil
}

// receive returns the packets that have been sent to l. A real game would take
// whatever had arrived; waiting for them makes a session repeatable.
func (l *link) receive() (packets [][]byte, err error) {
	if err := l.socket.SetReadDeadline(time.Now().Add(5 * time.Second)); err != nil {
		return nil, err
	}
	for l.expected > 0 {
		packet := make([]byte, 512)
		n, from, err := l.socket.ReadFrom(packet)
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, errors.New("a packet sent over loopback did not arrive; is UDP blocked?")
		case err != nil:
			return nil, err
		case from.String() == l.other.socket.LocalAddr().String():
			packets = append(packets, packet[:n])
			l.expected--
		}
	}
	return packets, nil
}
