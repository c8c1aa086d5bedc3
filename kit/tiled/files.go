package tiled

import (
	"io/fs"
	"time"
)

// A stamp is what is cheap to know about a file. That of a missing file is zero.
type stamp struct {
	size     int64
	modified time.Time
}

func stampOf(fsys fs.FS, name string) stamp {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime()}
}

func (s stamp) equal(t stamp) bool { return s.size == t.size && s.modified.Equal(t.modified) }

// A recorder is a file system that notes the stamps of the files opened through it,
// or looked for in vain. Each is from before the file was read, so that a change in
// the middle shows later.
type recorder struct {
	fsys   fs.FS
	stamps map[string]stamp
}

func newRecorder(fsys fs.FS) recorder { return recorder{fsys, map[string]stamp{}} }

func (r recorder) Open(name string) (fs.File, error) {
	if _, seen := r.stamps[name]; !seen {
		r.stamps[name] = stampOf(r.fsys, name)
	}
	return r.fsys.Open(name)
}

// stale reports whether one of the files has changed, come or gone.
func (r recorder) stale() bool {
	for name, old := range r.stamps {
		if !old.equal(stampOf(r.fsys, name)) {
			return true
		}
	}
	return false
}
