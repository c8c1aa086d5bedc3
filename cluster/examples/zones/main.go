// Command zones runs a grid of zones on three worker processes and an embedded NATS server, and
// then checks that every entity is in exactly one zone. With -kill it kills workers as they play.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/muster/muster/cluster"
)

const (
	tick        = 50 * time.Millisecond
	workerCount = 3
	// workerVariable has the flags of a process that is a worker.
	workerVariable = "MUSTER_ZONES_WORKER"
)

type options struct {
	wanderers                   int
	duration, lease, checkpoint time.Duration
	kill                        bool
	seed                        uint64
	join                        string
}

func parse(args []string) (o options, _ error) {
	flags := flag.NewFlagSet("zones", flag.ExitOnError)
	flags.IntVar(&o.wanderers, "wanderers", 90_000, "how many there are, each with two items")
	flags.DurationVar(&o.duration, "duration", 20*time.Second, "how long to play")
	flags.DurationVar(&o.lease, "lease", 2*time.Second, "how long a dead worker keeps its zones")
	flags.DurationVar(&o.checkpoint, "checkpoint", 10*time.Second, "the time between a zone's checkpoints")
	flags.BoolVar(&o.kill, "kill", false, "kill a worker every few seconds, and start another")
	flags.Uint64Var(&o.seed, "seed", 1, "chooses the wanderers, and the victims and moments of -kill")
	switch err := flags.Parse(args); {
	case err != nil:
		return o, err
	case flags.NArg() > 0:
		return o, fmt.Errorf("%q is not a flag", flags.Arg(0))
	case o.wanderers < 1 || o.wanderers > 2_000_000:
		return o, fmt.Errorf("-wanderers is %d, and must be from 1 to 2000000", o.wanderers)
	case o.duration <= 0 || o.checkpoint <= 0 || o.lease < 100*time.Millisecond:
		return o, errors.New("-duration and -checkpoint must be above 0, and -lease at least 100ms")
	}
	return o, nil
}

func (o options) forWorker() string {
	return fmt.Sprintf("%s -wanderers %d -lease %v -checkpoint %v -seed %d", o.join, o.wanderers, o.lease, o.checkpoint, o.seed)
}

func main() {
	log.SetFlags(0)
	if err := start(os.Args[1:], os.Stdout); err != nil {
		log.Fatal("zones: ", err)
	}
}

func start(args []string, out io.Writer) error {
	// A worker too outlasts an interrupt, and stops when the main process tells it to.
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt)
	defer cancel()
	if words := strings.Fields(os.Getenv(workerVariable)); len(words) > 0 {
		o, err := parse(words[1:])
		if o.join = words[0]; err != nil {
			return err
		}
		return runWorker(o, os.Stdin, out)
	}
	o, err := parse(args)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "muster-zones-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	broker, err := cluster.StartBroker(dir)
	if err != nil {
		return err
	}
	defer broker.Close()
	o.join = broker.URL()
	return supervise(ctx, o, out)
}

func supervise(ctx context.Context, o options, out io.Writer) (err error) {
	var workers fleet
	defer func() { err = errors.Join(err, workers.stop()) }()
	for range workerCount {
		p, err := startProcess(o)
		if err != nil {
			return err
		}
		workers = append(workers, p)
	}
	first, err := takeCensus(workers)
	if err != nil {
		return err
	} else if want := o.wanderers * (1 + itemsPer); len(first) != want {
		return fmt.Errorf("the zones start with %d ids, and not %d", len(first), want)
	}
	fmt.Fprintf(out, "%d workers hold %d zones, with %d wanderers and %d ids in all\n", len(workers), len(grid.Zones()), o.wanderers, len(first))

	began, f := time.Now(), newFigures()
	if err := play(ctx, o, workers, f, out); err != nil {
		return err
	}
	played := time.Since(began)
	last, err := takeCensus(workers)
	if err != nil {
		return err
	}
	f.print(out, played, o.lease)
	lost, duplicated := last.compare(first)
	if fmt.Fprintf(out, "lost: %d duplicated: %d\n", lost, duplicated); lost+duplicated > 0 {
		return errors.New("the census is wrong")
	}
	return nil
}

// play goes on past the duration until every zone of a killed worker runs again.
func play(ctx context.Context, o options, workers fleet, f *figures, out io.Writer) error {
	random, began := rand.New(rand.NewPCG(o.seed, 0)), time.Now()
	gap := func() time.Duration { return o.lease/4 + time.Duration(random.Int64N(int64(3*o.lease))) }
	nextKill, nextLine := min(gap(), o.duration/2), time.Second
	for now := time.Duration(0); ctx.Err() == nil && (now < o.duration || len(f.orphans) > 0 && now < o.duration+time.Minute); now = time.Since(began) {
		zones, err := workers.ask(order{Play: true})
		if err != nil {
			return err
		}
		for _, p := range workers {
			f.add(p)
		}
		if now >= nextLine {
			nextLine += time.Second
			printProgress(out, now, workers, zones, len(f.handovers)+f.delayed)
		}
		if o.kill && now >= nextKill && now < o.duration {
			i := random.IntN(len(workers))
			nextKill += gap()
			if err := replace(o, workers, i, f); err != nil {
				return err
			}
			fmt.Fprintf(out, "%5.1fs  killed worker %d, and started another\n", now.Seconds(), i+1)
		}
		time.Sleep(2 * tick)
	}
	return nil
}

func replace(o options, workers fleet, i int, f *figures) error {
	next, err := startProcess(o)
	if err != nil {
		return err
	}
	for _, z := range workers[i].last.Zones {
		f.orphans[z.Name] = time.Now()
	}
	workers[i].kill()
	workers[i] = next
	return nil
}

func printProgress(out io.Writer, now time.Duration, workers fleet, zones []zoneStatus, handovers int) {
	var held []int
	for _, p := range workers {
		held = append(held, len(p.last.Zones))
	}
	wanderers, mirrors := 0, 0
	for _, z := range zones {
		wanderers, mirrors = wanderers+z.Wanderers, mirrors+z.Mirrors
	}
	fmt.Fprintf(out, "%5.1fs  zones by worker %v  wanderers %d  mirrors %d  handovers %d\n", now.Seconds(), held, wanderers, mirrors, handovers)
}
