package cluster

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/muster/muster/cluster/internal/fault"
	"github.com/muster/muster/cluster/internal/journal"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// checkpoints takes a zone's checkpoints, one at a time. The frame only copies the World.
type checkpoints struct {
	zone    *Zone
	due     time.Time
	failing atomic.Bool // The last one has failed. This is for any goroutine.
	urgent  bool        // The zone has only one good checkpoint.
	storing chan error  // It is nil unless one is being stored.

	// These belong to the goroutine that stores, while there is one.
	shelf   *journal.Shelf
	frozen  *save.Frozen
	encoded bytes.Buffer

	count int
	bytes uint64
	pause time.Duration
}

// schedule sets the first time at random, so that zones which start together do not save together.
func (c *checkpoints) schedule() {
	if interval := c.zone.worker.config.CheckpointEvery; !c.urgent {
		c.due = time.Now().Add(interval - rand.N(interval)/2)
	}
}

// step is called at the end of each frame.
func (c *checkpoints) step(ctx context.Context) {
	select {
	case err := <-c.storing:
		if err = c.finish(err); ctx.Err() == nil {
			c.zone.report(err)
		}
	default:
	}
	if c.storing == nil && !time.Now().Before(c.due) {
		c.begin(ctx)
	}
}

func (c *checkpoints) begin(ctx context.Context) {
	z, began, result := c.zone, time.Now(), make(chan error, 1)
	c.storing, c.due = result, began.Add(z.worker.config.CheckpointEvery)
	ledger, progress := z.inbox.ledger, z.outbox.Progress()
	ledger.Written, ledger.Held = progress.Written, z.mail.appendHeld(slices.Clone(z.handovers.waiting))
	registry.SetResource(z.world, ledger)
	err := guard(func() error { c.frozen = save.Freeze(z.world, c.frozen); return nil })
	registry.RemoveResource[journal.Ledger](z.world)
	if c.pause = time.Since(began); err != nil {
		c.frozen = nil
		result <- err
		return
	}
	fault.At(fault.Frozen)
	place := journal.Checkpoint{Read: ledger.Read, From: progress.Sequence, Written: progress.Written}
	z.tasks.Go(func() { result <- guard(func() error { return c.store(ctx, place) }) })
}

func (c *checkpoints) store(ctx context.Context, place journal.Checkpoint) error {
	c.frozen.Omit(c.zone.remote.ID())
	c.encoded.Reset()
	if err := c.frozen.Write(&c.encoded); err != nil {
		return err
	}
	if err := c.shelf.Put(ctx, place, c.encoded.Bytes()); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, c.zone.worker.config.Lease)
	defer cancel()
	if err := c.shelf.Trim(limited); err != nil && ctx.Err() == nil {
		c.zone.report(fmt.Errorf("%w: trimming the journal, which the next checkpoint does again: %w", ErrOffline, err))
	}
	return nil
}

func (c *checkpoints) finish(err error) error {
	c.storing = nil
	if c.failing.Store(err != nil); err != nil {
		return fmt.Errorf("taking a checkpoint: %w", err)
	}
	c.count, c.bytes = c.count+1, c.bytes+uint64(c.encoded.Len())
	return nil
}

// now takes a checkpoint between frames, and waits for it.
func (c *checkpoints) now(ctx context.Context) error {
	if c.storing != nil {
		_ = c.finish(<-c.storing) // This one takes its place.
	}
	c.begin(ctx)
	return c.finish(<-c.storing)
}
