//go:build unix

package faults

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A fenceWatch fails the test if a zone's journal has a record of one writer after one of a later
// writer. It reads all through a trial, since checkpoints purge the journal.
type fenceWatch struct {
	stop  func()
	ends  atomic.Int64 // This counts the times that it has come to the end.
	reads atomic.Int64
}

func logStream(name string) string { return "muster_" + name + "_log" }

func watchFence(t *testing.T, name string) *fenceWatch {
	ctx, cancel := context.WithCancel(context.Background())
	var reader sync.WaitGroup
	f := &fenceWatch{stop: func() { cancel(); reader.Wait() }}
	reader.Go(func() {
		stream, err := nodes.js.Stream(ctx, logStream(name))
		for err != nil && ctx.Err() == nil {
			time.Sleep(tick)
			stream, err = nodes.js.Stream(ctx, logStream(name))
		}
		writers := map[string][]string{}
		for next := uint64(1); ctx.Err() == nil; {
			m, err := stream.GetMsg(ctx, next, jetstream.WithGetMsgSubject("muster."+name+".log.out.*"))
			if err != nil {
				if errors.Is(err, jetstream.ErrMsgNotFound) {
					f.ends.Add(1)
				}
				time.Sleep(tick)
				continue
			}
			f.reads.Add(1)
			next = m.Sequence + 1
			writer, _, _ := strings.Cut(m.Header.Get("Muster-Write"), ".")
			switch known := writers[m.Subject]; {
			case writer == "":
				t.Errorf("record %d on %s names no writer", m.Sequence, m.Subject)
			case !slices.Contains(known, writer):
				writers[m.Subject] = append(known, writer)
			case writer != known[len(known)-1]:
				t.Errorf("record %d on %s is from %s, though %s has claimed the zone since", m.Sequence, m.Subject, writer, known[len(known)-1])
			}
		}
	})
	return f
}

// catchUp waits until all that is committed has been read.
func (f *fenceWatch) catchUp() error {
	before := f.ends.Load()
	return poll(func() error {
		if f.ends.Load() < before+2 || f.reads.Load() == 0 { // The first may answer an earlier request.
			return errors.New("the journals cannot be read to their end")
		}
		return nil
	})
}
