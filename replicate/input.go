package replicate

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"sync"

	"github.com/google/uuid"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate/internal/wire"
)

// Inputs yields the inputs of type T that are due, with where each is from, and takes them.
// Each comes once, and one client's in the order sent.
//
// In a Server's World, one tick of each client's input is due at each tick, and more while
// it catches up. Those that go unread are kept for 128 ticks. In a Mirror's World, the
// client's own are due during [Mirror.Predict]. So one system serves both ends.
//
// Systems that run side by side may call it. It panics if no Server or Mirror of w has an
// [Input] rule for T.
func Inputs[T any](w *registry.World) iter.Seq2[Sender, T] {
	return func(yield func(Sender, T) bool) { eachInput(w, yield) }
}

func eachInput[T any](w *registry.World, yield func(Sender, T) bool) {
	box := inboxes.Of((*core.World)(w))
	q, ok := box.open(reflect.TypeFor[T]()).(*typedQueue[T])
	if !ok {
		panic(failed("Inputs", fmt.Errorf("%w, in any Server or Mirror of this World", undeclared(wire.InputUse, reflect.TypeFor[T]()))))
	}
	for {
		box.mu.Lock()
		item, ok := q.pop()
		box.mu.Unlock()
		if c := item.from.Client; c != nil {
			item.from.Avatar = c.Avatar()
		}
		if !ok || !yield(item.from, item.value) {
			return
		}
	}
}

// An inbox has the inputs that are due in one World.
type inbox struct {
	core.Exempt
	mu     sync.Mutex
	queues map[reflect.Type]queue
	pumps  []*inputPump
}

var inboxes = core.NewKind[inbox]()

// inboxFor returns the World's inbox, with a queue for each of some rules' inputs.
func inboxFor(rules *ruleSet) *inbox {
	box := inboxes.Of(rules.world)
	if box.queues == nil {
		box.queues = map[reflect.Type]queue{}
	}
	for _, b := range rules.of(wire.InputUse) {
		if box.queues[b.goType] == nil {
			box.queues[b.goType] = b.newQueue()
		}
	}
	return box
}

// open brings in what is due, and returns the queue of a type, or nil.
func (box *inbox) open(goType reflect.Type) queue {
	box.mu.Lock()
	defer box.mu.Unlock()
	for _, pump := range box.pumps {
		pump.fill()
	}
	return box.queues[goType]
}

// push makes the inputs of a frame that has passed checkFrame due.
func (box *inbox) push(readers []*reader, frame []byte, l label) {
	for r := wire.NewReader(frame); len(r.Rest()) > 0; l.from.index++ {
		reader := readers[r.Number()]
		box.queues[reader.goType].push(reader, r.Sized(), l)
	}
}

// A frame is one tick of a client's input: for each value, its column and then its bytes.
func appendToFrame(frame []byte, column int, value []byte) []byte {
	return savefile.AppendString(wire.AppendNumbers(frame, uint64(column)), value)
}

// checkFrame returns an error unless a frame is one that the rules allow.
func checkFrame(readers []*reader, frame []byte) error {
	for _, r := range readers {
		r.inFrame = 0
	}
	for r := wire.NewReader(frame); len(r.Rest()) > 0; {
		column, value := r.Number(), r.Sized()
		if r.Err() != nil || column >= uint64(len(readers)) {
			return wire.Damaged("it has an input of no known type")
		}
		reader := readers[column]
		if reader.inFrame++; reader.inFrame > reader.perTick {
			return fmt.Errorf("%w: %v comes more than %d times in one tick; see PerTick", ErrIncompatible, reader, reader.perTick)
		}
		if err := reader.checkUntrusted(value); err != nil {
			return err
		}
		if _, finite := skipFinite(reader.layout, value); !finite {
			return wire.Damaged("%v %w", reader, errNotFinite)
		}
	}
	return nil
}

var errNotFinite = errors.New("holds a NaN or an infinity")

// skipFinite returns the bytes after a well-formed value, unless it has a float that is not finite.
func skipFinite(l *savefile.Layout, data []byte) (rest []byte, finite bool) {
	switch finite = true; {
	case l.Kind.IsFloat():
		return data[l.Width:], isFinite(savefile.Value{Layout: l, Data: data}.Float())
	case l.Kind < savefile.Array || l.IsEmpty():
		_, data = savefile.Cut(l, data)
	case l.Kind == savefile.Struct:
		for i := 0; i < len(l.Fields) && finite; i++ {
			data, finite = skipFinite(l.Fields[i].Layout, data)
		}
	default:
		var n int
		for n, data = savefile.CutLen(l, data); n > 0 && finite; n-- {
			if l.Key != nil {
				data, finite = skipFinite(l.Key, data)
			}
			if finite {
				data, finite = skipFinite(l.Elem, data)
			}
		}
	}
	return data, finite
}

// A Sender says who sent an input, and in which tick.
type Sender struct {
	// Client sent it. It is nil in a Mirror's World.
	Client *Client
	// Avatar is the client's avatar, which may be zero or dead.
	Avatar registry.Entity
	// Tick numbers the client's ticks of input, from 1 for each connection.
	Tick uint64

	index  int // This is the input's place in its tick.
	mirror *Mirror
}

// Create makes an entity that the input brings about, such as a shot, and that the client
// owns. It gets the same id at both ends, provided that both make the same calls for this
// input. So the one that the client predicted becomes the server's, or goes if the server
// made none.
//
// It is a structural change, and panics where [registry.World.Create] would.
func (s Sender) Create() registry.Entity {
	switch {
	case s.mirror != nil:
		return registry.Entity(s.mirror.predictor.create(s))
	case s.Client == nil:
		panic(errors.New("replicate: Create: this Sender did not come from Inputs"))
	}
	server := s.Client.server
	id := s.Client.inputs.creations.next(server.id, s.Client.connection, s)
	if server.rules.world.Adopt(id) != nil {
		id = server.rules.world.Create()
	}
	s.Client.Own(registry.Entity(id))
	return registry.Entity(id)
}

// creations counts the calls of Create for the latest input.
type creations struct {
	tick     uint64
	index, n int
}

// next returns a version 8 UUID that follows from the connection, the input and the count.
func (c *creations) next(server, connection uint32, f Sender) core.ID {
	if c.tick != f.Tick || c.index != f.index {
		*c = creations{tick: f.Tick, index: f.index}
	}
	c.n++
	sum := sha256.Sum256(wire.AppendNumbers(make([]byte, 0, 64), uint64(server), uint64(connection), f.Tick, uint64(f.index), uint64(c.n)))
	sum[6], sum[8] = sum[6]&0x0f|0x80, sum[8]&0x3f|0x80
	return core.IDFromUUID(uuid.UUID(sum[:16]))
}

// errInputRate is a client that is further ahead of the server than it may be.
var errInputRate = wire.Full("more than %d ticks of input are waiting; the server is away, or the client ticks faster than it does", wire.Window)
