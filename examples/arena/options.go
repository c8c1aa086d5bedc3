package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
)

const (
	maxEntities = 10_000_000
	maxWorkers  = 1024
	defaultWork = 30_000_000 // the most entities times frames, unless -frames is given
)

// errUsage is returned once a mistake on the command line has been printed.
var errUsage = errors.New("bad command line")

type options struct {
	seed     uint64
	frames   int64
	entities int
	workers  int
	png      string
	prefabs  string
	watch    bool
	inspect  string
	save     string
	load     string
}

func parseOptions(args []string, stderr io.Writer) (options, error) {
	var o options
	flags := flag.NewFlagSet("arena", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Uint64Var(&o.seed, "seed", 1, "which battle to play")
	flags.Int64Var(&o.frames, "frames", 300, "frames to play, 30 to a second of battle; by default fewer above 100,000 entities")
	flags.IntVar(&o.entities, "entities", 10_000, "entities at the start")
	flags.IntVar(&o.workers, "workers", 0, "goroutines for parallel work; 0 is one for each core")
	flags.StringVar(&o.png, "png", "arena.png", "`file` for a picture of the last frame; empty for none")
	flags.StringVar(&o.prefabs, "prefabs", "", "`folder` of prefab files to use in place of the embedded ones")
	flags.BoolVar(&o.watch, "watch", false, "play in real time until interrupted, reloading the -prefabs folder as it changes")
	flags.StringVar(&o.inspect, "inspect", "", "play in real time until interrupted, with the inspector at this `address`, such as :7070")
	flags.StringVar(&o.save, "save", "", "`file` to save the battle in, after the last frame")
	flags.StringVar(&o.load, "load", "", "`file` of a saved battle to resume for -frames more frames, in place of -seed and -entities")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return o, err
	} else if err != nil {
		return o, errUsage
	}
	if err := o.check(flags.Args()); err != nil {
		fmt.Fprintln(stderr, "arena:", err)
		return o, errUsage
	}
	framesGiven := false
	flags.Visit(func(f *flag.Flag) { framesGiven = framesGiven || f.Name == "frames" })
	switch {
	case framesGiven:
	case o.watch || o.inspect != "":
		o.frames = math.MaxInt64
	default:
		o.frames = min(o.frames, defaultWork/int64(o.entities))
	}
	return o, nil
}

func (o *options) check(surplus []string) error {
	switch {
	case len(surplus) > 0:
		return fmt.Errorf("unexpected argument %q; -help lists the flags", surplus[0])
	case o.frames < 0:
		return fmt.Errorf("-frames is %d, and must not be negative", o.frames)
	case o.entities < 1 || o.entities > maxEntities:
		return fmt.Errorf("-entities is %d, and must be from 1 to %d", o.entities, maxEntities)
	case o.workers < 0 || o.workers > maxWorkers:
		return fmt.Errorf("-workers is %d, and must be from 0 to %d", o.workers, maxWorkers)
	case o.watch && o.prefabs == "":
		return errors.New("-watch needs a folder, as in -prefabs examples/arena/prefabs")
	}
	return nil
}
