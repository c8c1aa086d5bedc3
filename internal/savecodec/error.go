package savecodec

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A partError is an error somewhere inside a value or a type.
type partError struct {
	steps []string // innermost first
	err   error
}

func (e *partError) Unwrap() error { return e.err }

func (e *partError) Error() string {
	const shown = 12
	steps := slices.Clone(e.steps)
	if slices.Reverse(steps); len(steps) > shown {
		steps = append(steps[:shown], "...")
	}
	path, isField := strings.CutPrefix(strings.Join(steps, ""), ".")
	if isField {
		return fmt.Sprintf("field %s: %v", path, e.err)
	}
	return fmt.Sprintf("element %s: %v", path, e.err)
}

func inPart(step string, err error) error {
	var e *partError
	if !errors.As(err, &e) {
		e = &partError{err: err}
	}
	e.steps = append(e.steps, step)
	return e
}

func inField(name string, err error) error { return inPart("."+name, err) }

func inElement(i int, err error) error { return inPart(fmt.Sprintf("[%d]", i), err) }
