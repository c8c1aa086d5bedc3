package ws

import (
	"bytes"
	"errors"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
)

var smallPackets = replicate.Limits{PacketSize: 128}

// A deafSocket has a message to read every millisecond, and never finishes a write.
type deafSocket struct {
	aborted chan struct{}
	once    sync.Once
}

func (s *deafSocket) read(int) ([]byte, error) {
	time.Sleep(time.Millisecond)
	return appendFrame(nil, make([]byte, 98)), nil
}

func (s *deafSocket) write([]byte) error {
	<-s.aborted
	return net.ErrClosed
}

func (s *deafSocket) close(closeCode, string) {}
func (s *deafSocket) abort()                  { s.once.Do(func() { close(s.aborted) }) }

func TestStalledWriteTimesOutAndQueueIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, start := newLink(smallPackets, 1050, time.Second), time.Now()
		l.send(appendFrame(nil, []byte("packet")))
		l.run(&deafSocket{aborted: make(chan struct{})})
		if took := time.Since(start); !errors.Is(l.ended(), ErrTimeout) || took != time.Second+closeGrace {
			t.Errorf("it ended with %v after %v of simulated time", l.ended(), took)
		}
		if frames := l.receive(); len(frames) != 1000 || checkMessage(frames) != nil {
			t.Errorf("%d bytes waited, want ten whole frames", len(frames))
		}
	})
}

func TestBucket(t *testing.T) {
	b, now := bucket{rate: 10}, time.Now()
	if !b.spend(20, now) || !b.spend(5, now.Add(time.Second/2)) || b.spend(1, now.Add(time.Second/2)) {
		t.Error("a bucket must allow its burst, then its rate, and no more")
	}
	if b.spend(21, now.Add(time.Hour)) {
		t.Error("a long silence earns more than the burst")
	}
}

func TestImpairment(t *testing.T) {
	im, now := newImpairment(DialConfig{Loss: 0.25, Delay: time.Second}, 0), time.Now()
	frame := appendFrame(nil, []byte("ab"))
	if len(im.passAt(bytes.Repeat(frame, 1000), now))+len(im.passAt(nil, now.Add(time.Second-1))) > 0 {
		t.Error("packets came early")
	}
	if n := bytes.Count(im.passAt(frame, now.Add(time.Second)), frame); n < 700 || n > 800 {
		t.Errorf("%d of 1,000 packets came", n)
	}
	if im.clear(); len(im.passAt(nil, now.Add(time.Hour))) > 0 {
		t.Error("a packet outlasted clear")
	}
}

func FuzzFraming(f *testing.F) {
	f.Add(appendFrame(appendFrame(nil, []byte("one")), []byte("two")))
	f.Add([]byte{255, 255, 0})
	f.Fuzz(func(t *testing.T, message []byte) {
		if checkMessage(message) != nil {
			return
		}
		var again []byte
		for rest := message; len(rest) > 0; {
			var packet []byte
			packet, rest = firstFrame(rest)
			again = appendFrame(again, packet)
		}
		if !bytes.Equal(again, message) {
			t.Errorf("%x became %x", message, again)
		}
	})
}

// The test takes the place of the sockets, so only what the game's goroutine allocates is counted.
func TestSteadyTickAllocatesNothing(t *testing.T) {
	type counter struct{ N int }
	near, far := registry.NewWorld(), registry.NewWorld()
	err := errors.Join(registry.Define[counter](near, "counter"), registry.Define[counter](far, "counter"))
	server, serverErr := replicate.NewServer(near, replicate.Component[counter]())
	mirror, mirrorErr := replicate.NewMirror(far, replicate.Component[counter]())
	if err := errors.Join(err, serverErr, mirrorErr); err != nil {
		t.Fatal(err)
	}
	e := near.Create()
	registry.Add(near, e, counter{})
	h, m := NewHandler(server, Config[int]{}), &member[int]{link: newLink(server.Limits(), waitingBytes, time.Hour)}
	h.lobby.add(m)
	c := &Conn{mirror: mirror, link: newLink(server.Limits(), waitingBytes, time.Hour)}
	c.emit = func(packet []byte) { c.frames = appendFrame(c.frames, packet) }
	carry := func(from, to *link) {
		to.in.put(from.out.take(), to.inLimit)
		from.unwritten.Store(0)
	}
	tick := func() {
		h.Receive()
		registry.Get[counter](near, e).N++
		err := server.Tick()
		h.Send()
		carry(m.link, c.link)
		if err := errors.Join(err, c.Receive()); err != nil {
			t.Fatal(err)
		}
		c.Send()
		carry(c.link, m.link)
	}
	for range 300 {
		tick()
	}
	if n := testing.AllocsPerRun(100, tick); n > 0 || *registry.Get[counter](far, e) != *registry.Get[counter](near, e) {
		t.Errorf("a tick allocates %v times, and the mirror has %v", n, registry.Get[counter](far, e))
	}
}
