package cluster

import (
	"context"
	"errors"
)

// Crash ends a worker with no last checkpoint, and frees its zones at once.
func (w *Worker) Crash() {
	w.cancel(errors.New("crashed"))
	<-w.hosted
	_ = w.Stop(context.Background())
}

// Depart carries out the frame's handovers now.
func (z *Zone) Depart() { z.handovers.depart() }

// Sweep drops the chunks of every upload that is not finished.
func (w *Worker) Sweep(ctx context.Context) error { return w.store.Sweep(ctx, 0) }

// Flush starts to send what has departed.
func (z *Zone) Flush() { z.outbox.Flush() }

// TakeInbox deals with what has come now.
func (z *Zone) TakeInbox() { z.inbox.take() }
