package cluster

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/muster/muster/cluster/internal/broker"
	"github.com/muster/muster/cluster/internal/journal"
)

// An inbox brings what other zones have sent to a zone's frame. What the frame has no room for
// stays with the broker.
type inbox struct {
	zone   *Zone
	ledger journal.Ledger

	entries chan journal.Entry
	bytes   atomic.Int64 // This is the size of those.
	taken   chan struct{}
}

// frameBytes is about the most that is read ahead, and so that one frame takes in.
const frameBytes = 8 << 20

func (in *inbox) init(z *Zone) {
	in.zone, in.entries, in.taken = z, make(chan journal.Entry, 1024), make(chan struct{}, 1)
}

// start returns once it has taken what the inbox holds now, so that the first frame has it all.
func (in *inbox) start(ctx context.Context) error {
	z, after := in.zone, in.ledger.Read
	limit := int64(min(frameBytes, z.worker.config.QueueLimit))
	z.tasks.Go(func() {
		_ = z.log.ReadInbox(ctx, after, func(e journal.Entry) bool { // It fails only when ctx ends.
			for in.bytes.Load() >= limit || len(in.entries) == cap(in.entries) {
				select {
				case <-in.taken:
				case <-ctx.Done():
					return false
				}
			}
			in.bytes.Add(int64(journal.SizeOf(e.Items)))
			in.entries <- e
			return true
		})
	})
	end, err := z.log.AwaitInboxEnd(ctx)
	for err == nil && in.ledger.Read < end {
		in.take()
		z.outbox.Flush()
		err = broker.Sleep(ctx, time.Millisecond)
	}
	return err
}

// take stops while the outbox is full, since whatever comes may have to be passed on. It also stops
// while the lease has run out, since what has come may be for another worker.
func (in *inbox) take() {
	for n := len(in.entries); n > 0 && in.zone.session.Valid() && in.zone.checkQueue() == nil; n-- {
		e := <-in.entries
		in.bytes.Add(-int64(journal.SizeOf(e.Items)))
		fresh := in.ledger.Take(e)
		for i := range fresh {
			in.dispatch(&fresh[i])
		}
	}
	broker.Wake(in.taken)
}

func (in *inbox) dispatch(r *journal.Received) {
	if r.Kind == journal.Handover {
		in.zone.handovers.arrive(r)
	} else {
		in.zone.mail.route(r)
	}
}
