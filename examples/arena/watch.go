package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/muster/muster/prefab/watch"
)

// playWatching plays in real time. Between frames it takes in what a designer
// has saved, and redraws the picture. A mistake in a file is printed, and the
// battle goes on.
func playWatching(ctx context.Context, g *game, m *meter, o options, stdout, stderr io.Writer) (err error) {
	watcher, err := watch.New(g.prefabs, o.prefabs)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, watcher.Close()) }()
	fmt.Fprintf(stdout, "watching %q; interrupt to finish\n", o.prefabs)
	tick := time.NewTicker(frameTime)
	defer tick.Stop()
	told := map[string]bool{}
	for ; g.battle().Frame < o.frames && ctx.Err() == nil; <-tick.C {
		changed, err := watcher.Apply(g.world)
		if err != nil {
			fmt.Fprintln(stderr, err)
		}
		if err := m.step(stderr); err != nil {
			return err
		}
		if g.badPrefab != nil && !told[g.badPrefab.Error()] {
			told[g.badPrefab.Error()] = true
			fmt.Fprintln(stderr, g.badPrefab)
		}
		if len(changed) == 0 {
			continue
		}
		clear(told)
		if o.png != "" {
			if err := writePicture(g.world, o.png); err != nil {
				fmt.Fprintln(stderr, err)
			}
		}
		fmt.Fprintf(stdout, "reloaded %q\n", changed)
	}
	return nil
}
