package replicate

import (
	"slices"
	"weak"

	"github.com/muster/muster/internal/probe"
)

// Stats are the figures of one Client.
type Stats struct {
	// RoundTrip is the whole ticks that pass between a Send and its acknowledgement, smoothed.
	RoundTrip float64
	// Loss is the share, from 0 to 1, of about the last 128 packets that were never
	// acknowledged, or were overtaken by two ticks or more.
	Loss float64
	// Silence is the ticks since the client was last heard from.
	Silence int
	// Entities is how many it sees.
	Entities int
	// Waiting is how many changed entities the last Send left for later.
	Waiting int
	// Inputs is how many ticks of its input have come, and are not yet due.
	Inputs int
	// LastBytes is the size of the last Send.
	LastBytes int
	// Packets and Bytes count all that it has been sent.
	Packets, Bytes uint64
	// BytesByType has the bytes that went to each type, under its name, and to parents
	// under "(parent)". The rest of Bytes went to headers, ids and the list of types, and to
	// repeating large values and reliable events.
	BytesByType map[string]uint64
}

// Stats returns the client's figures. It allocates a map.
func (c *Client) Stats() Stats {
	s, table := c.sender, c.server.table
	stats := Stats{
		RoundTrip: s.RoundTrip(), Loss: s.Loss(), Silence: int(table.Tick - c.heard), Entities: s.Entities(),
		Waiting: s.Waiting, Inputs: c.inputs.frames.len(), LastBytes: s.LastBytes, Packets: s.Packets, Bytes: s.Bytes,
		BytesByType: map[string]uint64{},
	}
	for i, bits := range s.Bits {
		if bits > 0 {
			column := &table.Schema.Columns[i]
			name := column.Name
			if b := c.server.rules.named(column.Use, name); b != nil && b.typ != nil {
				name = b.typ.Name()
			}
			stats.BytesByType[name] += (bits + 7) / 8
		}
	}
	return stats
}

// showToInspector lists s among its World's servers until it is closed or dropped.
func (s *Server) showToInspector() {
	servers, self := probe.ServersOf.Of(s.rules.world), weak.Make(s)
	servers.List = slices.DeleteFunc(servers.List, func(find func() any) bool { return find() == nil })
	servers.List = append(servers.List, func() any {
		if s := self.Value(); s != nil && !s.closed {
			return s
		}
		return nil
	})
}
