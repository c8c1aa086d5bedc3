package main

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muster/muster/cluster"
)

// figures collects what the workers say while the game is played.
type figures struct {
	handovers, takeovers, loads, pauses []time.Duration
	delayed                             int
	orphans                             map[string]time.Time // These zones' workers were killed then.

	zones   map[run]cluster.Stats // These are the last seen,
	workers map[*process]nats.Statistics
	sent    cluster.Stats // and these are the sums of what they have grown by.
	traffic nats.Statistics
}

// A run is a zone's time on one worker.
type run struct {
	zone  string
	began int64
}

func newFigures() *figures {
	return &figures{orphans: map[string]time.Time{}, zones: map[run]cluster.Stats{}, workers: map[*process]nats.Statistics{}}
}

func (f *figures) add(p *process) {
	f.handovers, f.delayed = append(f.handovers, p.last.Handovers...), f.delayed+p.last.Delayed
	now := p.last.Traffic
	if old, seen := f.workers[p]; seen {
		f.traffic.InBytes += now.InBytes - old.InBytes
		f.traffic.OutBytes += now.OutBytes - old.OutBytes
		f.traffic.InMsgs += now.InMsgs - old.InMsgs
		f.traffic.OutMsgs += now.OutMsgs - old.OutMsgs
	}
	f.workers[p] = now
	for _, z := range p.last.Zones {
		if !z.Began.IsZero() {
			f.addZone(z)
		}
	}
}

func (f *figures) addZone(z zoneStatus) {
	key, now := run{z.Name, z.Began.UnixNano()}, z.Stats
	if old, seen := f.zones[key]; seen {
		f.sent.JournalBytes += now.JournalBytes - old.JournalBytes
		f.sent.CheckpointBytes += now.CheckpointBytes - old.CheckpointBytes
		f.sent.BorderBytes += now.BorderBytes - old.BorderBytes
		if now.Checkpoints > old.Checkpoints {
			f.pauses = append(f.pauses, now.CheckpointPause)
		}
	}
	f.zones[key] = now
	if killed, ok := f.orphans[z.Name]; ok && z.Began.After(killed) {
		f.takeovers, f.loads = append(f.takeovers, z.Began.Sub(killed)), append(f.loads, now.LoadTime)
		delete(f.orphans, z.Name)
	}
}

func percentile(times []time.Duration, p int) time.Duration {
	slices.Sort(times)
	return times[(len(times)*p+99)/100-1].Round(10 * time.Microsecond)
}

func (f *figures) print(out io.Writer, played, lease time.Duration) {
	if len(f.handovers) > 0 {
		fmt.Fprintf(out, "handover: median %v, 99th percentile %v, over %d with a tick of %v; %d more waited for a zone to move\n",
			percentile(f.handovers, 50), percentile(f.handovers, 99), len(f.handovers), tick, f.delayed)
	}
	if len(f.takeovers) > 0 {
		fmt.Fprintf(out, "takeover: median %v, longest %v, over %d with a lease of %v; the longest load took %v\n",
			percentile(f.takeovers, 50), percentile(f.takeovers, 100), len(f.takeovers), lease, percentile(f.loads, 100))
	} else {
		fmt.Fprintln(out, "takeover: none; try -kill")
	}
	if len(f.pauses) > 0 {
		fmt.Fprintf(out, "checkpoint: holds a frame for a median of %v, over %d\n", percentile(f.pauses, 50), len(f.pauses))
	}
	rate := func(n uint64) float64 { return float64(n) / played.Seconds() / float64(len(grid.Zones())) }
	fmt.Fprintf(out, "each zone and second: sends %.0f kB in %.0f messages (checkpoints %.0f, journal %.0f, borders %.0f kB), and gets %.0f kB in %.0f\n",
		rate(f.traffic.OutBytes)/1000, rate(f.traffic.OutMsgs), rate(f.sent.CheckpointBytes)/1000, rate(f.sent.JournalBytes)/1000,
		rate(f.sent.BorderBytes)/1000, rate(f.traffic.InBytes)/1000, rate(f.traffic.InMsgs))
}
