//go:build unix

package faults

import (
	"fmt"
	"slices"
	"time"

	"github.com/muster/muster/registry"
)

// An oracle says what a census must find. It goes only by what the game has seen.
type oracle struct {
	entities map[registry.Entity]bool // These have been in the first census, or have arrived somewhere.
	letters  map[uint64]bool          // These have been received, so they were committed.
	sent     map[sender][]uint64      // These must be received unless their sender fails first.

	arrivals map[string]int
	visits   map[visit]int
	returns  int // This counts the arrivals of entities that had arrived in the same zone before.
	frames   map[string][]uint64
	slowest  time.Duration // This is the longest that a handover has taken,
	silence  time.Duration // and this the longest time with no arrival at all.
	latest   time.Time
}

type sender struct {
	worker *member
	zone   string
}

type visit struct {
	entity registry.Entity
	zone   string
}

func newOracle() oracle {
	return oracle{
		entities: map[registry.Entity]bool{}, letters: map[uint64]bool{}, sent: map[sender][]uint64{},
		arrivals: map[string]int{}, visits: map[visit]int{}, frames: map[string][]uint64{},
	}
}

func (o *oracle) hear(m *member, e event) {
	switch e.Kind {
	case played:
		o.frames[e.Zone] = append(o.frames[e.Zone], e.Number)
	case sent:
		o.sent[sender{m, e.Zone}] = append(o.sent[sender{m, e.Zone}], e.Number)
	case received:
		o.letters[e.Number] = true
	case lostLease:
		o.excuse(m, e.Zone)
	case arrived:
		o.arrive(e)
	}
}

func (o *oracle) expect(entities []registry.Entity) {
	for _, e := range entities {
		o.entities[e] = true
	}
}

func (o *oracle) arrive(e event) {
	o.expect(e.Entities)
	o.arrivals[e.Zone]++
	v := visit{e.Entities[0], e.Zone}
	if o.visits[v]++; o.visits[v] > 1 {
		o.returns++
	}
	if !o.latest.IsZero() {
		o.silence = max(o.silence, time.Since(o.latest))
	}
	o.slowest, o.latest = max(o.slowest, time.Since(e.Sent)), time.Now()
}

// excuse is for a zone that has ended on a worker without a last checkpoint.
func (o *oracle) excuse(m *member, zone string) { delete(o.sent, sender{m, zone}) }

// check returns what is wrong with a census.
func (o *oracle) check(counts map[string]*count) (problems []string) {
	entities, letters := map[registry.Entity][]string{}, map[uint64][]string{}
	for e := range o.entities {
		entities[e] = nil
	}
	for number := range o.letters {
		letters[number] = nil
	}
	for _, numbers := range o.sent {
		for _, number := range numbers {
			letters[number] = nil
		}
	}
	for zone, c := range counts {
		for _, e := range c.Entities {
			entities[e] = append(entities[e], zone)
		}
		for _, number := range c.Receipts {
			letters[number] = append(letters[number], zone)
		}
		if c.IsBusy {
			problems = append(problems, fmt.Sprintf("zone %q has handovers or messages that wait", zone))
		}
	}
	return slices.Concat(problems, notOnce("entity", entities), notOnce("the receipt of letter", letters))
}

func notOnce[K comparable](what string, places map[K][]string) (problems []string) {
	for key, zones := range places {
		if len(zones) != 1 {
			problems = append(problems, fmt.Sprintf("%s %v exists %d times %v", what, key, len(zones), zones))
		}
	}
	slices.Sort(problems)
	return problems
}
