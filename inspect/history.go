package inspect

import (
	"errors"
	"fmt"

	"github.com/muster/muster/internal/footprint"
	"github.com/muster/muster/system"
)

const (
	// retryFrames is how long a history waits after a snapshot that it could not keep.
	retryFrames = 600

	// Measuring what values point to costs more than cloning it, and a reused snapshot
	// hides that the World has shrunk. So every so many are new, and measured in full.
	surveyEvery = 16
)

// A history keeps a snapshot of the end of each recent frame. A nil one keeps nothing.
//
//	moments [ 41 | 42 | 43 | 44 | 45 ]
//	                    at
//
// The moments after at last until the game plays a frame or is edited.
type history struct {
	limit, bytes int
	moments      []moment // Their frames are consecutive.
	at           int      // This is the index of the present frame.
	stale        bool     // The World has been edited since that was taken.
	stepping     bool     // The next Update plays a step that a client asked for.
	survey       survey

	problem string // This says why there are no moments,
	retryAt uint64 // until this frame.
}

// A survey is the size of the latest snapshot that was measured in full.
type survey struct {
	bytes, clonedBytes, entities int
	left                         int // This many more snapshots may go by it.
}

type moment struct {
	frame    uint64
	snapshot *system.Snapshot
	bytes    int
	edits    edits
}

// diverge drops the frames that no longer follow from the present one.
func (h *history) diverge() {
	if h == nil || len(h.moments) == 0 {
		return
	}
	for len(h.moments) > h.at+1 {
		h.dropNewest()
	}
	h.stale = true
}

func (h *history) dropNewest() moment {
	last := len(h.moments) - 1
	m := h.moments[last]
	h.moments[last], h.moments, h.bytes = moment{}, h.moments[:last], h.bytes-m.bytes
	return m
}

func (h *history) dropOldest() moment {
	m := h.moments[0]
	h.moments[0], h.moments, h.bytes = moment{}, h.moments[1:], h.bytes-m.bytes
	return m
}

// retake has the present frame taken again if it is the last, since a paused game can change too.
func (h *history) retake(g *game) {
	if h != nil {
		h.stale = h.stale || h.at == len(h.moments)-1
		h.follow(g)
	}
}

// follow takes a snapshot if the game has played a frame, or been edited, since the last.
func (h *history) follow(g *game) {
	frame := g.frame()
	if frame < h.retryAt || len(h.moments) > 0 && h.moments[h.at].frame == frame && !h.stale {
		return
	}
	var reuse moment
	for len(h.moments) > 0 && h.moments[len(h.moments)-1].frame >= frame {
		reuse = h.dropNewest()
	}
	if n := len(h.moments); reuse.snapshot == nil && n > 0 && h.bytes+h.moments[n-1].bytes > h.limit {
		reuse = h.dropOldest()
	}
	m, err := h.take(g, reuse)
	if err == nil && m.bytes > h.limit {
		err = fmt.Errorf("one snapshot takes %d bytes, which is over the limit of %d", m.bytes, h.limit)
	}
	if err != nil {
		*h = history{limit: h.limit, problem: label(err.Error()), retryAt: frame + retryFrames}
		return
	}
	for h.bytes+m.bytes > h.limit {
		h.dropOldest()
	}
	h.moments, h.bytes = append(h.moments, m), h.bytes+m.bytes
	h.at, h.stale, h.problem, h.retryAt = len(h.moments)-1, false, "", 0
}

func (h *history) take(g *game, reuse moment) (m moment, err error) {
	defer func() {
		if v := recover(); v != nil { // in a Clone method
			g.world.Settle()
			err = fmt.Errorf("taking a snapshot panicked: %v", v)
		}
	}()
	s, entities := &h.survey, g.world.Len()
	due := s.left == 0 || h.stale || entities > s.entities+s.entities/8
	if due || reuse.bytes > 2*s.bytes {
		reuse = moment{}
	}
	g.dropOutdatedEdits()
	err = g.withoutLocks(func() error {
		m = moment{frame: g.frame(), snapshot: g.scheduler.Snapshot(reuse.snapshot), edits: g.edits}
		if m.bytes = footprint.Of(m.snapshot); due {
			cloned := g.core.ClonedBytes()
			*s = survey{m.bytes + cloned, cloned, entities, surveyEvery}
		}
		m.bytes, s.left = m.bytes+s.clonedBytes, s.left-1
		return nil
	})
	return m, err
}

// rewind pauses the game, and puts it back as it was at the end of a kept frame.
func (g *game) rewind(c change) (any, error) {
	h := g.history
	switch {
	case h == nil:
		return nil, errors.New("the game keeps no history; see inspect.WithHistory")
	case c.Frame == nil:
		return nil, errors.New(`the request needs a "frame"`)
	}
	if h.retake(g); len(h.moments) == 0 {
		return nil, errors.New(h.problem)
	}
	kept, frame := h.summary(), *c.Frame
	if frame < kept.First || frame > kept.Last {
		return nil, fmt.Errorf("frame %d is not kept; the history has %d to %d", frame, kept.First, kept.Last)
	}
	m := h.moments[frame-kept.First]
	g.forgetOverruledSwitches()
	if err := g.withoutLocks(func() error { return g.scheduler.Restore(m.snapshot) }); err != nil {
		return nil, err
	}
	for name, on := range g.switched {
		_ = g.scheduler.SetEnabled(name, on) // It fails for a system that has been removed.
	}
	g.probe.HoldStates()
	g.scheduler.SetPaused(false) // This forgets the single steps that wait.
	g.scheduler.SetPaused(true)
	g.renumber(frame)
	h.at, g.edits, g.era = int(frame-kept.First), m.edits, g.core.Era()
	return nil, nil
}

type historySummary struct {
	First   uint64 `json:"first"`
	Last    uint64 `json:"last"`
	Bytes   int    `json:"bytes"`
	Limit   int    `json:"limit"`
	Problem string `json:"problem,omitempty"`
}

func (h *history) summary() *historySummary {
	if h == nil {
		return nil
	}
	s := &historySummary{Bytes: h.bytes, Limit: h.limit, Problem: h.problem}
	if n := len(h.moments); n > 0 {
		s.First, s.Last = h.moments[0].frame, h.moments[n-1].frame
	}
	return s
}
