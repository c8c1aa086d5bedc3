package prefabfile

import "fmt"

// MaxProblems is how many errors, and how many warnings, are listed for one
// file. It keeps the report on a huge wrong file in proportion.
const MaxProblems = 1000

// A Problem is a mistake at a byte offset of a [Source].
type Problem struct {
	Offset   int
	Msg      string
	Warning  bool
	Harmless bool  // The warning stays one under Strict, since nothing was left out.
	Err      error // the underlying error, or nil
}

// Problems collects the mistakes of one file, up to [MaxProblems] of each
// severity and a last one that says so.
type Problems struct {
	List             []Problem
	errors, warnings int
}

// Failed reports whether there is an error among the problems.
func (ps *Problems) Failed() bool { return ps.errors > 0 }

// Fails reports whether p counts as an error.
func (p Problem) Fails(strict bool) bool { return !p.Warning || strict && !p.Harmless }

// Full reports whether more problems of that severity would be left out, so
// that a caller can skip the work of wording them.
func (ps *Problems) Full(warning bool) bool { return *ps.count(warning) > MaxProblems }

func (ps *Problems) count(warning bool) *int {
	if warning {
		return &ps.warnings
	}
	return &ps.errors
}

// Add records p.
func (ps *Problems) Add(p Problem) {
	if ps.Full(p.Warning) {
		return
	}
	if *ps.count(p.Warning)++; ps.Full(p.Warning) {
		p.Msg, p.Err = fmt.Sprintf("more than %d problems; those from here on are not listed", MaxProblems), nil
	}
	ps.List = append(ps.List, p)
}

// Errorf records an error.
func (ps *Problems) Errorf(offset int, format string, args ...any) {
	if !ps.Full(false) {
		ps.Add(Problem{Offset: offset, Msg: fmt.Sprintf(format, args...)})
	}
}

// Warnf records a warning.
func (ps *Problems) Warnf(offset int, format string, args ...any) {
	if !ps.Full(true) {
		ps.Add(Problem{Offset: offset, Msg: fmt.Sprintf(format, args...), Warning: true})
	}
}

// Missing is the cause of an error about a link to a prefab that is not loaded.
type Missing struct {
	Name string
	Err  error
}

func (m Missing) Error() string { return fmt.Sprintf("%v %q", m.Err, m.Name) }
func (m Missing) Unwrap() error { return m.Err }
