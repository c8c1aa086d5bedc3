package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/muster/muster/cluster/internal/broker"
	"github.com/muster/muster/cluster/internal/fault"
	"github.com/muster/muster/cluster/internal/journal"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// start makes the zone's World what its last checkpoint and its journal say. Later, fail is
// called if the zone cannot go on.
func (z *Zone) start(ctx context.Context, fail context.CancelCauseFunc) error {
	began := time.Now()
	if err := z.setUp(); err != nil {
		return fmt.Errorf("in Setup: %w", err)
	}
	writer, err := z.log.Claim(ctx, z.session.Valid)
	if err != nil {
		return err
	}
	fault.At(fault.Claimed)
	history, err := writer.History(ctx)
	if err = cmp.Or(z.awaitLease(ctx), err); err != nil {
		return err
	}
	z.outbox = journal.NewOutbox(writer, history)
	z.whereabouts.init(history.Written, max(z.worker.config.Lease/2, 4*z.worker.config.Tick))
	var open []journal.Received
	if history.Kept == nil {
		z.checkpoints.shelf = journal.NewShelf(z.outbox, history, nil)
		err = z.populate()
	} else {
		open, err = z.recover(ctx, history)
	}
	if err != nil {
		return err
	}
	z.tasks.Go(func() { fail(z.outbox.Run(ctx, history.Undelivered())) })
	if history.Kept == nil {
		if err := z.checkpoints.now(ctx); err != nil {
			return err
		}
	} else {
		for i := range open {
			z.inbox.dispatch(&open[i])
		}
		fault.At(fault.Replayed)
	}
	z.checkpoints.schedule()
	z.tasks.Go(func() { z.roll.run(ctx) })
	err = errors.Join(z.inbox.start(ctx), z.borders.start(ctx, writer.Epoch))
	z.loadTime = time.Since(began)
	return err
}

// awaitLease must come between reading from the broker and acting on that. A worker that has stood
// still may have read its successor's journal, or the gaps that its successor has trimmed.
func (z *Zone) awaitLease(ctx context.Context) (err error) {
	for err == nil && !z.session.Valid() {
		err = broker.Sleep(ctx, z.worker.config.Tick)
	}
	return err
}

func (z *Zone) setUp() (err error) {
	if z.scheduler, err = z.worker.config.Setup(z); err != nil {
		return err
	} else if z.scheduler == nil {
		return errors.New("it returned no Scheduler")
	}
	w := z.scheduler.World()
	if z.remote, err = register[Remote](w, "Remote"); err != nil {
		return err
	}
	if z.pinned, err = register[Pinned](w, "Pinned"); err != nil {
		return err
	}
	if z.seats.avatars, err = register[avatar](w, "Avatar"); err != nil {
		return err
	}
	if err := registry.RegisterResource[journal.Ledger](w, journal.LedgerName); err != nil {
		return err
	}
	z.world = w
	// With one seed, two zones would issue the same ids, and so would two runs from one checkpoint.
	w.Reseed(rand.Uint64())
	return errors.Join(z.mail.err, save.Check(w), z.borders.bind(), z.seats.bind())
}

// register names a component of this package. If the game has named it, as for a prefab, the
// package's name is an alias.
func register[T any](w *registry.World, name string) (*registry.Component[T], error) {
	name = "muster.cluster." + name
	if given := w.TypeName(registry.Type[T](w).ID()); given != "" {
		return registry.Register[T](w, given, registry.Alias(name))
	}
	return registry.Register[T](w, name)
}

// populate comes before the first checkpoint, so nothing that it does may be committed.
func (z *Zone) populate() error {
	if f := z.worker.config.Populate; f != nil {
		z.populating = true
		defer func() { z.populating = false }()
		if err := f(z); err != nil {
			return fmt.Errorf("in Populate: %w", err)
		}
	}
	return nil
}
