package game

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/muster/muster/save"
)

// Save writes the game to a file, making its folder if need be.
func (g *Game) Save(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return save.WriteFile(path, g.World)
}

// Load replaces the game with a saved one. If that fails, the game is as it was.
func (g *Game) Load(path string) error {
	before := g.World.Snapshot(nil)
	if err := save.ReadFile(path, g.World, save.Replace()); err != nil {
		return err
	}
	if g.Session() == nil {
		return errors.Join(fmt.Errorf("%s is a save, but not of Asteroids", path), g.World.Restore(before))
	}
	return nil
}
