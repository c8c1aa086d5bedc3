package saveslot

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

// A Slot is the place of one save.
type Slot struct {
	// Name is a relative path with forward slashes, such as "my-game/first.save".
	// In a browser it is the key in local storage.
	Name string
	// Dir is the folder that Name starts from. Empty means [os.UserConfigDir].
	// A browser ignores it.
	Dir string
}

// Exists reports whether the slot holds anything, even a save that cannot be loaded.
func (s Slot) Exists() bool { return s.checkName() == nil && s.exists() }

// Save writes the whole World, and makes the slot's folders if need be. After an
// error the slot holds what it held before.
func (s Slot) Save(w *registry.World) error {
	if err := s.checkName(); err != nil {
		return err
	}
	return s.write(w)
}

// Load replaces the World with the slot's save, as [save.Replace] does. The error for
// an empty slot matches [fs.ErrNotExist]. After any error the World is as it was.
//
// A sound save may still be of another game. So check, unless nil, is called once the
// World is loaded, and an error from it undoes the load as [registry.World.Restore]
// does: hooks that have run are not undone.
func (s Slot) Load(w *registry.World, check func() error, options ...save.Option) error {
	if err := s.checkName(); err != nil {
		return err
	}
	options = append([]save.Option{save.Replace()}, options...)
	if check == nil {
		return s.read(w, options)
	}
	before := w.Snapshot(nil)
	if err := s.read(w, options); err != nil {
		return err
	}
	if err := check(); err != nil {
		return errors.Join(fmt.Errorf("saveslot: loading %q: %w", s.Name, err), w.Restore(before))
	}
	return nil
}

func (s Slot) checkName() error {
	if !fs.ValidPath(s.Name) || s.Name == "." || strings.ContainsAny(s.Name, `\:`) {
		return fmt.Errorf("saveslot: the name %q is not a relative path such as \"my-game/first.save\": %w", s.Name, fs.ErrInvalid)
	}
	return nil
}
