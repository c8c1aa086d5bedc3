package main

import (
	"fmt"
	"io"
	"time"

	"github.com/muster/muster/replicate"
)

// traffic sums up connections, each from the tick at which it joined to that at which it is added.
type traffic struct {
	joins       int
	clientTicks int64
	bytes       uint64
}

func (t *traffic) join(tick uint64) {
	t.joins++
	t.clientTicks -= int64(tick)
}

func (t *traffic) add(c *replicate.Client, tick uint64) {
	t.clientTicks += int64(tick)
	t.bytes += c.Stats().Bytes
}

// report prints what the server's ticks have cost so far.
func report(out io.Writer, s *server) {
	total := s.traffic
	var clients, entities, roundTrip float64
	for c := range s.source.Clients() {
		total.add(c, s.source.Ticks())
		stats := c.Stats()
		clients, entities, roundTrip = clients+1, entities+float64(stats.Entities), roundTrip+stats.RoundTrip
	}
	clients = max(1, clients)
	bytes := float64(total.bytes) / float64(max(1, total.clientTicks))
	fmt.Fprintf(out, "ticks: %d\n", s.source.Ticks())
	fmt.Fprintf(out, "connections: %d, with a round trip of %.1f ticks\n", total.joins, roundTrip/clients)
	fmt.Fprintf(out, "entities in sight of each client: %.0f\n", entities/clients)
	fmt.Fprintf(out, "bytes for each client and tick: %.0f (%.1f kB a second)\n", bytes, bytes*tickRate/1000)

	times := s.systems.Timings()
	fmt.Fprintf(out, "tick time: median %s, 95th percentile %s, longest %s\n",
		milliseconds(times.Percentile(50)), milliseconds(times.Percentile(95)), milliseconds(times.Frame.Max))
	for _, info := range times.Systems {
		fmt.Fprintf(out, "  %-8s %9s on average\n", info.Name, milliseconds(info.Timing.Total/time.Duration(max(1, info.Timing.Runs))))
	}
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }
