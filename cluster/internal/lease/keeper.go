package lease

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/cluster/internal/broker"
)

// A Keeper renews one worker's leases, and watches the others'. It is safe for concurrent use.
type Keeper struct {
	// Changed gets a signal when there may be something to do.
	Changed chan struct{}

	kv      jetstream.KeyValue
	lease   time.Duration
	report  func(error)
	renew   chan struct{}
	offline atomic.Bool

	mu      sync.Mutex
	self    Member
	session *Session
	table   *table
	// The worker has seen its own key change with no gap from steady until echoed. Only
	// such time counts against the others, or all would revoke all after an outage.
	steady, echoed time.Time
}

// Open adds the zones that the bucket lacks.
func Open(ctx context.Context, conn *broker.Conn, zones []string, self Member, report func(error)) (*Keeper, error) {
	js, bucket := conn.JetStream, conn.Asset("leases")
	kv, err := broker.Ensure(ctx, "the bucket "+bucket,
		func(ctx context.Context) (jetstream.KeyValue, error) { return js.KeyValue(ctx, bucket) },
		func(ctx context.Context) (jetstream.KeyValue, error) {
			return js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucket, Replicas: conn.Replicas})
		})
	if err != nil {
		return nil, err
	}
	for _, zone := range zones {
		err := broker.Retry(ctx, func(error) {}, "listing the zones", func(ctx context.Context) error {
			if _, err := kv.Update(ctx, zonePrefix+broker.Token(zone), nil, 0); !broker.IsConflict(err) {
				return err
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return &Keeper{
		Changed: make(chan struct{}, 1), kv: kv, lease: self.Lease, report: report, renew: make(chan struct{}, 1),
		self: self, session: newSession(), table: newTable(),
	}, nil
}

// Run returns when ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	var all sync.WaitGroup
	all.Go(func() { k.renewAlways(ctx) })
	all.Go(func() {
		for ctx.Err() == nil {
			k.watch(ctx)
			_ = broker.Sleep(ctx, share(k.lease, lookEvery))
		}
	})
	for broker.Sleep(ctx, share(k.lease, lookEvery)) == nil {
		k.revokeSilent(ctx)
		broker.Wake(k.Changed)
	}
	all.Wait()
}

// Session returns the present Session. A new one follows one that has ended.
func (k *Keeper) Session() *Session {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.session
}

// Offline reports whether the last renewal has failed.
func (k *Keeper) Offline() bool { return k.offline.Load() }

// Announce changes what the worker says of itself.
func (k *Keeper) Announce(leaving bool, declines, unsaved []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if leaving != k.self.Leaving || !slices.Equal(declines, k.self.Declines) || !slices.Equal(unsaved, k.self.Unsaved) {
		k.self.Leaving, k.self.Declines, k.self.Unsaved = leaving, declines, unsaved
		broker.Wake(k.renew)
	}
}

// limit bounds one request.
func (k *Keeper) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, share(k.lease, renewEvery))
}

func (k *Keeper) renewAlways(ctx context.Context) {
	for ctx.Err() == nil {
		wait := time.After(share(k.lease, renewEvery))
		if k.renewOnce(ctx) != nil {
			wait = time.After(share(k.lease, lookEvery))
		}
		select {
		case <-ctx.Done():
		case <-k.renew:
		case <-wait:
		}
	}
}

func (k *Keeper) renewOnce(ctx context.Context) error {
	k.mu.Lock()
	s, self := k.session, k.self
	k.mu.Unlock()
	value, err := json.Marshal(self)
	if err == nil {
		limited, cancel := k.limit(ctx)
		defer cancel()
		err = s.renew(limited, k.kv, value, k.lease)
	}
	if offline := err != nil && !s.Ended() && ctx.Err() == nil; !k.offline.Swap(offline) && offline {
		k.report(fmt.Errorf("%w: renewing the leases: %w", broker.ErrOffline, err))
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if s.Ended() {
		k.session = newSession()
		broker.Wake(k.Changed)
	}
	return err
}

// watch keeps the table up to date, until it has heard nothing for too long.
func (k *Keeper) watch(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(k.lease, cancel)
	defer silence.Stop()
	watcher, err := k.kv.WatchAll(ctx)
	if err != nil {
		return
	}
	defer func() {
		go func() { // The client blocks while the channel is full.
			for range watcher.Updates() {
			}
		}()
		_ = watcher.Stop() // It has stopped already if ctx has ended.
	}()
	next := newTable() // It takes over once it has caught up.
	for {
		select {
		case <-ctx.Done():
			return
		case entry, open := <-watcher.Updates():
			if !open {
				return
			}
			silence.Reset(share(k.lease, 2*renewEvery))
			k.take(next, entry)
		}
	}
}

// take puts an entry in a table. A nil one says that the table has caught up.
func (k *Keeper) take(t *table, entry jetstream.KeyValueEntry) {
	k.mu.Lock()
	defer k.mu.Unlock()
	now := time.Now()
	if entry == nil {
		for zone, known := range k.table.zones { // The watch may not have this worker's last writes yet.
			if known.revision > t.zones[zone].revision && (known.worker == "" || known.worker == k.session.id) {
				t.zones[zone] = known
			}
		}
		k.table, k.steady = t, now
		return
	}
	t.put(entry.Key(), entry.Value(), entry.Operation() != jetstream.KeyValuePut, entry.Revision(), now)
	if entry.Key() == workerPrefix+k.session.id {
		if now.Sub(k.echoed) > share(k.lease, validFor) {
			k.steady = now
		}
		k.echoed = now
	}
	if entry.Key()[0] != workerPrefix[0] || entry.Operation() != jetstream.KeyValuePut {
		broker.Wake(k.Changed)
	}
}

func (k *Keeper) revokeSilent(ctx context.Context) {
	silent := map[string]uint64{}
	k.mu.Lock()
	for id, m := range k.table.members {
		patience := share(m.Lease, revokeAfter)
		if id != k.session.id && time.Since(k.echoed) < share(k.lease, 2*renewEvery) && time.Since(m.seen) >= patience && time.Since(k.steady) >= patience {
			silent[id] = m.revision
		}
	}
	k.mu.Unlock()
	ctx, cancel := k.limit(ctx)
	defer cancel()
	for id, revision := range silent {
		_ = k.kv.Delete(ctx, workerPrefix+id, jetstream.LastRevision(revision)) // The watch will tell.
	}
}

// A View is what the bucket means for one worker.
type View struct {
	Session *Session
	Holders map[string]string // Every zone is here, with "" if it is free.
	Mine    []string
	Claim   []string
	Release string
}

// View returns the present View.
func (k *Keeper) View() View {
	k.mu.Lock()
	defer k.mu.Unlock()
	v, t, id := View{Session: k.session, Holders: map[string]string{}}, k.table, k.session.id
	for zone, h := range t.zones {
		if v.Holders[zone] = t.holder(zone); h.worker == id {
			v.Mine = append(v.Mine, zone)
		}
	}
	claims, release := t.plan(time.Now())
	for _, c := range claims {
		if c.worker == id && k.self.accepts(c.zone) {
			v.Claim = append(v.Claim, c.zone)
		}
	}
	if release.worker == id && !t.isUnsettled(time.Now()) {
		v.Release = release.zone
	}
	return v
}

// Zones returns every zone that any worker has ever listed.
func (k *Keeper) Zones() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Collect(maps.Keys(k.table.zones))
}

// Holder returns the URL of the worker that holds a zone, and whether any does.
func (k *Keeper) Holder(zone string) (url string, held bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if m := k.table.members[k.table.holder(zone)]; m != nil {
		return m.URL, true
	}
	return "", false
}

// Claim tries once to take a zone that is free. A later View says whether it has.
func (k *Keeper) Claim(ctx context.Context, s *Session, zone string) { k.swap(ctx, zone, "", s.id) }

// Release tries once to free a zone. A later View says whether it has.
func (k *Keeper) Release(ctx context.Context, s *Session, zone string) { k.swap(ctx, zone, s.id, "") }

func (k *Keeper) swap(ctx context.Context, zone, from, to string) {
	k.mu.Lock()
	holder, expected := k.table.holder(zone), k.table.zones[zone].revision
	k.mu.Unlock()
	if holder != from {
		return
	}
	ctx, cancel := k.limit(ctx)
	defer cancel()
	key := zonePrefix + broker.Token(zone)
	if revision, err := k.kv.Update(ctx, key, []byte(to), expected); err == nil {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.table.put(key, []byte(to), false, revision, time.Now())
		broker.Wake(k.Changed)
	}
}

// Leave frees the worker's zones at once, after Run has returned. If it fails, they are free after a lease time.
func (k *Keeper) Leave(ctx context.Context) {
	ctx, cancel := k.limit(ctx)
	defer cancel()
	_ = k.kv.Delete(ctx, workerPrefix+k.Session().id)
}

// Sweep drops what is left of workers that went long ago. It tries once.
func (k *Keeper) Sweep(ctx context.Context) error {
	if err := k.kv.PurgeDeletes(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
