package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/muster/muster/inspect"
	"github.com/muster/muster/system"
)

// tokenVariable is the environment variable that holds the inspector's token.
const tokenVariable = "ARENA_TOKEN"

// playInspected plays in real time with the inspector. An edit there can upset
// the rules; that is printed once, and the battle goes on.
func playInspected(ctx context.Context, g *game, m *meter, o options, stdout, stderr io.Writer) (err error) {
	in, err := inspect.Listen(g.scheduler, o.inspect,
		inspect.WithPrefabs(g.prefabs), inspect.WithHistory(256<<20), inspect.WithToken(os.Getenv(tokenVariable)))
	if err != nil {
		return fmt.Errorf("%w\n-inspect takes an address such as :7070, and a token from %s", err, tokenVariable)
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	if err := g.scheduler.Add(system.Spec{Name: "arena.pause", Phase: system.PostRender, Run: g.uncountPaused}); err != nil {
		return err
	}
	fmt.Fprintf(stdout, "inspector: %s\n", in.URL())
	if o.watch {
		return playWatching(ctx, g, m, o, stdout, stderr)
	}
	tick := time.NewTicker(frameTime)
	defer tick.Stop()
	told := map[string]bool{}
	for ; g.battle().Frame < o.frames && ctx.Err() == nil; <-tick.C {
		if err := errors.Join(m.step(stderr), g.badPrefab); err != nil && !told[err.Error()] {
			told[err.Error()] = true
			fmt.Fprintln(stderr, err)
		}
	}
	return nil
}

// uncountPaused takes back a frame in which no time passed, so that a pause does
// not change the battle.
func (g *game) uncountPaused(f *system.Frame) error {
	if f.Delta == 0 {
		g.battle().Frame--
	}
	return nil
}
