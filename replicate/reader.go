package replicate

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savecodec"
	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/replicate/internal/wire"
)

// A reader turns the other end's values of one type into this end's.
type reader struct {
	*binding
	layout        *savefile.Layout
	decoder       savecodec.Decoder
	same          bool // Both ends have the same layout.
	before, after []byte
	inFrame       int // This counts the values of an input, while a frame is checked.
	local         *reader
}

func newReader(b *binding, from *savefile.Layout, warn func(b *binding, message, field string)) (*reader, error) {
	r := &reader{binding: b, layout: from}
	r.decoder.Warn = func(message, field string) { warn(b, message, field) }
	if err := r.decoder.Match(from, b.codec); err != nil {
		return nil, fmt.Errorf("%w: %v is read as from a save, with no migrations: %w", ErrIncompatible, b, err)
	}
	r.same = bytes.Equal(savefile.AppendLayouts(nil, from), savefile.AppendLayouts(nil, b.codec.Layout))
	return r, nil
}

// skipped is the use of a reader for a type that this end leaves out. It reads nothing.
const skipped = wire.InputUse + 1

// canFail reports whether a well-formed value may be refused.
func (r *reader) canFail() bool { return r != nil && r.use != skipped && r.decoder.CanFail() }

func noWarning(*binding, string, string) {}

// own returns the reader of this end's own values.
func (r *reader) own() *reader {
	if r.local == nil {
		r.local, _ = newReader(r.binding, r.codec.Layout, noWarning) // A type matches itself.
	}
	return r.local
}

// match reads the other end's schema, which may have only some uses. It returns a reader
// for each column, which for the parent is nil.
func (s *ruleSet) match(data []byte, warn func(*binding, string, string), uses ...wire.Use) (schema *wire.Schema, readers []*reader, err error) {
	hasParent := false
	schema, err = wire.ReadSchema(data, func(name string, use wire.Use, layout *savefile.Layout) error {
		switch b := s.named(use, name); {
		case !slices.Contains(uses, use) || use == wire.Parent && hasParent:
			return wire.Damaged("it lists the %v %.80q", use, name)
		case use == wire.Parent:
			readers, hasParent = append(readers, nil), true
			return nil
		case b == nil && s.skipUnknown && use != wire.InputUse:
			unknown := &binding{typeRule: &typeRule{use: skipped}, name: name}
			warn(unknown, "left out a type that has no rule", "")
			readers = append(readers, &reader{binding: unknown})
			return nil
		case b == nil:
			return fmt.Errorf("%w: the other end sends the %v %.80q, for which this end has no rule", ErrIncompatible, use, name)
		case slices.ContainsFunc(readers, func(r *reader) bool { return r != nil && r.binding == b }):
			return fmt.Errorf("%w: the other end sends two types that are both %v here", ErrIncompatible, b)
		default:
			r, err := newReader(b, layout, warn)
			readers = append(readers, r)
			return err
		}
	})
	return schema, readers, err
}

// checkUntrusted is check for bytes that may not be well formed.
func (r *reader) checkUntrusted(value []byte) error {
	if savefile.Check(r.layout, value) != nil {
		return wire.Damaged("a value of %v is malformed", r)
	}
	return r.check(value)
}

// check returns an error unless read will succeed with a well-formed value.
func (r *reader) check(value []byte) (err error) {
	if !r.canFail() {
		return nil
	}
	defer func() {
		if v := recover(); v != nil { // A method of the game's was not ready for these bytes.
			err = wire.Damaged("unmarshalling %v panicked: %v", r, v)
		}
		r.clearScratch()
	}()
	if err := r.decoder.Into(r.scratch, value); err != nil {
		return fmt.Errorf("%w: %v: %w", ErrIncompatible, r, err)
	}
	return nil
}

// read writes a value that has passed check. Fields that the other end lacks stay as they are.
func (r *reader) read(p core.Pointer, value []byte) { _ = r.decoder.Into(p, value) }

// update is read, and reports whether that changed anything.
func (r *reader) update(p core.Pointer, value []byte) bool {
	var err error
	if r.before, _, err = r.codec.Append(r.before[:0], p, 1); err == nil && r.same && bytes.Equal(r.before, value) {
		return false
	}
	if r.read(p, value); r.same || err != nil {
		return true
	}
	r.after, _, _ = r.codec.Append(r.after[:0], p, 1)
	return !bytes.Equal(r.before, r.after)
}
