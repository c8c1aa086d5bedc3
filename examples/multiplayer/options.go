package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"time"
)

const (
	maxEntities = 1_000_000
	maxBots     = 1000
	maxLoss     = 0.9
	maxDelay    = 2 * time.Second
)

// errUsage is returned once a mistake on the command line has been printed.
var errUsage = errors.New("bad command line")

type options struct {
	entities, bots  int
	duration, delay time.Duration
	loss            float64
	seed            uint64
}

func parseOptions(args []string, stderr io.Writer) (options, error) {
	var o options
	flags := flag.NewFlagSet("multiplayer", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.IntVar(&o.entities, "entities", 20_000, "moving entities, beside the avatars")
	flags.IntVar(&o.bots, "bots", 50, "clients")
	flags.DurationVar(&o.duration, "duration", 5*time.Second, "how long to play before the check")
	flags.Float64Var(&o.loss, "loss", 0, "share of packets to lose in each direction, such as 0.3")
	flags.DurationVar(&o.delay, "delay", 0, "time to hold packets back in each direction, such as 150ms")
	flags.Uint64Var(&o.seed, "seed", 1, "chooses the field, the bots' courses and the losses")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return o, err
	} else if err != nil {
		return o, errUsage
	}
	if err := o.check(flags.Args()); err != nil {
		fmt.Fprintln(stderr, "multiplayer:", err)
		return o, errUsage
	}
	return o, nil
}

func (o options) check(surplus []string) error {
	switch {
	case len(surplus) > 0:
		return fmt.Errorf("unexpected argument %q; -help lists the flags", surplus[0])
	case o.entities < 0 || o.entities > maxEntities:
		return fmt.Errorf("-entities is %d, and must be from 0 to %d", o.entities, maxEntities)
	case o.bots < 1 || o.bots > maxBots:
		return fmt.Errorf("-bots is %d, and must be from 1 to %d", o.bots, maxBots)
	case o.duration <= 0:
		return fmt.Errorf("-duration is %v, and must be positive", o.duration)
	case !(o.loss >= 0 && o.loss <= maxLoss):
		return fmt.Errorf("-loss is %v, and must be from 0 to %v", o.loss, maxLoss)
	case o.delay < 0 || o.delay > maxDelay:
		return fmt.Errorf("-delay is %v, and must be from 0 to %v", o.delay, maxDelay)
	}
	return nil
}

// patience returns how long the mirrors may take to become equal. A worse network needs more round trips.
func (o options) patience() time.Duration {
	return time.Duration(float64(20*time.Second+20*o.delay) / (1 - o.loss))
}
