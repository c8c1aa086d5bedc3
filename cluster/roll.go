package cluster

import (
	"context"
	"slices"
	"time"

	"github.com/muster/muster/cluster/internal/broker"
	"github.com/muster/muster/cluster/internal/finder"
)

// A roll tells those who ask which entities a zone has. Package finder gives the rules.
// A question for which there is no room is dropped, and is asked again.
type roll struct {
	zone      *Zone
	rollCalls chan finder.Question // These need the end of the inbox.
	heard     chan question
	waiting   []question
}

type question struct {
	finder.Question
	after uint64 // It is answered once the inbox has been taken up to here.
	heard time.Time
}

const waitingQuestions = 256

func (r *roll) init(z *Zone) {
	*r = roll{zone: z, rollCalls: make(chan finder.Question, waitingQuestions), heard: make(chan question, waitingQuestions)}
}

// hear is for any goroutine.
func (r *roll) hear(q finder.Question) {
	if q.RollCall {
		broker.Offer(r.rollCalls, q)
		q.RollCall = false // An entity that is here is found even while the journal does not answer.
	}
	broker.Offer(r.heard, question{Question: q, heard: time.Now()})
}

// run looks up the end of the inbox, once for all the roll calls that have come.
func (r *roll) run(ctx context.Context) {
	for {
		var calls []finder.Question
		select {
		case <-ctx.Done():
			return
		case q := <-r.rollCalls:
			for calls = append(calls, q); len(r.rollCalls) > 0 && len(calls) < waitingQuestions; {
				calls = append(calls, <-r.rollCalls)
			}
		}
		limited, cancel := context.WithTimeout(ctx, time.Second)
		end, err := r.zone.log.InboxEnd(limited)
		cancel()
		for i := 0; err == nil && i < len(calls); i++ {
			broker.Offer(r.heard, question{calls[i], end, time.Now()})
		}
	}
}

func (r *roll) answer() {
	z, now := r.zone, time.Now()
	z.whereabouts.advance(z.outbox.Progress().Delivered, now)
	for n := len(r.heard); n > 0; n-- {
		r.waiting = append(r.waiting, <-r.heard)
	}
	r.waiting = slices.DeleteFunc(r.waiting, func(q question) bool {
		if q.RollCall && (q.after > z.inbox.ledger.Read || !z.whereabouts.isComplete()) {
			return now.Sub(q.heard) > z.whereabouts.window
		}
		r.reply(q.Question)
		return true
	})
}

func (r *roll) reply(q finder.Question) {
	z, a := r.zone, finder.Answer{Zone: r.zone.name}
	for _, e := range q.Entities {
		if z.IsLocal(e) || z.handovers.isWaiting[e] {
			a.Here = append(a.Here, e)
		} else if q.RollCall && z.whereabouts.isMoving(e) {
			a.Moving = append(a.Moving, e)
		}
	}
	if q.RollCall {
		a.Window = z.whereabouts.window
	}
	if q.RollCall || a.Here != nil {
		z.worker.finder.Answer(q, a)
	}
}
