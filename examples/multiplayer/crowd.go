package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/muster/muster/replicate/ws"
)

// A crowd runs each bot on a goroutine of its own, and collects the results of the check.
type crowd struct {
	runners []*runner
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// A runner's bot and err belong to its goroutine until the crowd has stopped.
type runner struct {
	bot *bot
	err error // This says why the bot gave up, or how its mirror differed after its last tick.

	want    atomic.Pointer[expectation]
	settled atomic.Bool // The mirror is equal, or the bot has given up.
}

var errUnchecked = errors.New("it was never checked")

func startCrowd(url string, o options) (*crowd, error) {
	ctx, cancel := context.WithCancel(context.Background())
	c := &crowd{cancel: cancel}
	for n := range o.bots {
		b, err := newBot(fmt.Sprintf("%s/?seat=%d", url, n), ws.DialConfig{Loss: o.loss, Delay: o.delay, Seed: o.seed*maxBots + uint64(n)})
		if err != nil {
			c.stop()
			return nil, err
		}
		r := &runner{bot: b, err: errUnchecked}
		c.runners = append(c.runners, r)
		c.running.Go(func() {
			time.Sleep(tick * time.Duration(n) / time.Duration(o.bots)) // Real clients do not tick together.
			r.run(ctx)
		})
	}
	return c, nil
}

func (r *runner) run(ctx context.Context) {
	defer r.bot.conn.Close()
	for last, ticks := time.Now(), time.Tick(tick); ctx.Err() == nil; {
		now := <-ticks
		if err := r.bot.update(now.Sub(last)); err != nil {
			r.err = err
			r.settled.Store(true)
			return
		}
		last = now
		if want := r.want.Load(); want != nil {
			r.err = want.compare(r.bot)
			r.settled.Store(r.err == nil)
		}
	}
}

// expect has each bot compared, after every tick from now on, with a server that stands still.
func (c *crowd) expect(s *server) {
	for n, r := range c.runners {
		r.want.Store(newExpectation(s.world, s.avatars[n]))
	}
}

// settled reports whether there is no bot left to wait for.
func (c *crowd) settled() bool {
	for _, r := range c.runners {
		if !r.settled.Load() {
			return false
		}
	}
	return true
}

// stop disconnects the bots, and waits for their goroutines.
func (c *crowd) stop() {
	c.cancel()
	c.running.Wait()
}

// report prints how a crowd that has stopped did, and fails if any mirror differs.
func (c *crowd) report(out io.Writer) (first error) {
	var equal, predicted, replayed int
	for n, r := range c.runners {
		predicted, replayed = predicted+r.bot.predicted, replayed+r.bot.replayed
		if r.err == nil {
			equal++
		} else {
			first = cmp.Or(first, fmt.Errorf("bot %d: %w", n, r.err))
		}
	}
	fmt.Fprintf(out, "ticks predicted by the bots: %d, and %d run again after a correction\n", predicted, replayed)
	fmt.Fprintf(out, "mirrors equal: %d of %d\n", equal, len(c.runners))
	return first
}
