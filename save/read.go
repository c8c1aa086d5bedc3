package save

import (
	"io"
	"log/slog"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save/internal/savefile"
)

// An Option configures one load.
type Option func(*options)

type options struct {
	skipUnknown bool
	replace     bool
	logger      *slog.Logger
}

// SkipUnknown leaves out, with a warning, the components, relations and
// resources whose types the World has not registered.
func SkipUnknown() Option { return func(o *options) { o.skipUnknown = true } }

// Replace makes the save take the place of what the World holds. Once the load
// can no longer fail, it calls [registry.World.Reset], and removes the resources
// that Write would save but that this save lacks.
func Replace() Option { return func(o *options) { o.replace = true } }

// WithLogger sends warnings to l instead of [slog.Default].
func WithLogger(l *slog.Logger) Option { return func(o *options) { o.logger = l } }

// Read adds a save to w, which may be empty or running, and may be inside a loop.
// It reads in to its end. Entities keep their ids, and saved resources overwrite
// those of w. Everything is in place before the first OnAdd hook runs. From then
// on w issues no id that the save knew.
//
// On an error w is as it was. Beside the errors of this package, it fails with
// [registry.ErrExists] if a saved entity is alive in w, and with [registry.ErrFull].
func Read(in io.Reader, w *registry.World) error { return ReadWith(in, w) }

// ReadWith is [Read] with options.
func ReadWith(in io.Reader, w *registry.World, opts ...Option) error {
	_, err := read("Read", in, w, false, opts)
	return err
}

// A Copy is the entities that one call of [ReadCopy] made.
type Copy struct {
	// Roots are those that the save gave no parent.
	Roots []registry.Entity
	// IDs gives the new id for each saved one.
	IDs map[registry.Entity]registry.Entity
}

// ReadCopy is like [ReadWith], but gives the entities fresh ids. References to
// them in the saved values follow, except inside a value that saved itself with a
// marshalling method. References to any other entity stay as they are.
func ReadCopy(in io.Reader, w *registry.World, opts ...Option) (Copy, error) {
	return read("ReadCopy", in, w, true, opts)
}

func read(op string, in io.Reader, w *registry.World, fresh bool, opts []Option) (Copy, error) {
	file, err := savefile.Read(in)
	if err != nil {
		return Copy{}, failed(op, err)
	}
	l := &loader{w: (*core.World)(w), file: file, ids: file.IDs}
	for _, opt := range opts {
		opt(&l.options)
	}
	var made Copy
	if fresh {
		run := l.w.FreshIDs("save."+op, file.Checksum, file.Len)
		made, l.ids = copyOf(file, run), []entity.Run{run}
		l.remap = func(id core.ID) core.ID {
			if e, ok := made.IDs[registry.Entity(id)]; ok {
				return core.ID(e)
			}
			return id
		}
	}
	if err := l.prepare(); err != nil {
		return Copy{}, failed(op, err)
	}
	if err := l.w.CheckLoad("save."+op, l.ids, file.Len, len(l.tables), l.replace); err != nil {
		return Copy{}, err
	}
	if l.replace {
		l.clear()
	}
	defer l.w.DropUnannounced()
	l.place()
	l.logWarnings()
	l.w.Announce()
	return made, nil
}

func copyOf(file *savefile.File, fresh entity.Run) Copy {
	isChild := make([]bool, file.Len)
	for child := range file.Parents.Pairs() {
		isChild[child] = true
	}
	c := Copy{IDs: make(map[registry.Entity]registry.Entity, file.Len)}
	for i, id := range file.AllIDs() {
		e := registry.Entity(fresh.At(i))
		if c.IDs[registry.Entity(id)] = e; !isChild[i] {
			c.Roots = append(c.Roots, e)
		}
	}
	return c
}
