package cluster

import (
	"context"
	"fmt"
	"time"
)

// A stopWish is why a zone has been asked to stop.
type stopWish int32

const (
	ifSaved stopWish = iota + 1 // Another worker has room. If the World cannot be saved, the zone stays.
	forGood
)

// askToStop is for any goroutine.
func (z *Zone) askToStop(wish stopWish) { z.stopWish.Store(int32(wish)) }

// run is the zone's goroutine. It returns nil once a last checkpoint has been recorded.
func (z *Zone) run(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer z.tasks.Wait()
	defer cancel(nil)
	defer close(z.ended)
	if err := guard(func() error { return z.start(ctx, cancel) }); err != nil {
		return err
	}
	z.started = true
	defer z.worker.running.add(z)()

	lapsed := false
	for ticks := time.Tick(z.worker.config.Tick); ctx.Err() == nil; {
		if wish := stopWish(z.stopWish.Swap(0)); wish == forGood || wish == ifSaved && !z.checkpoints.failing.Load() {
			z.handovers.depart() // A checkpoint would not keep an order that a hook has given.
			err := z.checkpoints.now(ctx)
			if err == nil || wish == forGood || ctx.Err() != nil {
				return err
			}
			z.report(err)
		}
		if z.session.Valid() {
			lapsed = false
			z.frame(ctx)
		} else if !lapsed {
			lapsed = true
			z.report(errLapsed)
		}
		select {
		case <-ctx.Done():
		case <-ticks:
		}
	}
	return context.Cause(ctx)
}

var errLapsed = fmt.Errorf("%w: the lease has run out, and the zone waits until it is renewed or lost", ErrOffline)

// frame never waits for the network. Entities leave only at its end, so that no message for one
// is half dealt with, and no system has seen only half of its frame.
func (z *Zone) frame(ctx context.Context) {
	z.inbox.take()
	z.handovers.retry()
	z.mail.follow()
	z.roll.answer()
	z.call(z.borders.receive)
	z.call(z.seats.receive)
	z.runCalls()

	z.report(guard(func() error { return z.scheduler.Update(z.worker.config.Tick) }))

	z.call(z.borders.repair)
	for _, f := range z.afterUpdate {
		z.call(f)
	}
	z.handovers.depart()
	z.outbox.Flush()
	z.call(z.borders.send)
	z.call(z.seats.send)
	z.checkpoints.step(ctx)
}

// callsPerFrame keeps a stream of calls from holding up the frame for good.
const callsPerFrame = 1024

func (z *Zone) runCalls() {
	for range callsPerFrame {
		select {
		case f := <-z.calls:
			f()
		default:
			return
		}
	}
}

// close lets go of what the zone has used, once run has returned.
func (z *Zone) close() {
	z.mail.close()
	z.borders.close()
	for _, f := range z.onStop {
		z.call(f)
	}
}
