// Flock simulates agents that fly with their neighbours, breed and die. It writes
// a table and a plot, and prints a checksum that is the same for any number of
// workers.
//
// The whole simulation is in flock.go. The rest is flags and output.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"time"

	"github.com/muster/muster/save"
)

const maxAgents, maxWorkers = 10_000_000, 1024

// errUsage is returned once a mistake on the command line has been printed.
var errUsage = errors.New("bad command line")

type options struct {
	agents, ticks, workers int
	seed                   uint64
	csv, plot              string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second interrupt ends the program at once
	switch err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); {
	case err == nil, errors.Is(err, flag.ErrHelp):
	case errors.Is(err, errUsage):
		os.Exit(2)
	default:
		fmt.Fprintln(os.Stderr, "flock:", err)
		os.Exit(1)
	}
}

// run simulates until the last tick or the end of ctx, and then reports.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	o, err := parseOptions(args, stderr)
	if err != nil {
		return err
	}
	fl, err := newFlock(o.agents, o.seed, o.workers)
	if err != nil {
		return err
	}
	shown := time.Now()
	for tick := 1; tick <= o.ticks && ctx.Err() == nil; tick++ {
		if err := fl.tick(); err != nil {
			return err
		}
		if s := fl.history[tick-1]; time.Since(shown) >= time.Second || tick == o.ticks {
			fmt.Fprintf(stderr, "tick %d of %d: %d agents, local alignment %.2f\n", tick, o.ticks, s.population, s.local)
			shown = time.Now()
		}
	}
	sum, err := save.Hash(fl.world)
	if err != nil {
		return err
	}
	t := fl.scheduler.Timings()
	ms := func(percent float64) float64 { return 1000 * t.Percentile(percent).Seconds() }
	fmt.Fprintf(stdout, "%d ticks in %.1f s, ending with %d agents\n", t.Frame.Runs, t.Frame.Total.Seconds(), fl.world.Len())
	fmt.Fprintf(stdout, "frame: p50 %.1f ms, p90 %.1f ms, p99 %.1f ms, max %.1f ms\n", ms(50), ms(90), ms(99), ms(100))
	fmt.Fprintf(stdout, "checksum: %016x\n", sum)
	return errors.Join(write(stdout, "csv", o.csv, fl.csv), write(stdout, "plot", o.plot, fl.plot))
}

// write writes the file that a flag names, if it names one.
func write(stdout io.Writer, flagName, path string, content func() []byte) error {
	if path == "" {
		return nil
	}
	if err := os.WriteFile(path, content(), 0o644); err != nil {
		return fmt.Errorf("-%s: %w", flagName, err)
	}
	fmt.Fprintf(stdout, "%s: %q\n", flagName, path)
	return nil
}

func parseOptions(args []string, stderr io.Writer) (options, error) {
	var o options
	flags := flag.NewFlagSet("flock", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.IntVar(&o.agents, "agents", 100_000, "agents at the start")
	flags.IntVar(&o.ticks, "ticks", 400, "ticks to simulate")
	flags.IntVar(&o.workers, "workers", 0, "goroutines for parallel work; 0 is one for each core")
	flags.Uint64Var(&o.seed, "seed", 1, "which flock to simulate")
	flags.StringVar(&o.csv, "csv", "flock.csv", "`file` for a table with a row for each tick; empty for none")
	flags.StringVar(&o.plot, "plot", "flock.svg", "SVG `file` for the curves and a picture of the flock; empty for none")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return o, err
	} else if err != nil {
		return o, errUsage
	}
	if err := o.check(flags.Args()); err != nil {
		fmt.Fprintln(stderr, "flock:", err)
		return o, errUsage
	}
	return o, nil
}

func (o options) check(surplus []string) error {
	switch {
	case len(surplus) > 0:
		return fmt.Errorf("unexpected argument %q; -help lists the flags", surplus[0])
	case o.agents < 1 || o.agents > maxAgents:
		return fmt.Errorf("-agents is %d, and must be from 1 to %d", o.agents, maxAgents)
	case o.ticks < 1:
		return fmt.Errorf("-ticks is %d, and must be at least 1", o.ticks)
	case o.workers < 0 || o.workers > maxWorkers:
		return fmt.Errorf("-workers is %d, and must be from 0 to %d", o.workers, maxWorkers)
	case o.csv != "" && filepath.Clean(o.csv) == filepath.Clean(o.plot):
		return fmt.Errorf("-csv and -plot both name %q", o.csv)
	}
	return errors.Join(checkOutput("csv", o.csv), checkOutput("plot", o.plot))
}

// checkOutput finds a mistyped path before the run instead of after it.
func checkOutput(flagName, path string) error {
	isFolder := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	}
	switch {
	case isFolder(path):
		return fmt.Errorf("-%s: %q is a folder", flagName, path)
	case path != "" && !isFolder(filepath.Dir(path)):
		return fmt.Errorf("-%s: there is no folder %q", flagName, filepath.Dir(path))
	}
	return nil
}
