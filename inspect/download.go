package inspect

import (
	"bytes"
	"net/http"
	"time"

	"github.com/muster/muster/save"
)

// download returns the World as a save. The game only copies it, and the request's
// goroutine does the writing.
func (in *Inspector) download(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.Method != http.MethodGet {
		return nil, wrongMethod(w, http.MethodGet)
	}
	if !in.saving.TryLock() { // Each holds a copy of the World.
		return nil, failf(http.StatusTooManyRequests, "another save is being made")
	}
	defer in.saving.Unlock()
	reply, err := in.queue.do(r.Context(), in.timeout, func(g *game, _ time.Time) (any, error) { return save.Freeze(g.world, nil), nil })
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	if err := reply.(*save.Frozen).Write(&file); err != nil {
		return nil, err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", `attachment; filename="world.save"`)
	return file.Bytes(), nil
}
