package transform

import (
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/kit/internal/placed"
	"github.com/muster/muster/registry"
)

// A reader is Poses as a placed.Reader.
type reader Poses

func (r *reader) MatrixOf(e registry.Entity) (*affine.Matrix, bool) { return Poses(*r).cached(e) }

func (r *reader) Finish() { r.c.finish(r.w) }

func readerOf(world *registry.World) *reader {
	w := (*core.World)(world)
	c := cacheOf(w)
	c.reader = reader{w, c}
	return &c.reader
}

func init() {
	placed.ReaderOf = func(w *registry.World) placed.Reader { return readerOf(w) }
	placed.Begin = func(w *registry.World) placed.Propagation {
		r := readerOf(w)
		r.c.begin(r.w)
		return r
	}
}
