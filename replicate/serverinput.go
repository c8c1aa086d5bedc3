package replicate

import (
	"slices"

	"github.com/muster/muster/replicate/internal/fifo"
	"github.com/muster/muster/replicate/internal/wire"
)

// An inputPump moves a Server's inputs to its World's inbox, once a tick. It does so as late as
// it can, when they are first asked for, so that those that came since the last Tick are in time.
type inputPump struct {
	server *Server
	box    *inbox
	filled bool
	stale  func(label) bool
}

func (p *inputPump) start(s *Server) {
	if p.server = s; len(s.rules.of(wire.InputUse)) == 0 {
		return
	}
	p.box = inboxFor(s.rules)
	p.box.pumps = append(p.box.pumps, p)
	p.stale = func(l label) bool {
		return l.from.Client != nil && l.from.Client.server.table.Tick-l.tick > wire.Window
	}
}

func (p *inputPump) stop() {
	if p.box != nil {
		p.box.pumps = slices.DeleteFunc(p.box.pumps, func(other *inputPump) bool { return other == p })
		p.dropDue(func(l label) bool { return l.from.Client != nil && l.from.Client.server == p.server })
	}
}

// dropDue drops inputs from the inbox, from the oldest of each type on.
func (p *inputPump) dropDue(old func(label) bool) {
	for _, b := range p.server.rules.of(wire.InputUse) {
		p.box.queues[b.goType].dropWhile(old)
	}
}

func (p *inputPump) fill() {
	if p.filled {
		return
	}
	p.filled = true
	s := p.server
	for _, c := range s.clients {
		in := &c.inputs
		for range in.due(s.rules.limits.CatchUpTicks) {
			if in.taken++; p.box != nil {
				p.box.push(in.readers, in.frames.first(), label{from: Sender{Client: c, Tick: in.taken}, tick: s.table.Tick})
			}
			in.frames.drop()
		}
	}
}

func (p *inputPump) endTick() {
	for _, c := range p.server.clients {
		c.inputs.acted = c.inputs.taken
	}
	p.fill()
	p.dropDue(p.stale)
	p.filled = false
}

// clientInputs is one client's input on its way to the inbox. Its ticks are numbered from 1.
type clientInputs struct {
	readers  []*reader
	declared bool
	frames   frameQueue
	taken    uint64 // This many have gone to the inbox,
	acted    uint64 // and this many had before the last Tick.

	credit    float64 // This is how many it may yet have acted on.
	waited    int     // For this many ticks, some has been left waiting.
	creations creations
}

func (in *clientInputs) received() uint64 { return in.taken + uint64(in.frames.len()) }

// declare takes the list of the client's types of input.
func (in *clientInputs) declare(rules *ruleSet, schema []byte) error {
	if in.declared {
		return nil
	}
	// There are no warnings, since a stranger would decide what is logged.
	_, readers, err := rules.match(schema, noWarning, wire.InputUse)
	if err == nil {
		in.readers, in.declared = readers, true
	}
	return err
}

// receive takes the number of a tick, and the frames from that one on. On an error it takes none.
func (in *clientInputs) receive(data []byte) error {
	if len(data) == 0 || !in.declared {
		return nil
	}
	r := wire.NewReader(data)
	first := r.Number()
	frames, next := r.Rest(), first
	for ; len(r.Rest()) > 0; next++ {
		if next > in.taken+wire.Window {
			return errInputRate
		}
		if frame := r.Sized(); next > in.received() && first <= in.received()+1 {
			if err := checkFrame(in.readers, frame); err != nil {
				return err
			}
		}
	}
	if err := r.End(); err != nil {
		return err
	}
	r = wire.NewReader(frames)
	for tick := first; tick < next; tick++ {
		if frame := r.Sized(); tick == in.received()+1 {
			in.frames.add(frame)
		}
	}
	return nil
}

// The pace at which input is acted on.
const (
	// slack is how many ticks of input may wait, to even out the times at which they come.
	slack = 2
	// patience is after how many ticks with some waiting, one more is taken to cut the delay.
	patience = 32
	// earning is the credit for each tick. It allows for a client whose clock is a little fast.
	earning = 1 + 1.0/64
)

// due returns how many frames to act on in this tick.
func (in *clientInputs) due(most int) int {
	in.credit = min(in.credit+earning, wire.Window)
	n := max(1, in.frames.len()-slack)
	if in.waited++; in.frames.len() <= 1 {
		in.waited = 0
	} else if in.waited >= patience {
		n, in.waited = n+1, 0
	}
	n = min(n, most, in.frames.len(), int(in.credit))
	in.credit -= float64(n)
	return n
}

type frameQueue struct {
	bytes fifo.Queue[byte]
	sizes fifo.Queue[int]
}

func (q *frameQueue) len() int { return q.sizes.Len() }

func (q *frameQueue) add(frame []byte) {
	q.bytes.PushAll(frame)
	q.sizes.Push(len(frame))
}

func (q *frameQueue) first() []byte { return q.bytes.Items()[:q.sizes.Items()[0]] }

func (q *frameQueue) drop() {
	q.bytes.Drop(q.sizes.Pop())
}
