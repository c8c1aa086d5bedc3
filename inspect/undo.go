package inspect

import (
	"errors"
	"net/http"
	"slices"
)

// maxEdits is how many edits can be undone.
const maxEdits = 100

// An edit is one change that a client made to the World.
type edit struct {
	what string // such as "destroy Tank"
	// undo reverses only this change, so it works while the game runs. After a
	// rewind it may be called again.
	undo func() error
}

// edits is a stack, with the latest last. It is replaced rather than changed, so
// the history can keep one for each frame.
type edits []edit

func (list edits) latest() string {
	if len(list) == 0 {
		return ""
	}
	return list[len(list)-1].what
}

// edited records an edit. Where it can, it comes before the change, whose hooks may panic.
func (g *game) edited(what string, undo func() error) {
	g.edits = append(slices.Clip(g.edits[max(len(g.edits)+1-maxEdits, 0):]), edit{what, undo})
	g.history.diverge()
}

// dropOutdatedEdits forgets the edits if the game has reset, restored or loaded its World.
func (g *game) dropOutdatedEdits() {
	if era := g.core.Era(); era != g.era {
		g.edits, g.era = nil, era
	}
}

type undoReply struct {
	Undone string `json:"undone"`
}

// undo drops the latest edit even if that cannot be undone, so the earlier ones still can.
func (g *game) undo(change) (any, error) {
	if len(g.edits) == 0 {
		return nil, errors.New("there is nothing to undo")
	}
	last := g.edits[len(g.edits)-1]
	g.edits = g.edits[:len(g.edits)-1]
	g.history.diverge()
	if err := last.undo(); err != nil {
		return nil, failf(http.StatusConflict, "cannot undo %q: %v", last.what, err)
	}
	return undoReply{last.what}, nil
}
