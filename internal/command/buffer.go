// Package command is the buffer behind registry.Commands.
//
// Each kind of command has a typed lane for its arguments, and one list keeps
// the order across lanes:
//
//	ops    [ lane, index, entity | lane, index, entity | ... ]
//	          |                     |
//	lanes    []set[Health]         []destroy
package command

import (
	"errors"

	"github.com/muster/muster/internal/core"
)

// A Buffer is a list of commands. The zero value is empty.
type Buffer struct {
	ops      []op
	lanes    map[core.Key]lane
	used     []lane // These lanes have commands.
	made     madeEntities
	resolved core.Key // The last ResolveIn was for this type, with resolver.
	resolver resolver
	applying bool
	sealed   bool

	// Writes is the types that the system which owns the Buffer has declared it writes.
	Writes []*core.Type
}

type op struct {
	lane   lane
	index  int
	entity core.ID
}

// A Command is a pointer to the arguments, of type A, of one kind of command.
type Command[A any] interface {
	*A
	// Apply is given the entity that was recorded, or the real one if that was
	// the placeholder of an earlier command.
	Apply(b *Buffer, w *core.World, entity core.ID) error
}

type lane interface {
	apply(b *Buffer, w *core.World, o op) error
	copyTo(b *Buffer, o op)
	reset()
}

type laneOf[A any, C Command[A]] struct{ args []A }

func (l *laneOf[A, C]) apply(b *Buffer, w *core.World, o op) error {
	return C(&l.args[o.index]).Apply(b, w, b.Resolve(o.entity))
}

func (l *laneOf[A, C]) copyTo(b *Buffer, o op) { Record[A, C](b, o.entity, l.args[o.index]) }

func (l *laneOf[A, C]) reset() {
	clear(l.args)
	l.args = l.args[:0]
}

// Record appends a command to b.
func Record[A any, C Command[A]](b *Buffer, entity core.ID, args A) {
	b.mustBeOpen()
	var l *laneOf[A, C]
	for i := max(len(b.ops)-4, 0); i < len(b.ops) && l == nil; i++ { // Most loops repeat a few kinds of command.
		l, _ = b.ops[i].lane.(*laneOf[A, C])
	}
	if l == nil {
		l = laneFor[A, C](b)
	}
	b.ops = append(b.ops, op{l, len(l.args), entity})
	l.args = append(l.args, args)
}

// laneFor returns b's lane for a kind of command, and counts it as used.
func laneFor[A any, C Command[A]](b *Buffer) *laneOf[A, C] {
	l, ok := b.lanes[core.KeyFor[A]()].(*laneOf[A, C])
	if !ok {
		if l = new(laneOf[A, C]); b.lanes == nil {
			b.lanes = map[core.Key]lane{}
		}
		b.lanes[core.KeyFor[A]()] = l
	}
	if len(l.args) == 0 {
		b.used = append(b.used, l)
	}
	return l
}

var errSealed = errors.New("muster: a parallel loop must record in the Commands that its function is given")

func (b *Buffer) mustBeOpen() {
	if b.sealed {
		panic(errSealed)
	}
}

// Seal makes recording panic until Unseal, while b is in reach of several
// goroutines.
func (b *Buffer) Seal() {
	b.mustBeOpen()
	b.sealed = true
}

// Unseal undoes Seal.
func (b *Buffer) Unseal() { b.sealed = false }

// Len returns the number of commands.
func (b *Buffer) Len() int { return len(b.ops) }

// Append copies the commands of src, from index lo up to hi, to the end of b.
func (b *Buffer) Append(src *Buffer, lo, hi int) {
	for _, o := range src.ops[lo:hi] {
		o.lane.copyTo(b, o)
	}
}

// Reset empties b and keeps its memory.
func (b *Buffer) Reset() {
	b.made.reset()
	for _, l := range b.used {
		l.reset()
	}
	b.ops, b.used = b.ops[:0], b.used[:0]
}

// Apply runs every command in order, those recorded meanwhile too, and joins
// their errors. It leaves b empty, even after a panic.
func (b *Buffer) Apply(w *core.World) error {
	if b.applying {
		return errors.New("muster: Commands.Apply: the buffer is already being applied")
	}
	b.applying = true
	defer func() {
		b.applying = false
		b.Reset()
	}()
	var errs []error
	for i := 0; i < len(b.ops); i++ {
		if err := b.ops[i].lane.apply(b, w, b.ops[i]); err != nil {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}
