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
	reply, err := in.queue.do(r.Context(), in.timeout, freeze)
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

// freeze refuses a World whose save would need a value that has a lock.
func freeze(g *game, _ time.Time) (frozen any, err error) {
	for _, t := range g.locked.of(g.core) {
		if t.Name() != "" && t.UnwatchedResource() != nil {
			return nil, errLocked(t)
		}
	}
	err = g.withoutLocks(func() error {
		frozen = save.Freeze(g.world, nil)
		return nil
	})
	return frozen, err
}
