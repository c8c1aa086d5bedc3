package replicate

import (
	"fmt"

	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/replicate/internal/wire"
)

// SendInput adds a value to the client's present tick of input, which [Mirror.Predict] ends
// or, in a game that does not predict, [Mirror.Send]. The server
// acts on one such tick for each of its own, so make them at its rate.
//
// It fails for a type with no [Input] rule, for a NaN or an infinity, and with ErrTooLarge if the
// tick would not fit in a packet. It fails with registry.ErrFull if the tick has as many of
// the type as [PerTick] allows, or if 128 ticks are waiting for the server. Input that a
// connection had not delivered when it ended is dropped.
func SendInput[T any](m *Mirror, v T) error {
	b, err := declared[T](m.rules, wire.InputUse)
	if err == nil && m.closed {
		err = ErrClosed
	}
	if err == nil {
		m.inputs.encoded, err = encode(b, m.inputs.encoded[:0], v)
	}
	if err == nil {
		err = m.inputs.add(b, m.rules.limits.smallValue())
	}
	return failed("SendInput", err)
}

// mirrorInputs is a client's input, kept until the server has acted on it. Its ticks are
// numbered from 1.
type mirrorInputs struct {
	schema  []byte
	readers []*reader // These read it back, for prediction.
	open    []byte    // This is the frame of the tick that has not ended.
	frames  [keptFrames][]byte
	encoded []byte

	ended    uint64
	received uint64 // The server has this many,
	acted    uint64 // and has acted on this many.
}

// keptFrames covers those that wait, and as many again for an entity whose record is overdue.
const keptFrames = 2 * wire.Window

func (in *mirrorInputs) init(rules *ruleSet) error {
	var schema wire.Schema
	rules.addColumns(&schema, wire.InputUse)
	in.schema = schema.Append(nil)
	if limit := rules.limits.PacketSize - 10; len(in.schema) > limit {
		return fmt.Errorf("%w: the names and fields of the inputs take %d bytes, and Limits.PacketSize leaves %d", ErrTooLarge, len(in.schema), limit)
	}
	var err error
	_, in.readers, err = rules.match(in.schema, noWarning, wire.InputUse)
	return err
}

// restart forgets a connection's input.
func (in *mirrorInputs) restart() { in.ended, in.received, in.acted = 0, 0, 0 }

func (in *mirrorInputs) isFull() bool { return in.ended-in.acted >= wire.Window }

// add adds in.encoded to the open frame.
func (in *mirrorInputs) add(b *binding, limit int) error {
	_, finite := skipFinite(b.codec.Layout, in.encoded)
	switch longer := appendToFrame(in.open, b.column, in.encoded); {
	case !finite:
		return fmt.Errorf("%v %w", b, errNotFinite)
	case in.isFull():
		return errInputRate
	case in.count(b) >= b.perTick:
		return wire.Full("this tick has %d of %v already; see PerTick", b.perTick, b)
	case len(longer) > limit:
		return fmt.Errorf("%w: %v makes %d bytes of input in this tick, and Limits.PacketSize leaves %d", ErrTooLarge, b, len(longer), limit)
	default:
		in.open = longer
		return nil
	}
}

// count returns how many values of a type the open frame has.
func (in *mirrorInputs) count(b *binding) (n int) {
	for r := wire.NewReader(in.open); len(r.Rest()) > 0; r.Sized() {
		if r.Number() == uint64(b.column) {
			n++
		}
	}
	return n
}

// end ends the open frame, which there must be room for.
func (in *mirrorInputs) end() {
	in.ended++
	kept := &in.frames[in.ended%keptFrames]
	*kept, in.open = in.open, (*kept)[:0]
}

func (in *mirrorInputs) frame(tick uint64) []byte { return in.frames[tick%keptFrames] }

// oldest returns the earliest tick after which every frame is kept.
func (in *mirrorInputs) oldest() uint64 { return in.ended - min(in.ended, keptFrames) }

// appendFrom appends a tick's number and the frames from there on, as far as they fit in a
// buf of limit bytes. It returns the first that it left out.
func (in *mirrorInputs) appendFrom(buf []byte, tick uint64, limit int) (_ []byte, next uint64) {
	for longer := wire.AppendNumbers(buf, tick); tick <= in.ended; tick++ {
		if longer = savefile.AppendString(longer, in.frame(tick)); len(longer) > limit {
			break
		}
		buf = longer
	}
	return buf, tick
}
