// Package broker connects to NATS or embeds it, and names a cluster's subjects.
package broker

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// ErrOffline is a broker that does not answer, or does not do what it is asked.
var ErrOffline = errors.New("the broker is not available")

// ErrBadMessage is something from the broker that could not be used.
var ErrBadMessage = errors.New("bad message")

// A Conn is one worker's connection.
type Conn struct {
	NATS      *nats.Conn
	JetStream jetstream.JetStream
	// Replicas is for the streams and buckets that do not exist yet.
	Replicas int

	cluster string
}

// Connect applies the game's options after its own. It notices a silent server within about a lease.
func Connect(url, cluster string, replicas int, lease time.Duration, options []nats.Option, report func(error)) (*Conn, error) {
	nc, err := nats.Connect(url, append([]nats.Option{
		nats.Name("muster " + cluster),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(100 * time.Millisecond),
		nats.ReconnectBufSize(-1), // Every write is either retried here or worthless once it is old.
		nats.PingInterval(lease / 3),
		nats.FlusherTimeout(lease),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if !errors.Is(err, nats.ErrConsumerNotActive) { // The client mends that by itself.
				report(err)
			}
		}),
	}, options...)...)
	if err != nil {
		return nil, fmt.Errorf("connecting to NATS: %w", err)
	}
	js, err := jetstream.New(nc)
	if err != nil {
		nc.Close()
		return nil, err
	}
	if replicas == 0 {
		if replicas = 1; nc.ConnectedClusterName() != "" {
			replicas = 3
		}
	}
	return &Conn{NATS: nc, JetStream: js, Replicas: replicas, cluster: cluster}, nil
}

type final struct{ error }

// Final marks an error that Retry should return at once.
func Final(err error) error { return final{err} }

const (
	firstTimeout, longestTimeout = time.Second, 10 * time.Minute
	election                     = 10 * time.Second // NATS takes 4 to 9 seconds to notice that a leader has gone.
	bytesPerMillisecond          = 2000
	firstPause, longestPause     = 5 * time.Millisecond, 250 * time.Millisecond
)

// Retry calls try until that succeeds or gives a Final error, or ctx ends. Once it has failed for
// a second, Retry tells report.
func Retry(ctx context.Context, report func(error), what string, try func(context.Context) error) error {
	return RetryTransfer(ctx, report, what, 0, try)
}

// RetryTransfer is Retry with time to move some bytes. Nothing answers during an election, so only
// after that long does a try that runs out of time get twice as much the next.
func RetryTransfer(ctx context.Context, report func(error), what string, bytes int, try func(context.Context) error) error {
	start, timeout, pause := time.Now(), firstTimeout+time.Duration(bytes/bytesPerMillisecond)*time.Millisecond, firstPause
	for reported := false; ; pause = min(2*pause, longestPause) {
		limited, cancel := context.WithTimeout(ctx, timeout)
		err := try(limited)
		if limited.Err() != nil && time.Since(start) > election {
			timeout = min(2*timeout, longestTimeout)
		}
		cancel()
		if f, ok := errors.AsType[final](err); ok || err == nil {
			return f.error
		}
		if !reported && ctx.Err() == nil && time.Since(start) >= time.Second {
			reported = true
			report(fmt.Errorf("%w: %s: %w", ErrOffline, what, err))
		}
		if Sleep(ctx, pause/2+rand.N(pause)) != nil {
			return fmt.Errorf("%s: %w; the last try gave: %v", what, context.Cause(ctx), err) //nolint:errorlint // It is not the cause.
		}
	}
}

// Sleep returns the cause of ctx if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return context.Cause(ctx)
}

// Offer sends a value if the channel has room, and else drops it.
func Offer[T any](c chan<- T, v T) {
	select {
	case c <- v:
	default:
	}
}

// Wake puts a signal in a channel with room for one, unless it has one.
func Wake(c chan<- struct{}) { Offer(c, struct{}{}) }

// IsConflict reports whether a write was refused because its expected sequence was not the last.
func IsConflict(err error) bool {
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (api.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || api.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}

// Ensure opens a stream or a bucket, and creates it if there is none. One that exists is left
// as its operator has set it. It tries until ctx ends, unless the server can never agree.
func Ensure[T any](ctx context.Context, what string, open, create func(context.Context) (T, error)) (asset T, err error) {
	failure := Retry(ctx, func(error) {}, "opening "+what, func(ctx context.Context) error {
		asset, err = open(ctx)
		if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrBucketNotFound) {
			asset, err = create(ctx)
		}
		if isHopeless(err) {
			return Final(fmt.Errorf("opening %s: %w", what, err))
		}
		return err
	})
	return asset, failure
}

func isHopeless(err error) bool {
	const replicasNotSupported = 10074
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && api.ErrorCode == replicasNotSupported ||
		errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount)
}
