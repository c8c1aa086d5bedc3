package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/muster/muster/cluster/internal/journal"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/view"
)

// recover loads the last checkpoint, less what has left since. It returns what has come since,
// and is still the zone's to deal with.
func (z *Zone) recover(ctx context.Context, h *journal.History) ([]journal.Received, error) {
	data, name, err := z.fetchCheckpoint(ctx, h)
	if err != nil {
		return nil, err
	}
	replay, err := z.log.Replay(ctx, h, &z.inbox.ledger)
	if err = cmp.Or(z.awaitLease(ctx), err); err != nil {
		return nil, err
	}
	for i := range replay.Open {
		if err := z.dropDeparted(&replay.Open[i], replay); err != nil {
			return nil, fmt.Errorf("loading again what came with %v: %w", replay.Open[i].Entities[0], err)
		}
	}
	z.empty()
	err = z.handovers.move(func() error {
		return save.ReadWith(bytes.NewReader(data), z.world, save.Replace(), save.KeepResources())
	})
	if !registry.RemoveResource[journal.Ledger](z.world) {
		return nil, fmt.Errorf("loading the checkpoint %s: %w", name, err)
	}
	z.report(err) // All is in place, and a hook has panicked.
	z.handovers.remove(slices.Collect(maps.Keys(replay.Departed)), true)
	return replay.Open, nil
}

// dropDeparted takes out of a handover the entities that have left again. It does so in the empty
// World, where they are sure to fit, so that the rest can then be loaded or refused like any other.
func (z *Zone) dropDeparted(r *journal.Received, replay *journal.Replay) error {
	rest := slices.DeleteFunc(slices.Clone(r.Entities), func(e registry.Entity) bool { return replay.HasLeft(e, r) })
	if r.Kind != journal.Handover || len(rest) == len(r.Entities) {
		return nil
	}
	z.empty()
	if err := z.handovers.load(r); err != nil {
		return err
	}
	var data bytes.Buffer
	if err := save.WriteEntities(&data, z.world, slices.Values(slices.DeleteFunc(slices.Clone(rest), z.isGone))); err != nil {
		return err
	}
	r.Rootless = r.Rootless || rest[0] != r.Entities[0]
	r.Entities, r.Data, r.SavedRoot = rest, data.Bytes(), registry.Entity{}
	return nil
}

// empty removes every entity. Unlike a Reset, it does so even if hooks panic.
func (z *Zone) empty() {
	z.handovers.remove(slices.Collect(view.Everything(z.world).IncludeDisabled().Entities()), true)
}

func (z *Zone) isGone(e registry.Entity) bool { return !z.world.Alive(e) }

// fetchCheckpoint returns the newest save that is whole, and takes its Ledger. It falls back only
// from damage: a save that this program cannot read is left for one that can.
func (z *Zone) fetchCheckpoint(ctx context.Context, h *journal.History) (data []byte, name string, err error) {
	var damage []error
	for i, c := range h.Kept {
		if data, err = z.log.Fetch(ctx, c); err == nil {
			z.inbox.ledger, err = ledgerOf(data)
		}
		if err = cmp.Or(z.awaitLease(ctx), err); isDamage(err) {
			damage = append(damage, fmt.Errorf("the checkpoint %s: %w", c.Object, err))
			continue
		} else if err != nil {
			return nil, "", fmt.Errorf("the checkpoint %s: %w", c.Object, err)
		}
		z.checkpoints.shelf = journal.NewShelf(z.outbox, h, h.Kept[i:])
		if z.checkpoints.urgent = damage != nil; damage != nil {
			z.report(fmt.Errorf("%w; the zone resumes from the one before", errors.Join(damage...)))
		}
		return data, c.Object, nil
	}
	return nil, "", errors.Join(damage...)
}

// ledgerOf reads a checkpoint without the game's types.
func ledgerOf(data []byte) (ledger journal.Ledger, _ error) {
	w := registry.NewWorld()
	err := registry.RegisterResource[journal.Ledger](w, journal.LedgerName)
	if err == nil {
		err = save.ReadWith(bytes.NewReader(data), w, save.SkipUnknown(), save.WithLogger(slog.New(slog.DiscardHandler)))
	}
	if err != nil {
		return ledger, err
	} else if p := registry.Resource[journal.Ledger](w); p != nil {
		return *p, nil
	}
	return ledger, fmt.Errorf("%w: it has no %s", save.ErrForeign, journal.LedgerName)
}

func isDamage(err error) bool {
	return errors.Is(err, save.ErrDamaged) || errors.Is(err, save.ErrTruncated) || errors.Is(err, save.ErrForeign)
}
