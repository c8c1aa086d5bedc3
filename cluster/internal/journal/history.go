package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/cluster/internal/broker"
	"github.com/muster/muster/registry"
)

// A History is what a zone's earlier Writers have committed, as far back as it is kept.
type History struct {
	// Kept is its checkpoints, newest first. It has none if it has never run.
	Kept []Checkpoint
	// Written is the number of its last Item.
	Written uint64

	delivered uint64
	records   [][]Item
	epochs    []uint64
}

// History reads the journal up to the claim.
func (w *Writer) History(ctx context.Context) (*History, error) {
	h := new(History)
	var failure error
	err := w.each(ctx, broker.Journal, 0, func(m jetstream.Msg, sequence uint64) bool {
		if sequence >= w.Epoch {
			return false
		}
		if m.Headers().Get(writeHeader) == "" {
			w.report(fmt.Errorf("%w: number %d on %s is from no worker, and is ignored", broker.ErrBadMessage, sequence, m.Subject()))
		} else if r, err := records.Decode(m.Data()); err != nil {
			failure = fmt.Errorf("number %d on %s may be a handover, and cannot be read: %w", sequence, m.Subject(), err)
		} else {
			h.add(r, sequence)
		}
		return failure == nil
	})
	if err == nil && failure == nil && h.Kept == nil && h.Written > 0 {
		failure = errors.New("the journal names no checkpoint, though the zone has run")
	}
	return h, errors.Join(err, failure)
}

func (h *History) add(r Record, sequence uint64) {
	if r.Epoch == 0 {
		r.Epoch = sequence
	}
	if !slices.Contains(h.epochs, r.Epoch) {
		h.epochs = append(h.epochs, r.Epoch)
	}
	h.delivered = max(h.delivered, r.Delivered)
	h.Written = max(h.Written, r.Delivered)
	if n := len(r.Items); n > 0 {
		h.records, h.Written = append(h.records, r.Items), r.Items[n-1].Number
	}
	if len(r.Kept) > 0 {
		h.Kept = r.Kept
	}
}

// Undelivered returns the Items that may not be in their inboxes, Record by Record.
func (h *History) Undelivered() [][]Item {
	return slices.DeleteFunc(slices.Clone(h.records), func(items []Item) bool { return items[len(items)-1].Number <= h.delivered })
}

// A Replay is what must be done to a checkpoint, so that each entity is where the journals say.
// It goes by what was committed, and never by what the zone would decide now.
type Replay struct {
	// Departed has the entities that have left since, each with how far the inbox had been read
	// when it last did. They are to be removed from the checkpoint.
	Departed map[registry.Entity]uint64
	// Open has the Items that are still the zone's to deal with, in order. HasLeft may be true
	// for some of a handover's entities.
	Open []Received
}

// HasLeft reports whether an entity has left the zone since an Item came.
func (r *Replay) HasLeft(e registry.Entity, since *Received) bool {
	read, departed := r.Departed[e]
	return departed && read >= since.Sequence
}

// Replay brings the Ledger of a checkpoint up to the last Item that the zone has committed.
func (l *Log) Replay(ctx context.Context, h *History, ledger *Ledger) (*Replay, error) {
	received, end := ledger.Held, ledger.Read
	for _, items := range h.records {
		for i := range items {
			end = max(end, items[i].Read)
		}
	}
	if end > ledger.Read {
		last, err := l.AwaitInboxEnd(ctx)
		if err == nil && last < end {
			err = fmt.Errorf("the inbox ends at %d, and the zone has read it up to %d: something has purged it", last, end)
		}
		if err == nil {
			err = l.ReadInbox(ctx, ledger.Read, func(e Entry) bool {
				received = append(received, ledger.Take(e)...)
				return e.Sequence < end
			})
		}
		if err != nil {
			return nil, err
		}
	}
	r := h.replay(ledger.Written, received)
	ledger.Held, ledger.Written = nil, h.Written
	return r, nil
}

// replay sets what has been received against the Items after a number.
func (h *History) replay(written uint64, received []Received) *Replay {
	r := &Replay{Departed: map[registry.Entity]uint64{}}
	settled, answers := map[Ref]bool{}, map[Ref]uint32{}
	known := map[Ref]bool{}
	for i := range received {
		known[received[i].Ref()] = true
	}
	for _, items := range h.records {
		for _, it := range items {
			if it.Number <= written {
				continue
			}
			settled[it.Settles] = true
			answers[it.Answers]++
			// It has left the World, unless it was refused before it got there. One that this checkpoint
			// has may have been refused by a Writer that fell back to the one before.
			for i := 0; it.Kind == Handover && !known[it.Settles] && i < len(it.Entities); i++ {
				r.Departed[it.Entities[i]] = it.Read
			}
		}
	}
	for _, it := range received {
		// An entity that has left has taken with it what its messages did.
		isHere := slices.ContainsFunc(it.Entities, func(e registry.Entity) bool { return !r.HasLeft(e, &it) })
		if !settled[it.Ref()] && (isHere || it.Kind == Message && it.IsReturned()) {
			it.Answered += answers[it.Ref()]
			r.Open = append(r.Open, it)
		}
	}
	return r
}
