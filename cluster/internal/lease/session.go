package lease

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/cluster/internal/broker"
)

// A Session is a worker's time under one ID. All its leases end with it.
type Session struct {
	id       string
	revision uint64
	until    atomic.Pointer[time.Time]
	ended    atomic.Bool
}

func newSession() *Session { return &Session{id: rand.Text()} }

// Valid reports whether the leases are sure to be the Session's. If not, they may become so again.
func (s *Session) Valid() bool {
	until := s.until.Load()
	return until != nil && time.Now().Before(*until) && !s.Ended()
}

// Ended reports whether another worker has revoked the Session.
func (s *Session) Ended() bool { return s.ended.Load() }

// These are shares of the lease time. A holder stops before the others act, and they act soon
// enough to have claimed its zones within one lease time of its death.
const (
	renewEvery  = 0.25
	validFor    = 0.8
	revokeAfter = 0.9
	lookEvery   = 0.025
)

func share(lease time.Duration, of float64) time.Duration { return time.Duration(float64(lease) * of) }

var errRevoked = errors.New("another worker has revoked the leases")

// renew rewrites the worker's key. It tries once.
func (s *Session) renew(ctx context.Context, kv jetstream.KeyValue, value []byte, lease time.Duration) error {
	until, key := time.Now().Add(share(lease, validFor)), workerPrefix+s.id
	revision, err := kv.Update(ctx, key, value, s.revision)
	if err == nil {
		s.revision = revision
		s.until.Store(&until)
	}
	if !broker.IsConflict(err) {
		return err
	}
	// Either the key has been deleted, or the answer to an earlier try was lost.
	entry, failure := kv.Get(ctx, key)
	if errors.Is(failure, jetstream.ErrKeyNotFound) {
		s.ended.Store(true)
		return errRevoked
	} else if failure == nil {
		s.revision = max(s.revision, entry.Revision())
	}
	return err
}
