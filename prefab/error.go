package prefab

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
)

// ErrNotFound is wrapped by errors about a name that no loaded prefab has.
var ErrNotFound = errors.New("unknown prefab")

// An Error is a mistake at a place in a prefab file. A call that finds several
// returns them joined, as by [errors.Join].
type Error struct {
	Filename     string
	Line, Column int    // from 1; columns count characters
	Msg          string // the cause, without the position

	excerpt prefabfile.Excerpt
	err     error
}

// Error returns "file:line:column: cause", and under that the line with a caret.
func (e *Error) Error() string {
	if e.excerpt == "" {
		return e.headline()
	}
	return e.headline() + "\n" + string(e.excerpt)
}

// Unwrap gives errors.Is access to [ErrNotFound] and to what UnmarshalText returned.
func (e *Error) Unwrap() error { return e.err }

func (e *Error) headline() string {
	return fmt.Sprintf("%s:%d:%d: %s", literal.Printable(e.Filename), e.Line, e.Column, e.Msg)
}

func (s *source) errorAt(offset int, msg string, cause error) *Error {
	line, column := s.Locate(offset)
	return &Error{s.Filename, line, column, literal.Printable(msg), s.Excerpt(offset), cause}
}

// A report gathers what one call finds. Its warnings are logged once the
// library is unlocked, since a log handler is the game's code.
type report struct {
	errs     []error
	warnings []*Error
}

type placedMessage struct {
	offset int
	msg    string
}

// fail records err unless it is nil.
func (r *report) fail(err error) {
	if err != nil {
		r.errs = append(r.errs, err)
	}
}

// add records a file's problems in order of position, less the warnings that
// have been logged before.
func (r *report) add(s *source, problems []prefabfile.Problem, strict bool) {
	slices.SortStableFunc(problems, func(a, b prefabfile.Problem) int { return cmp.Compare(a.Offset, b.Offset) })
	for _, p := range problems {
		if p.Fails(strict) {
			r.fail(s.errorAt(p.Offset, p.Msg, p.Err))
		} else if _, logged := s.warned.LoadOrStore(placedMessage{p.Offset, p.Msg}, true); !logged {
			r.warnings = append(r.warnings, s.errorAt(p.Offset, p.Msg, p.Err))
		}
	}
}

func (l *Library) log(r *report) {
	for _, w := range r.warnings {
		l.warn(w.headline(), "text", w.excerpt)
	}
}

func (l *Library) warn(msg string, attrs ...any) {
	cmp.Or(l.logger, slog.Default()).Warn(msg, attrs...)
}
