// Package journal keeps what a zone must not lose in JetStream.
//
//	          fenced write              plain write
//	Outbox ───────────────▶ log.out.A ┄┄┄┄┄┄┄┄┄┄┄┄▶ log.in.B ───▶ Ledger of B
//	of A      (a Record)               (a Delivery)               (drops repeats)
//
// A zone numbers the Items that it produces, and commits them in that order to its own subject.
// Each such write expects the sequence of the one before, so it fails once another process has
// claimed the zone. Only committed Items are copied to their receivers' inboxes. The copying may
// be repeated, by the same process or its successor, and the numbers make that harmless.
//
// A checkpoint is a save with a Ledger, which says how far the zone had read and written.
package journal

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/muster/muster/cluster/internal/broker"
	"github.com/muster/muster/cluster/internal/codec"
	"github.com/muster/muster/registry"
)

// The types in this file are stored, and are read by every later release. Fields match by name.

// A Kind says what an Item is.
type Kind uint8

// New kinds go last.
const (
	Handover Kind = iota + 1 // With no To, its entities have been destroyed.
	Message
)

// A Ref names an Item for good.
type Ref struct {
	Zone   string
	Number uint64
}

// An Item is one thing that a zone sends.
type Item struct {
	Number uint64 // A zone's Items count from 1, whichever process holds it.
	Kind   Kind
	To     string
	Aside  bool   // It goes to the sender's own subject for what is bad.
	Origin string // This zone sent it first.
	Sent   int64  // It did so at this Unix time in nanoseconds.

	Entities  []registry.Entity // These are a handover's, root first, or the one that a message is for.
	Type      string            // This is the name of a message's type.
	Data      []byte            // This is a save.
	SavedRoot registry.Entity   // Unless it is zero, the root has this id in the save.
	Hops      uint32
	Refusal   Refusal
	Rootless  bool   // It is what remains of a handover whose root has gone on.
	Answered  uint32 // The game has had it before a crash, and has sent this many messages in answer.

	Read    uint64 // The sender had taken its inbox up to this sequence.
	Settles Ref    // It passes on this Item, with which the sender has nothing more to do.
	Answers Ref    // It was sent by a function of the game's that was given this Item.
}

// A Refusal says why an Item is going back to its Origin. It is zero for one that is not.
type Refusal struct {
	Zone  string
	Cause uint8
	Text  string
}

// IsReturned reports whether the Item has been refused.
func (it *Item) IsReturned() bool { return it.Refusal.Zone != "" }

// MaxText is the most bytes in a Type, or in the Text of a Refusal.
const MaxText = 256

// Size is at least the bytes that an Item takes, however it is passed on.
func (it *Item) Size() int { return 1024 + 16*len(it.Entities) + len(it.Data) }

// check returns an error for an Item that no zone would have sent.
func (it *Item) check(room int) error {
	switch {
	case it.Kind != Handover && it.Kind != Message || len(it.Entities) == 0 || it.Aside:
		return fmt.Errorf("it has an item of kind %d, for %d entities", it.Kind, len(it.Entities))
	case it.Size() > room || len(it.Type) > MaxText || len(it.Refusal.Text) > MaxText || len(it.Refusal.Zone) > broker.MaxZoneName:
		return errors.New("it has an item that is too large to pass on")
	}
	return broker.CheckZone(it.Origin)
}

// A Record is one write to a zone's own subject. One with nothing in it is a claim.
type Record struct {
	Epoch     uint64 // This is the sequence of its writer's claim, or 0 for the claim itself.
	Items     []Item
	Delivered uint64       // The Items up to this number were in their inboxes already.
	Kept      []Checkpoint // Unless it is empty, these are now the zone's checkpoints, newest first.
}

// A Checkpoint says where a save is, and which part of the journal goes with it.
type Checkpoint struct {
	Object, Digest string
	Size           int
	Read           uint64 // It needs the inbox after this sequence,
	From           uint64 // and the zone's own subject from this one.
	Written        uint64
}

// A Delivery is one write to an inbox.
type Delivery struct {
	From  string
	Items []Item
}

func (d *Delivery) check(room int) error {
	err := broker.CheckZone(d.From)
	for i := range d.Items {
		err = cmp.Or(err, d.Items[i].check(room))
	}
	return err
}

// A Received is an Item that has been taken from an inbox.
type Received struct {
	Item
	From     string
	Sequence uint64
}

// Ref returns the name of the Item.
func (r *Received) Ref() Ref { return Ref{r.From, r.Number} }

// A Ledger says how far a zone has come. A checkpoint has one as a resource.
type Ledger struct {
	Read    uint64            // The inbox has been taken up to this sequence.
	Taken   map[string]uint64 // This is the number of the last Item from each zone.
	Written uint64            // This is the number of the zone's own last Item.
	Held    []Received        // These have been taken, and are neither in the World nor passed on.
}

// LedgerName is what a Ledger is registered as.
const LedgerName = "muster.cluster.Ledger"

var (
	records    = codec.Must[Record]("muster.cluster.Record")
	deliveries = codec.Must[Delivery]("muster.cluster.Delivery")
)

// An Entry is a Delivery with its place in an inbox. One that could not be read is empty.
type Entry struct {
	Delivery
	Sequence uint64
}

// Take returns the Items of the inbox's next Entry that have not come before.
func (l *Ledger) Take(e Entry) (fresh []Received) {
	l.Read = e.Sequence
	for _, it := range e.Items {
		if it.Number > l.Taken[e.From] {
			if l.Taken == nil {
				l.Taken = map[string]uint64{}
			}
			l.Taken[e.From], fresh = it.Number, append(fresh, Received{it, e.From, e.Sequence})
		}
	}
	return fresh
}
