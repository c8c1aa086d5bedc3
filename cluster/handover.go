package cluster

import (
	"slices"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// Handover sends an entity to another zone at the end of this frame, with all that it owns:
// what [save.Owned] yields. They keep their ids, and the parents and links among them. Those that
// lead to other entities are cut. A later call in the frame replaces an earlier one, and one that
// names this zone cancels it.
//
// It fails with registry.ErrDead, [ErrRemote], [ErrNoZone], or registry.ErrFull while too much
// waits for the broker. What goes wrong later is told to [Zone.OnRefused].
func (z *Zone) Handover(e registry.Entity, to string) error {
	err := z.worker.config.checkZone(to)
	if err == nil {
		err = z.handovers.order(e, to)
	}
	return failed("Handover", err)
}

// DestroyDurably is DestroyDeep at the end of this frame. Like a handover it is in the
// journal, so a crash does not bring the entities back. That holds too for those that something
// else destroys later in the frame. Use it for what may be made again elsewhere, such as the avatar
// of a player who logs out. It fails as Handover does.
func (z *Zone) DestroyDurably(e registry.Entity) error {
	err := z.handovers.order(e, "")
	if err == nil {
		z.handovers.watch(slices.Collect(save.Owned(z.world, e))...)
	}
	return failed("DestroyDurably", err)
}

// An Arrival is a handover that has been loaded.
type Arrival struct {
	// Entity is the one that was handed over. What it owns is in place too.
	Entity registry.Entity
	From   string
	// Sent is when it left, by that zone's clock.
	Sent time.Time
}

// OnArrive has f called for each entity that is handed to this zone, before the frame's systems.
// After a crash it is called again for those that came since the checkpoint, and are still here.
func (z *Zone) OnArrive(f func(Arrival)) { z.handovers.onArrive = append(z.handovers.onArrive, f) }

// OnAdmit has f decide on each entity that is handed to this zone, once it is in the World
// and before OnArrive. An error, such as for a dungeon with enough players, sends it back as it came.
// Functions run in the order added.
func (z *Zone) OnAdmit(f func(Arrival) error) {
	z.handovers.checks = append(z.handovers.checks, f)
}

// OnRefused has f called for each entity that is here again, or still, because its handover has
// failed. The error wraps [ErrRefused] if the other zone sent it back, and the reason: such as
// registry.ErrFull, save.ErrUnknownType, save.ErrNewer, save.ErrUnsupported or [ErrTooLarge].
func (z *Zone) OnRefused(f func(e registry.Entity, to string, err error)) {
	z.handovers.onRefused = append(z.handovers.onRefused, f)
}

// Transferring reports whether entities are being added or removed by the cluster rather than by the
// game: for a handover, a border or a takeover. A hook that drops loot, say, should then do nothing.
func (z *Zone) Transferring() bool { return z.handovers.moving }
