// Package finder asks the zones which of them has an entity. There is no directory, so a
// handover costs nothing here, and only a sender that does not know has to ask.
//
// A first round is answered only by a zone that has one of the entities. If none does, a roll
// call follows, which every zone answers. It proves that an entity is nowhere, because
//
//   - a zone first takes in all that its inbox held when the call came, and
//   - it says that an entity is moving unless its handover was delivered a whole Window ago,
//     while the asker drops a roll call that has taken longer than that.
package finder

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muster/muster/cluster/internal/broker"
	"github.com/muster/muster/cluster/internal/codec"
	"github.com/muster/muster/registry"
)

// A Question goes to every zone.
type Question struct {
	Asker    string
	Round    uint64
	RollCall bool
	Entities []registry.Entity
}

// An Answer is one zone's.
type Answer struct {
	Round        uint64
	Zone         string
	Here, Moving []registry.Entity
	Window       time.Duration // It is 0 unless this answers a roll call.
}

var (
	questions = codec.Must[Question]("muster.cluster.Question")
	answers   = codec.Must[Answer]("muster.cluster.Answer")
)

// A Result says where an entity was. The Zone is empty if it is in none.
type Result struct {
	Entity registry.Entity
	Zone   string
}

// A Finder asks and answers for one worker. It is safe for concurrent use.
type Finder struct {
	conn   *broker.Conn
	id     string
	tick   time.Duration
	zones  func() []string
	report func(error)
	wake   chan struct{}
	// replies has what the zones' frames have answered. They never wait for it.
	replies chan reply

	mu       sync.Mutex
	searches map[registry.Entity]*search
	rounds   map[uint64]*round
	count    uint64
	blocked  time.Time // Since then no roll call has been answered by all, or been reported.
}

type reply struct {
	asker  string
	answer Answer
}

type search struct {
	clients map[*Client]bool
	since   uint64 // No earlier round counts.
	tries   int
	due     time.Time
}

type round struct {
	began   time.Time
	window  time.Duration
	silent  map[string]bool // These zones have yet to answer.
	unfound map[registry.Entity]bool
}

// Start has hear called with every worker's Questions. It must not block. The function zones
// gives those that a roll call needs.
func Start(conn *broker.Conn, tick time.Duration, zones func() []string, hear func(Question), report func(error)) (*Finder, error) {
	f := &Finder{
		conn: conn, id: rand.Text(), tick: tick, zones: zones, report: report, wake: make(chan struct{}, 1), replies: make(chan reply, 1024),
		searches: map[registry.Entity]*search{}, rounds: map[uint64]*round{},
	}
	_, err := conn.NATS.Subscribe(conn.Under("find"), func(m *nats.Msg) {
		if q, err := questions.Decode(m.Data); err != nil {
			report(fmt.Errorf("%w: on %s: %w", broker.ErrBadMessage, m.Subject, err))
		} else if !strings.ContainsFunc(q.Asker, func(r rune) bool { return r < '0' || r > 'Z' || r == '>' }) {
			hear(q)
		}
	})
	if err == nil {
		_, err = conn.NATS.Subscribe(conn.Under("found."+f.id), func(m *nats.Msg) {
			if a, err := answers.Decode(m.Data); err != nil {
				report(fmt.Errorf("%w: on %s: %w", broker.ErrBadMessage, m.Subject, err))
			} else if broker.CheckZone(a.Zone) == nil {
				f.take(a)
			}
		})
	}
	return f, err
}

// Answer does not wait. What is dropped is asked again.
func (f *Finder) Answer(q Question, a Answer) {
	a.Round = q.Round
	broker.Offer(f.replies, reply{q.Asker, a})
}

// Run returns when ctx ends.
func (f *Finder) Run(ctx context.Context) {
	ticks := time.Tick(f.tick)
	for {
		select {
		case <-ctx.Done():
			return
		case r := <-f.replies:
			_ = f.conn.NATS.Publish(f.conn.Under("found."+r.asker), answers.MustEncode(r.answer))
			continue
		case <-f.wake:
		case <-ticks:
		}
		for _, q := range f.due() {
			if q.RollCall {
				f.beginRollCall(q)
			}
			_ = f.conn.NATS.Publish(f.conn.Under("find"), questions.MustEncode(q))
		}
		if silent := f.expire(); len(silent) > 0 {
			f.report(fmt.Errorf("messages or new players wait for %d zones that do not answer, such as %q; "+
				"if one is gone for good, put it in Config.Retired", len(silent), silent[:min(len(silent), 5)]))
		}
	}
}

const (
	perQuestion   = 2048 // This many entities take 32 KiB.
	quickTries    = 3    // These come a tick apart, for an entity that is between two zones.
	longestPause  = time.Second
	roundLife     = 30 * time.Second
	complainAfter = 4 // This many Windows are longer than a takeover.
)

// due starts the rounds for the searches whose time has come.
func (f *Finder) due() (list []Question) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now, open := time.Now(), map[bool]int{}
	for e, s := range f.searches {
		if now.Before(s.due) {
			continue
		}
		s.due = now.Add(min(f.tick<<min(max(s.tries-quickTries+1, 0), 12), longestPause))
		rollCall := s.tries >= quickTries
		s.tries++
		i, ok := open[rollCall]
		if !ok || len(list[i].Entities) == perQuestion {
			f.count++
			i, list = len(list), append(list, Question{Asker: f.id, Round: f.count, RollCall: rollCall})
			open[rollCall] = i
		}
		list[i].Entities = append(list[i].Entities, e)
	}
	return list
}

func (f *Finder) beginRollCall(q Question) {
	r := &round{time.Now(), roundLife, setOf(f.zones()), setOf(q.Entities)}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.rounds[q.Round] = r
}

// expire drops the roll calls that have taken too long. Now and then it returns the zones to blame.
func (f *Finder) expire() (silent []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	for number, r := range f.rounds {
		if now.Sub(r.began) <= r.window {
			continue
		}
		if delete(f.rounds, number); len(f.searches) == 0 {
			f.blocked = time.Time{}
		} else if f.blocked.IsZero() {
			f.blocked = now
		} else if now.Sub(f.blocked) > complainAfter*r.window {
			f.blocked, silent = now, slices.Sorted(maps.Keys(r.silent))
		}
	}
	return silent
}

func setOf[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, v := range list {
		set[v] = true
	}
	return set
}

func (f *Finder) take(a Answer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, e := range a.Here {
		f.finish(a.Round, Result{e, a.Zone})
	}
	r := f.rounds[a.Round]
	if r == nil || a.Window <= 0 {
		return
	}
	for _, e := range append(a.Here, a.Moving...) {
		delete(r.unfound, e)
	}
	r.window = min(r.window, a.Window)
	if delete(r.silent, a.Zone); len(r.silent) == 0 && time.Since(r.began) < r.window {
		for e := range r.unfound {
			f.finish(a.Round, Result{Entity: e})
		}
		delete(f.rounds, a.Round)
		f.blocked = time.Time{}
	}
}

func (f *Finder) finish(round uint64, r Result) {
	if s := f.searches[r.Entity]; s != nil && round > s.since {
		for c := range s.clients {
			c.results = append(c.results, r)
			broker.Wake(c.Ready)
		}
		delete(f.searches, r.Entity)
	}
}
