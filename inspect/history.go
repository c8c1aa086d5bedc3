package inspect

import (
	"errors"
	"fmt"

	"github.com/muster/muster/internal/footprint"
	"github.com/muster/muster/system"
)

// retryFrames is how long a history waits after a snapshot that it could not keep.
const retryFrames = 600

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

	problem string // This says why there are no moments,
	retryAt uint64 // until this frame.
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

func (h *history) dropNewest() *system.Snapshot {
	last := len(h.moments) - 1
	m := h.moments[last]
	h.moments[last], h.moments, h.bytes = moment{}, h.moments[:last], h.bytes-m.bytes
	return m.snapshot
}

func (h *history) dropOldest() *system.Snapshot {
	m := h.moments[0]
	h.moments[0], h.moments, h.bytes = moment{}, h.moments[1:], h.bytes-m.bytes
	return m.snapshot
}

// follow takes a snapshot if the game has played a frame, or been edited, since the last.
func (h *history) follow(g *game) {
	frame := g.frame()
	if frame < h.retryAt || len(h.moments) > 0 && h.moments[h.at].frame == frame && !h.stale {
		return
	}
	var reuse *system.Snapshot
	for len(h.moments) > 0 && h.moments[len(h.moments)-1].frame >= frame {
		reuse = h.dropNewest()
	}
	if n := len(h.moments); reuse == nil && n > 0 && h.bytes+h.moments[n-1].bytes > h.limit {
		reuse = h.dropOldest()
	}
	m, err := g.moment(reuse)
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

func (g *game) moment(reuse *system.Snapshot) (m moment, err error) {
	defer func() {
		if v := recover(); v != nil { // in a Clone method
			g.world.Settle()
			err = fmt.Errorf("taking a snapshot panicked: %v", v)
		}
	}()
	snapshot := g.scheduler.Snapshot(reuse)
	return moment{g.frame(), snapshot, footprint.Of(snapshot) + g.core.ClonedBytes(), g.edits}, nil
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
	// A paused game can change too, and coming back should find it as it was left.
	h.stale = h.stale || h.at == len(h.moments)-1
	if h.follow(g); len(h.moments) == 0 {
		return nil, errors.New(h.problem)
	}
	kept, frame := h.summary(), *c.Frame
	if frame < kept.First || frame > kept.Last {
		return nil, fmt.Errorf("frame %d is not kept; the history has %d to %d", frame, kept.First, kept.Last)
	}
	m := h.moments[frame-kept.First]
	if err := g.scheduler.Restore(m.snapshot); err != nil {
		return nil, err
	}
	g.scheduler.SetPaused(false) // This forgets the single steps that wait.
	g.scheduler.SetPaused(true)
	g.renumber(frame)
	h.at, g.edits = int(frame-kept.First), m.edits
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
