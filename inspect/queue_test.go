package inspect

import (
	"context"
	"errors"
	"net/url"
	"runtime"
	"testing"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

func TestScanStopsAtItsDeadlineAndOutlivesAReset(t *testing.T) {
	w := registry.NewWorld()
	g := newGame(system.NewScheduler(w), config{})
	for range 10 * stride {
		w.Create()
	}
	for _, reset := range []bool{false, true} {
		scan, _ := readEntities(url.Values{"count": nil})
		reply, err := scan(g, time.Time{})
		if reset {
			w.Reset()
			w.Shrink()
		}
		turns := 1
		for ; errors.Is(err, errUnfinished); turns++ {
			reply, err = scan(g, time.Time{})
		}
		page, _ := reply.(entitiesReply)
		if err != nil || reset && len(page.Rows) != 0 || !reset && (turns < 10 || page.Total != 10*stride) {
			t.Errorf("reset %v: %d turns, %d rows of %d, error %v", reset, turns, len(page.Rows), page.Total, err)
		}
	}
}

// submit queues a task, and returns where its error will come.
func submit(ctx context.Context, q *queue, t task) <-chan error {
	waiting := func() int {
		q.mu.Lock()
		defer q.mu.Unlock()
		return len(q.jobs)
	}
	result, before := make(chan error, 1), waiting()
	go func() {
		_, err := q.do(ctx, time.Minute, t)
		result <- err
	}()
	for waiting() == before && len(result) == 0 {
		runtime.Gosched()
	}
	return result
}

func TestLongTaskSharesTheGame(t *testing.T) {
	var q queue
	ctx, leave := context.WithCancel(t.Context())
	turns := 0
	long := submit(ctx, &q, func(_ *game, deadline time.Time) (any, error) {
		turns++
		time.Sleep(time.Until(deadline))
		return nil, errUnfinished
	})
	short := submit(t.Context(), &q, func(*game, time.Time) (any, error) { return nil, nil })
	if q.serve(emptyGame()); turns != 1 {
		t.Fatalf("%d turns in one frame", turns)
	}
	if q.serve(emptyGame()); <-short != nil {
		t.Error("the short task failed")
	}
	leave()
	err, before := <-long, turns
	if q.serve(emptyGame()); !errors.Is(err, context.Canceled) || turns != before || q.wanted.Load() {
		t.Errorf("after its client left: error %v, %d more turns", err, turns-before)
	}
}

func TestQueueIsBounded(t *testing.T) {
	var q queue
	var results []<-chan error
	for range maxWaiting {
		results = append(results, submit(t.Context(), &q, nil))
	}
	if err := <-submit(t.Context(), &q, nil); !errors.Is(err, errBusy) {
		t.Errorf("one too many: %v", err)
	}
	q.close()
	for _, result := range results {
		if err := <-result; !errors.Is(err, errClosed) {
			t.Errorf("after close: %v", err)
		}
	}
}

func TestRecordingEndsWithThePage(t *testing.T) {
	s := system.NewScheduler(registry.NewWorld())
	in := New(s)
	update := func() {
		if err := s.Update(0); err != nil {
			t.Fatal(err)
		}
	}
	in.game.systems()
	if update(); in.game.times.frames != 1 {
		t.Fatalf("recorded %d frames", in.game.times.frames)
	}
	in.game.times.askedAt = time.Now().Add(-2 * linger)
	for range 5 {
		update()
	}
	if allocs := testing.AllocsPerRun(100, in.afterUpdate); in.game.times.recording || allocs != 0 {
		t.Errorf("with no page: recording %v, %v allocations a frame", in.game.times.recording, allocs)
	}
}

func emptyGame() *game { return newGame(system.NewScheduler(registry.NewWorld()), config{}) }
