//go:build !js

package saveslot

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

func (s Slot) path() (string, error) {
	dir := s.Dir
	if dir == "" {
		var err error
		if dir, err = os.UserConfigDir(); err != nil {
			return "", fmt.Errorf("saveslot: finding a folder for %q: %w", s.Name, err)
		}
	}
	return filepath.Join(dir, filepath.FromSlash(s.Name)), nil
}

func (s Slot) exists() bool {
	path, err := s.path()
	if err == nil {
		_, err = os.Stat(path)
	}
	return err == nil
}

func (s Slot) write(w *registry.World) error {
	path, err := s.path()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return fmt.Errorf("saveslot: saving %q: %w", s.Name, err)
	}
	return save.WriteFile(path, w)
}

func (s Slot) read(w *registry.World, options []save.Option) error {
	path, err := s.path()
	if err != nil {
		return err
	}
	return save.ReadFile(path, w, options...)
}
