package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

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
	if err != nil {
		return err
	}
	z.outbox = journal.NewOutbox(writer, history)
	z.whereabouts.init(history.Written, max(z.worker.config.Lease/2, 4*z.worker.config.Tick))
	var replay *journal.Replay
	if history.Kept == nil {
		err = z.populate()
	} else {
		replay, err = z.recover(ctx, history)
	}
	if err != nil {
		return err
	}
	z.tasks.Go(func() { fail(z.outbox.Run(ctx, history.Undelivered())) })
	if replay == nil {
		z.checkpoints.shelf = journal.NewShelf(z.outbox, history, nil)
		if err := z.checkpoints.now(ctx); err != nil {
			return err
		}
	} else {
		z.mail.answered = replay.Answered
		for i := range replay.Open {
			z.inbox.dispatch(&replay.Open[i])
		}
		z.mail.answered = nil
		fault.At(fault.Replayed)
	}
	z.checkpoints.schedule()
	z.tasks.Go(func() { z.roll.run(ctx) })
	err = errors.Join(z.inbox.start(ctx), z.borders.start(ctx, writer.Epoch))
	z.loadTime = time.Since(began)
	return err
}

func (z *Zone) setUp() (err error) {
	if z.scheduler, err = z.worker.config.Setup(z); err != nil {
		return err
	} else if z.scheduler == nil {
		return errors.New("it returned no Scheduler")
	}
	w := z.scheduler.World()
	if z.remote, err = registry.Register[Remote](w, remoteName(w)); err != nil {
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

// remoteName leaves the name alone if the game has given it one.
func remoteName(w *registry.World) string {
	if name := w.TypeName(registry.Type[Remote](w).ID()); name != "" {
		return name
	}
	return "muster.cluster.Remote"
}

// populate leaves what it sends in the outbox, which does not run yet.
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

func (z *Zone) recover(ctx context.Context, h *journal.History) (*journal.Replay, error) {
	z.handovers.moving = true
	defer func() { z.handovers.moving = false }()
	if err := z.loadCheckpoint(ctx, h); err != nil {
		return nil, err
	}
	replay, err := z.log.Replay(ctx, h, &z.inbox.ledger)
	if err != nil {
		return nil, err
	}
	z.call(func() { z.world.DestroyOnly(slices.Collect(maps.Keys(replay.Departed))...) })
	for i := range replay.Split {
		r := &replay.Split[i]
		// It cannot be sent back, since part of it is in another zone.
		if err := z.handovers.load(r); err != nil {
			return nil, fmt.Errorf("loading again what came with %v: %w", r.Entities[0], err)
		}
		gone := slices.DeleteFunc(slices.Clone(r.Entities), func(e registry.Entity) bool { return !replay.HasLeft(e, r) })
		z.call(func() { z.world.DestroyOnly(gone...) })
	}
	return replay, nil
}

// loadCheckpoint falls back only from damage. A save that this program cannot read is left for one that can.
func (z *Zone) loadCheckpoint(ctx context.Context, h *journal.History) error {
	var damage []error
	for i, c := range h.Kept {
		data, err := z.log.Fetch(ctx, c)
		if err == nil {
			err = save.ReadWith(bytes.NewReader(data), z.world, save.Replace(), save.KeepResources())
		}
		if isDamage(err) {
			damage = append(damage, fmt.Errorf("the checkpoint %s: %w", c.Object, err))
			continue
		} else if err != nil {
			return fmt.Errorf("loading the checkpoint %s: %w", c.Object, err)
		}
		ledger := registry.Resource[journal.Ledger](z.world)
		if ledger == nil {
			return fmt.Errorf("the checkpoint %s has no %s", c.Object, journal.LedgerName)
		}
		z.inbox.ledger = *ledger
		registry.RemoveResource[journal.Ledger](z.world)
		z.checkpoints.shelf = journal.NewShelf(z.outbox, h, h.Kept[i:])
		if damage != nil {
			z.report(fmt.Errorf("%w; the zone resumes from the one before", errors.Join(damage...)))
			z.checkpoints.urgent = true
		}
		return nil
	}
	return errors.Join(damage...)
}

func isDamage(err error) bool {
	return errors.Is(err, save.ErrDamaged) || errors.Is(err, save.ErrTruncated) || errors.Is(err, save.ErrForeign)
}
