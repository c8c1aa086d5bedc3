package main

import (
	"fmt"
	"io"
	"math"

	"github.com/muster/muster/save"
)

// begin deploys a new battle or loads a saved one, and moves o.frames on by the
// frames that it has behind it.
func (g *game) begin(o *options) error {
	if o.save != "" {
		if err := checkWritable(o.save); err != nil {
			return fmt.Errorf("-save: %w", err)
		}
	}
	if o.load == "" {
		return g.deploy(o.seed, o.entities)
	}
	if err := save.ReadFile(o.load, g.world); err != nil {
		return fmt.Errorf("-load: %w", err)
	}
	b := g.battle()
	if b == nil || b.Frame < 0 {
		return fmt.Errorf("-load: %q is a save, but not of a battle", o.load)
	}
	o.frames = b.Frame + min(o.frames, math.MaxInt64-b.Frame)
	return g.prefabs.Reattach(g.world)
}

// keep saves the battle, if path is not empty.
func (g *game) keep(path string, out io.Writer) error {
	if path == "" {
		return nil
	}
	if err := save.WriteFile(path, g.world); err != nil {
		return fmt.Errorf("-save: %w", err)
	}
	fmt.Fprintf(out, "saved: %q\n", path)
	return nil
}
