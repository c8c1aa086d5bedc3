package journal

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/muster/muster/cluster/internal/broker"
	"github.com/muster/muster/cluster/internal/fault"
)

// An Outbox stands between a zone's frame, which never waits for it, and two goroutines that
// wait for the broker. One commits Items, and the other then delivers them.
type Outbox struct {
	writer *Writer
	room   int
	wake   chan struct{}

	mu       sync.Mutex
	queue    []Item
	kept     []Checkpoint // These wait to be recorded, after the Items that they cover.
	recorded chan struct{}
	progress Progress
	advanced *sync.Cond
}

// Progress says how far an Outbox has come.
type Progress struct {
	Written, Delivered uint64 // These are numbers of Items.
	Sequence           uint64 // This is that of the last Record.
	Queued             int    // This is the Size of the Items that are not yet delivered.
	Bytes              uint64 // This many have gone to the broker.
}

// NewOutbox returns an Outbox that goes on from a History.
func NewOutbox(w *Writer, h *History) *Outbox {
	o := &Outbox{writer: w, room: w.Room(), wake: make(chan struct{}, 1)}
	o.progress = Progress{Written: h.Written, Delivered: h.delivered, Sequence: w.Epoch}
	o.advanced = sync.NewCond(&o.mu)
	return o
}

// Room returns the greatest Size of an Item.
func (o *Outbox) Room() int { return o.room }

// Progress returns the present Progress.
func (o *Outbox) Progress() Progress {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.progress
}

// Put queues an Item, and returns the number that it has given it.
func (o *Outbox) Put(it Item) uint64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.progress.Written++
	o.progress.Queued += it.Size()
	it.Number = o.progress.Written
	o.queue = append(o.queue, it)
	return it.Number
}

// Flush starts to send what is queued.
func (o *Outbox) Flush() { broker.Wake(o.wake) }

// Run first delivers what the last Writer may not have. It returns once ctx ends or the lease is lost.
func (o *Outbox) Run(ctx context.Context, undelivered [][]Item) error {
	ctx, cancel := context.WithCancelCause(ctx)
	committed := make(chan []Item, 64)
	var deliverer sync.WaitGroup
	deliverer.Go(func() {
		for _, items := range undelivered {
			o.deliver(ctx, items, 0)
		}
		for items := range committed {
			o.deliver(ctx, items, SizeOf(items))
		}
	})
	var err error
	for err == nil {
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case <-o.wake:
			err = o.commitAll(ctx, committed)
		}
	}
	cancel(err)
	close(committed)
	deliverer.Wait()
	return err
}

// SizeOf adds up the Sizes of some Items.
func SizeOf(items []Item) (size int) {
	for i := range items {
		size += items[i].Size()
	}
	return size
}

// next takes the oldest Items that fit in a Record. Every prefix of a zone's Items is a history
// that it could have had, so it does not matter where the Records end.
func (o *Outbox) next() (r Record, recorded chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n := 0
	for size := 0; n < len(o.queue); n++ {
		if size += o.queue[n].Size(); size > o.room && n > 0 {
			break
		}
	}
	r = Record{Items: slices.Clone(o.queue[:n]), Delivered: o.progress.Delivered}
	clear(o.queue[:n])
	o.queue = o.queue[n:]
	r.Kept, recorded, o.kept = o.kept, o.recorded, nil
	return r, recorded
}

func (o *Outbox) commitAll(ctx context.Context, committed chan<- []Item) error {
	for {
		r, recorded := o.next()
		if len(r.Items) == 0 && r.Kept == nil {
			return nil
		}
		sequence, size, err := o.writer.commit(ctx, r)
		if err != nil {
			return err
		}
		o.mu.Lock()
		o.progress.Sequence, o.progress.Bytes = sequence, o.progress.Bytes+uint64(size)
		o.mu.Unlock()
		if r.Kept != nil {
			close(recorded)
		}
		if len(r.Items) > 0 {
			fault.At(fault.Committed)
			committed <- r.Items
		}
	}
}

// deliver writes to all the inboxes at once, and waits for them all. So no inbox gets an Item
// for the first time after a later one.
func (o *Outbox) deliver(ctx context.Context, items []Item, size int) {
	w, bySubject := o.writer, map[string][]Item{}
	for _, it := range items {
		if it.Aside {
			bySubject[w.subject(broker.Aside)] = append(bySubject[w.subject(broker.Aside)], it)
		} else if it.To != "" {
			subject := w.conn.Subject(broker.Inbox, it.To)
			bySubject[subject] = append(bySubject[subject], it)
		}
	}
	var all sync.WaitGroup
	bytes := 0
	for subject, items := range bySubject {
		if ctx.Err() != nil {
			break
		}
		data := deliveries.MustEncode(Delivery{w.zone, items})
		bytes += len(data)
		all.Go(func() {
			if w.publish(ctx, subject, data) == nil {
				fault.At(fault.Delivered)
			}
		})
	}
	if all.Wait(); ctx.Err() != nil { // Only that makes publish fail.
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	p := &o.progress
	p.Delivered, p.Queued, p.Bytes = items[len(items)-1].Number, p.Queued-size, p.Bytes+uint64(bytes)
	o.advanced.Broadcast()
}

// awaitDelivery returns once the Items up to a number are in their inboxes.
func (o *Outbox) awaitDelivery(ctx context.Context, number uint64) error {
	o.Flush()
	defer context.AfterFunc(ctx, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.advanced.Broadcast()
	})()
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.progress.Delivered < number && ctx.Err() == nil {
		o.advanced.Wait()
	}
	return context.Cause(ctx)
}

// record makes some checkpoints the zone's. It waits for the Items that the newest covers, so
// that those are never needed again. It is for one goroutine at a time.
func (o *Outbox) record(ctx context.Context, kept []Checkpoint) error {
	if err := o.awaitDelivery(ctx, kept[0].Written); err != nil {
		return err
	}
	recorded := make(chan struct{})
	o.mu.Lock()
	o.kept, o.recorded = kept, recorded
	o.mu.Unlock()
	o.Flush()
	select {
	case <-recorded:
		return nil
	case <-ctx.Done():
		return errors.Join(errors.New("the checkpoint is not recorded"), context.Cause(ctx))
	}
}
