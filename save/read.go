package save

import (
	"errors"
	"fmt"
	"io"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/registry"
)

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

// A Copy is the entities that one load brought. [ReadCopy] returns one, and
// [WithResult] asks any load for one.
type Copy struct {
	// Roots are those that the save gave no parent.
	Roots []registry.Entity
	// IDs gives the id in the World for each saved one.
	IDs map[registry.Entity]registry.Entity
	// Entities is all of them, in the order of the save.
	Entities []registry.Entity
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
	if err := l.chooseIDs("save."+op, fresh); err != nil {
		return Copy{}, failed(op, err)
	}
	if err := l.prepare(); err != nil {
		return Copy{}, failed(op, err)
	}
	if err := l.w.CheckLoad("save."+op, l.ids, file.Len, len(l.tables), l.replace); errors.Is(err, registry.ErrExists) {
		return Copy{}, fmt.Errorf("%w; load with save.Replace or save.FreshIfTaken, or use save.ReadCopy", err)
	} else if err != nil {
		return Copy{}, err
	}
	restarts := l.replace || !fresh && l.w.Len() == 0
	defer l.w.DropUnannounced()
	if err := l.enter(); err != nil {
		return Copy{}, failed(op, err)
	}
	var made Copy
	if fresh || l.result != nil {
		made = l.describe()
	}
	if l.result != nil {
		*l.result = made
	}
	if restarts {
		l.w.NoteRestart()
	}
	l.logWarnings()
	l.w.Announce()
	return made, nil
}

// enter changes the World. Only the function of a retired type can fail, so only
// for those is there a snapshot to go back to.
func (l *loader) enter() (err error) {
	if len(l.retired) == 0 {
		l.change()
		return nil
	}
	before, done := new(core.Snapshot), false
	l.w.Snapshot(before)
	defer func() {
		if !done { // A function has failed or panicked.
			err = errors.Join(err, l.w.Restore(before))
		}
	}()
	l.change()
	l.w.Withhold(func() { err = l.handOverRetired() })
	done = err == nil
	return err
}

func (l *loader) change() {
	if l.replace {
		l.clear()
	}
	l.place()
}
