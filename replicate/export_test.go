package replicate

import "github.com/muster/muster/replicate/internal/sender"

// ConnectAt is Connect, for a Server that has been running for so many ticks and a client
// that has been sent so many packets.
func ConnectAt(s *Server, n uint64) *Client {
	s.table.Tick = n
	c := s.Connect()
	c.sender = sender.New(s.shared, n)
	return c
}

// FixID makes a new Server's packets the same on every run.
func FixID(s *Server) { s.id, s.lastClosed = 0x01020304, 0 }
