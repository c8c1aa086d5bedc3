// Package placed lets the kit's inner loops read the world matrices of package
// transform where they lie. Copying one out costs more than culling it.
package placed

import (
	"github.com/muster/muster/kit/internal/affine"
	"github.com/muster/muster/registry"
)

// A Reader is a transform.Poses.
type Reader interface {
	// MatrixOf is Poses.Matrix without the copy. The caller must not write to the
	// result, which is good until the next Propagate.
	MatrixOf(e registry.Entity) (*affine.Matrix, bool)
}

// ReaderOf returns the Reader of a World that has been propagated. Package transform
// sets it, since that may export nothing of an internal type.
var ReaderOf func(*registry.World) Reader

// A Propagation is a transform.Propagate that has begun.
type Propagation interface {
	// Finish does most of its work. It only reads the World's entities, parents and
	// Transforms, so it may run beside loops that change none of them.
	Finish()
}

// Begin starts a Propagation. Package transform sets it.
var Begin func(*registry.World) Propagation
