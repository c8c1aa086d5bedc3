package journal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/cluster/internal/broker"
)

// ErrLeaseLost is a zone that another process may now hold.
var ErrLeaseLost = errors.New("the lease is lost")

var errLapsed = errors.New("the lease has not been renewed")

// writeHeader has a writer's random name, a dot, and the number of the write.
const writeHeader = "Muster-Write"

// A Writer is the right to write a zone's journal, which lasts until the next Claim.
// It is for one goroutine at a time.
type Writer struct {
	*Log
	// Epoch is the sequence of the claim, and so greater than that of every earlier Writer.
	Epoch uint64

	name     string
	leased   func() bool
	writes   uint64
	expected uint64
}

// Claim makes every earlier Writer fail. Like each later write, it waits while leased is false.
func (l *Log) Claim(ctx context.Context, leased func() bool) (*Writer, error) {
	w := &Writer{Log: l, name: rand.Text(), leased: leased}
	data := records.MustEncode(Record{})
	err := l.retry(ctx, "claiming the journal", func(ctx context.Context) (err error) {
		// The lease is looked at after this, so a claim that was held up cannot follow a later holder's.
		if w.expected, err = l.last(ctx, broker.Journal); err != nil {
			return err
		}
		return w.try(ctx, data)
	})
	w.Epoch = w.expected
	return w, err
}

func (w *Writer) id() string { return fmt.Sprintf("%s.%d", w.name, w.writes) }

func (w *Writer) try(ctx context.Context, data []byte) error {
	if !w.leased() {
		return errLapsed
	}
	m := &nats.Msg{Subject: w.subject(broker.Journal), Header: nats.Header{writeHeader: {w.id()}}, Data: data}
	ack, err := w.conn.JetStream.PublishMsg(ctx, m, jetstream.WithExpectLastSequencePerSubject(w.expected), jetstream.WithRetryAttempts(0))
	if err == nil {
		w.expected = ack.Sequence
	}
	return err
}

// commit writes a Record exactly once, or fails with ErrLeaseLost or the cause of ctx. It
// needs no duplicate window: a repeat expects the wrong sequence, and then finds itself there.
func (w *Writer) commit(ctx context.Context, r Record) (sequence uint64, size int, err error) {
	w.writes++
	r.Epoch = w.Epoch
	data := records.MustEncode(r)
	err = w.retry(ctx, "writing the journal", func(ctx context.Context) error {
		if err := w.try(ctx, data); !broker.IsConflict(err) {
			return err
		}
		return w.findConflict(ctx)
	})
	return w.expected, len(data), err
}

// findConflict looks at what follows the last write, and returns nil if that is the present one.
func (w *Writer) findConflict(ctx context.Context) error {
	for {
		m, err := w.stream.GetMsg(ctx, w.expected+1, jetstream.WithGetMsgSubject(w.subject(broker.Journal)))
		if err != nil {
			return err
		}
		id := m.Header.Get(writeHeader)
		if id != "" && !strings.HasPrefix(id, w.name+".") {
			return broker.Final(fmt.Errorf("%w: another worker has claimed the journal", ErrLeaseLost))
		}
		if w.expected = m.Sequence; id == w.id() {
			return nil
		}
		if id == "" {
			w.report(fmt.Errorf("%w: number %d on %s is from no worker, and is ignored", broker.ErrBadMessage, m.Sequence, m.Subject))
		}
	}
}
