package journal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/cluster/internal/broker"
)

// A Store is a cluster's stream of journals and inboxes, and its bucket of checkpoints.
type Store struct {
	conn    *broker.Conn
	stream  jetstream.Stream
	objects jetstream.ObjectStore
	chunks  jetstream.Stream // This is the stream behind objects.
}

// Open creates what is missing.
func Open(ctx context.Context, conn *broker.Conn) (_ *Store, err error) {
	s, js := &Store{conn: conn}, conn.JetStream
	log, bucket := conn.Asset("log"), conn.Asset("checkpoints")
	s.stream, err = broker.Ensure(ctx, "the stream "+log,
		func(ctx context.Context) (jetstream.Stream, error) { return js.Stream(ctx, log) },
		func(ctx context.Context) (jetstream.Stream, error) {
			return js.CreateStream(ctx, jetstream.StreamConfig{
				Name: log, Subjects: []string{conn.Under("log.>")}, Replicas: conn.Replicas, Discard: jetstream.DiscardNew,
			})
		})
	if err != nil {
		return nil, err
	}
	c := s.stream.CachedInfo().Config
	if c.MaxAge > 0 || c.MaxMsgsPerSubject > 0 || c.Discard != jetstream.DiscardNew || c.Retention != jetstream.LimitsPolicy || c.AllowDirect {
		return nil, fmt.Errorf("the stream %s could lose entities: it must have limits retention, discard new, "+
			"no direct reads, and no limit on age or on the messages of a subject", log)
	}
	s.objects, err = broker.Ensure(ctx, "the bucket "+bucket,
		func(ctx context.Context) (jetstream.ObjectStore, error) { return js.ObjectStore(ctx, bucket) },
		func(ctx context.Context) (jetstream.ObjectStore, error) {
			return js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: bucket, Replicas: conn.Replicas})
		})
	if err != nil {
		return nil, err
	}
	open := func(ctx context.Context) (jetstream.Stream, error) { return js.Stream(ctx, "OBJ_"+bucket) }
	s.chunks, err = broker.Ensure(ctx, "the bucket "+bucket, open, open)
	return s, err
}

// Room returns the most that the Sizes of one Record's Items may add up to.
func (s *Store) Room() int {
	const envelope = 4096 // This covers the headers, the layouts and the checkpoints.
	return int(min(s.conn.NATS.MaxPayload(), 8<<20)) - envelope
}

// A Log is one zone's part of a Store.
type Log struct {
	*Store
	zone   string
	report func(error)
}

// Log returns a zone's part. Its methods try until their context ends, and tell report of what
// delays them and of what they set aside.
func (s *Store) Log(zone string, report func(error)) *Log { return &Log{s, zone, report} }

func (l *Log) subject(t broker.Topic) string { return l.conn.Subject(t, l.zone) }

func (l *Log) retry(ctx context.Context, what string, try func(context.Context) error) error {
	return broker.Retry(ctx, l.report, what, try)
}

// last returns the sequence of a subject's last message, or 0. It tries once.
func (l *Log) last(ctx context.Context, t broker.Topic) (uint64, error) {
	m, err := l.stream.GetLastMsgForSubject(ctx, l.subject(t))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return m.Sequence, nil
}

// InboxEnd returns the sequence of the last Entry in the inbox, or 0. It tries once.
func (l *Log) InboxEnd(ctx context.Context) (uint64, error) { return l.last(ctx, broker.Inbox) }

// AwaitInboxEnd is InboxEnd, tried until it succeeds.
func (l *Log) AwaitInboxEnd(ctx context.Context) (end uint64, _ error) {
	err := l.retry(ctx, "reading the inbox", func(ctx context.Context) (err error) {
		end, err = l.InboxEnd(ctx)
		return err
	})
	return end, err
}

// each calls f with the messages of a subject after a sequence, in order, until it returns false.
// The reader's place is kept here and nothing is acknowledged, so redelivery plays no part.
func (l *Log) each(ctx context.Context, t broker.Topic, after uint64, f func(m jetstream.Msg, sequence uint64) bool) error {
	for {
		messages, err := l.subscribe(ctx, t, after)
		if err != nil {
			return err
		}
		more := true
		for count := uint64(1); more; count++ {
			m, err := messages.Next(jetstream.NextContext(ctx))
			if err != nil {
				break
			}
			meta, err := m.Metadata()
			if err != nil || meta.Sequence.Consumer != count { // One was lost on the way.
				break
			}
			after = meta.Sequence.Stream
			more = f(m, after)
		}
		if messages.Stop(); !more {
			return nil
		}
		if err := broker.Sleep(ctx, 10*time.Millisecond); err != nil {
			return err
		}
	}
}

// subscribe makes a consumer, which the server drops soon after its last use.
func (l *Log) subscribe(ctx context.Context, t broker.Topic, after uint64) (messages jetstream.MessagesContext, _ error) {
	err := l.retry(ctx, "reading the journal", func(ctx context.Context) error {
		consumer, err := l.stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
			FilterSubject: l.subject(t), DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: after + 1,
			AckPolicy: jetstream.AckNonePolicy, Replicas: 1, MemoryStorage: true, InactiveThreshold: 10 * time.Second,
		})
		if err == nil {
			messages, err = consumer.Messages(jetstream.PullMaxBytes(2*max(int(l.conn.NATS.MaxPayload()), 1<<20)),
				jetstream.PullExpiry(2*time.Second), jetstream.PullHeartbeat(500*time.Millisecond))
		}
		return err
	})
	return messages, err
}

// ReadInbox calls f with each Entry after a sequence, until it returns false or ctx ends.
func (l *Log) ReadInbox(ctx context.Context, after uint64, f func(Entry) bool) error {
	var failure error
	err := l.each(ctx, broker.Inbox, after, func(m jetstream.Msg, sequence uint64) bool {
		d, err := deliveries.Decode(m.Data())
		if err == nil {
			err = d.check(l.Room())
		}
		if err != nil {
			d, failure = Delivery{}, l.setAside(ctx, m, sequence, err)
		}
		return failure == nil && f(Entry{d, sequence})
	})
	return errors.Join(err, failure)
}

func (l *Log) setAside(ctx context.Context, m jetstream.Msg, sequence uint64, cause error) error {
	err := l.publish(ctx, l.subject(broker.Aside), m.Data())
	if err == nil {
		l.report(fmt.Errorf("%w: number %d on %s is set aside on %s: %w", broker.ErrBadMessage, sequence, m.Subject(), l.subject(broker.Aside), cause))
	}
	return err
}

// publish writes at least once.
func (l *Log) publish(ctx context.Context, subject string, data []byte) error {
	return l.retry(ctx, "writing to "+subject, func(ctx context.Context) error {
		_, err := l.conn.JetStream.Publish(ctx, subject, data, jetstream.WithRetryAttempts(0))
		return err
	})
}
