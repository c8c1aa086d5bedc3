package save

import (
	"log/slog"
	"slices"

	"github.com/muster/muster/archetype"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/registry"
)

// An Option configures one load.
type Option func(*options)

type options struct {
	skipUnknown  bool
	replace      bool
	freshIfTaken bool
	keepAll      bool
	kept         archetype.Mask
	newIDs       *[2]registry.Entity // This has a saved id, and the one that it is to have.
	result       *Copy
	logger       *slog.Logger
}

// SkipUnknown leaves out, with a warning, the components, relations and
// resources whose types the World has not registered.
func SkipUnknown() Option { return func(o *options) { o.skipUnknown = true } }

// Replace makes the save take the place of what the World holds. Once the load
// can no longer fail, it calls [registry.World.Reset], and removes the resources
// that Write would save but that this save lacks, but see [KeepResources].
func Replace() Option { return func(o *options) { o.replace = true } }

// WithLogger sends warnings to l instead of [slog.Default].
func WithLogger(l *slog.Logger) Option { return func(o *options) { o.logger = l } }

// KeepResources makes [Replace] leave some resources as they are if the save lacks
// them, such as those that are newer than it. With no types it leaves them all.
func KeepResources(types ...registry.TypeID) Option {
	types = slices.Clone(types)
	return func(o *options) {
		o.keepAll = o.keepAll || len(types) == 0
		for _, id := range types {
			if !o.kept.Has(uint32(id)) {
				o.kept = o.kept.Toggle(uint32(id))
			}
		}
	}
}

func (o *options) keeps(t *core.Type) bool {
	return o.keepAll || t.Saving.Lasting || o.kept.Has(t.ID())
}

// FreshIfTaken gives a fresh id, as [ReadCopy] would, to each saved entity whose
// own is alive in the World. The others keep theirs.
func FreshIfTaken() Option { return func(o *options) { o.freshIfTaken = true } }

// WithID gives one saved entity another id, which references follow as in [ReadCopy]. The load
// fails with [registry.ErrDead] if the save lacks the entity or the id is zero, and with
// [registry.ErrExists] if the id is taken. A load takes one such option: the last.
func WithID(saved, id registry.Entity) Option {
	return func(o *options) { o.newIDs = &[2]registry.Entity{saved, id} }
}

// WithResult has a load that succeeds describe in c the entities that it brought,
// before their hooks run.
func WithResult(c *Copy) Option { return func(o *options) { o.result = c } }
