package inspect

import (
	"time"

	"github.com/muster/muster/internal/probe"
)

// progress numbers a game's frames: the updates that were not paused, less those
// that a rewind took back.
type progress struct {
	probe   probe.Scheduler
	rewound uint64
	failure *updateFailure
}

// An updateFailure is the latest error that an Update returned. It never changes.
type updateFailure struct {
	Count uint64 `json:"count"` // of all so far
	Frame uint64 `json:"frame"`
	Text  string `json:"text"`
}

func (p *progress) frame() uint64 { return p.probe.Outcome().Played - p.rewound }

// renumber gives the present frame another number.
func (p *progress) renumber(frame uint64) {
	p.latestFailure() // That keeps the number that it happened under.
	p.rewound = p.probe.Outcome().Played - frame
}

func (p *progress) latestFailure() *updateFailure {
	if o := p.probe.Outcome(); o.Failure != nil && (p.failure == nil || p.failure.Count != o.Failures) {
		p.failure = &updateFailure{o.Failures, o.FailedAt - p.rewound, printableLines(o.Failure.Error())}
	}
	return p.failure
}

type statusReply struct {
	Entities int    `json:"entities"`
	Paused   bool   `json:"paused"`
	ReadOnly bool   `json:"readOnly"`
	Frame    uint64 `json:"frame"`

	PausedByState bool `json:"pausedByState,omitempty"`

	// These are in milliseconds.
	Started int64 `json:"started"`
	Now     int64 `json:"now"`
	Timeout int64 `json:"timeout"`

	Undo    string          `json:"undo,omitempty"`
	History *historySummary `json:"history,omitempty"`
	Failure *updateFailure  `json:"failure,omitempty"`
}

func (g *game) status() statusReply {
	return statusReply{
		Entities: g.world.Len(), Paused: g.scheduler.Paused(), ReadOnly: g.readOnly, Frame: g.frame(), PausedByState: g.probe.PausedByState(),
		Started: g.started.UnixMilli(), Now: time.Now().UnixMilli(), Timeout: g.timeout.Milliseconds(),
		Undo: g.edits.latest(), History: g.history.summary(), Failure: g.latestFailure(),
	}
}
