// Arena plays a seeded battle with no display. It reports how long each phase
// took and a checksum of the final state, and writes a picture of the last
// frame.
//
// The kit does the moving, colliding, steering, dying and drawing. What is left
// is the game: its components (components.go), its rules (rules.go), its looks
// and sounds (show.go), and the files under prefabs.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"os/signal"

	"github.com/muster/muster/prefab"
	"github.com/muster/muster/system"
)

//go:embed prefabs
var embedded embed.FS

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second interrupt ends the program at once
	switch err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); {
	case err == nil, errors.Is(err, flag.ErrHelp):
	case errors.Is(err, errUsage):
		os.Exit(2)
	default:
		fmt.Fprintln(os.Stderr, "arena:", err)
		os.Exit(1)
	}
}

// run plays until the last frame or the end of ctx, and then reports.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	o, err := parseOptions(args, stderr)
	if err != nil {
		return err
	}
	if o.png != "" {
		if err := checkWritable(o.png); err != nil {
			return fmt.Errorf("-png: %w", err)
		}
	}
	prefabs, err := loadPrefabs(o, stderr)
	if err != nil {
		return err
	}
	g, err := newGame(prefabs, o.seed, system.WithWorkers(o.workers))
	if err != nil {
		return err
	}
	if err := g.begin(&o); err != nil {
		return err
	}
	m := newMeter(g, o.frames)
	switch {
	case o.inspect != "":
		err = playInspected(ctx, g, m, o, stdout, stderr)
	case o.watch:
		err = playWatching(ctx, g, m, o, stdout, stderr)
	default:
		err = play(ctx, g, m, o, stderr)
	}
	if err != nil {
		return err
	}
	m.report(stdout)
	if err := g.keep(o.save, stdout); err != nil || o.png == "" {
		return err
	}
	if err := writePicture(g.world, o.png); err != nil {
		return fmt.Errorf("-png: %w", err)
	}
	fmt.Fprintf(stdout, "picture: %q\n", o.png)
	return nil
}

func play(ctx context.Context, g *game, m *meter, o options, progress io.Writer) error {
	for g.battle().Frame < o.frames && ctx.Err() == nil {
		if err := errors.Join(m.step(progress), g.badPrefab); err != nil {
			return err
		}
	}
	return nil
}

func loadPrefabs(o options, stderr io.Writer) (*prefab.Library, error) {
	opts := []prefab.Option{prefab.WithLogger(slog.New(slog.NewTextHandler(stderr, nil)))}
	if o.watch || o.inspect != "" {
		opts = append(opts, prefab.LiveInstances())
	}
	lib := prefab.NewLibrary(opts...)
	files, dir := fs.FS(embedded), "prefabs"
	if o.prefabs != "" {
		if info, err := os.Stat(o.prefabs); err != nil {
			return nil, fmt.Errorf("-prefabs: %w", err)
		} else if !info.IsDir() {
			return nil, fmt.Errorf("-prefabs: %q is not a folder", o.prefabs)
		}
		files, dir = os.DirFS(o.prefabs), "."
	}
	return lib, lib.LoadFS(files, dir)
}
