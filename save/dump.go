package save

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/save/internal/savedump"
)

// Dump reads a save and writes it to out as JSON, with one line for each value.
// It needs none of the game's types. If the save cannot be read, nothing is
// written, and the error names the reader if it has a Name method, as a file does.
func Dump(out io.Writer, in io.Reader) error {
	file, err := readNamed(in, "save")
	if err != nil {
		return err
	}
	return savedump.Dump(out, file)
}

// Diff reads two saves, writes a line to out for each difference, and returns how
// many there are. Entities match by id, and types and fields by name. The lines
// are for people, and their wording may change.
//
// Like [Dump] it needs none of the game's types, and writes nothing if a save
// cannot be read. The error then says which.
func Diff(out io.Writer, a, b io.Reader) (differences int, err error) {
	first, errA := readNamed(a, "first save")
	second, errB := readNamed(b, "second save")
	if err := errors.Join(errA, errB); err != nil {
		return 0, err
	}
	lines := bufio.NewWriter(out)
	differences = savedump.Diff(lines, first, second)
	return differences, lines.Flush()
}

// readNamed parses a save. Its error starts with the reader's name, or else with label.
func readNamed(in io.Reader, label string) (*savefile.File, error) {
	file, err := savefile.Read(in)
	if err == nil {
		return file, nil
	}
	if named, ok := in.(interface{ Name() string }); ok {
		label = fmt.Sprintf("%q", named.Name())
		if withPath, ok := errors.AsType[*fs.PathError](err); ok && withPath.Path == named.Name() {
			err = withPath.Err
		}
	}
	return nil, fmt.Errorf("%s: %w", label, err)
}
