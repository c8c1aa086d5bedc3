package replicate

import (
	"cmp"
	"errors"
	"fmt"
)

// Limits is the [Rule] that bounds what each end accepts. Give both the same. A field
// that is zero has its default.
type Limits struct {
	// PacketSize is the most bytes in a packet, from 128 to 65,507. The default is 1,200.
	PacketSize int
	// MessageSize is the most bytes in one entity, in all the resources together, or in a
	// reliable event, from 4 KiB to 256 MiB. The default is 8 MiB.
	MessageSize int
	// Entities is the most that a Mirror takes. The default is 1,048,576.
	Entities int
	// Clients is the most that a Server has at once. The default is 4,096.
	Clients int
	// CatchUpTicks is the most ticks of one client's input that the Server acts on in one
	// of its own, to catch up after a delay. The default is 4.
	CatchUpTicks int
}

func (l Limits) addTo(s *ruleSet) error {
	in := func(name string, field *int, given, least, most int) error {
		if *field = cmp.Or(given, *field); *field < least || *field > most {
			return fmt.Errorf("the field Limits.%s is %d, and must be from %d to %d", name, given, least, most)
		}
		return nil
	}
	return errors.Join(
		in("PacketSize", &s.limits.PacketSize, l.PacketSize, 128, 65_507),
		in("MessageSize", &s.limits.MessageSize, l.MessageSize, 4<<10, 256<<20),
		in("Entities", &s.limits.Entities, l.Entities, 1, 1<<28),
		in("Clients", &s.limits.Clients, l.Clients, 1, 1<<24),
		in("CatchUpTicks", &s.limits.CatchUpTicks, l.CatchUpTicks, 1, 128),
	)
}

var defaultLimits = Limits{PacketSize: 1200, MessageSize: 8 << 20, Entities: 1 << 20, Clients: 4096, CatchUpTicks: 4}

// smallValue returns the most bytes of input in a tick, or in an unreliable event. That
// many fit in a packet beside any header.
func (l *Limits) smallValue() int { return l.PacketSize - 64 }

// streamMessage bounds a message on the stream. A record can be longer than the values in it.
func (l *Limits) streamMessage() int { return 3 * l.MessageSize }
