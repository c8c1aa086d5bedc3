package tool

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/muster/muster/internal/savedump"
	"github.com/muster/muster/internal/savefile"
)

var dumpCommand = command{
	name: "dump", operands: "SAVE", summary: "print a save as JSON",
	define: func(*flag.FlagSet) func(*call) error {
		return func(c *call) error {
			if len(c.operands) != 1 {
				return usageError("name one save")
			}
			file, err := readSave(c.operands[0])
			if err != nil {
				return err
			}
			return savedump.Dump(c.stdout, file)
		}
	},
}

var diffCommand = command{
	name: "diff", operands: "SAVE SAVE", summary: "show where two saves differ, by entity, component and field",
	define: func(*flag.FlagSet) func(*call) error {
		return func(c *call) error {
			if len(c.operands) != 2 {
				return usageError("name two saves")
			}
			a, errA := readSave(c.operands[0])
			b, errB := readSave(c.operands[1])
			if err := errors.Join(errA, errB); err != nil {
				return err
			}
			if savedump.Diff(c.stdout, a, b) > 0 {
				return errReported
			}
			return nil
		}
	},
}

func readSave(path string) (file *savefile.File, err error) {
	in, err := os.Open(path)
	if err == nil {
		file, err = savefile.Read(in)
		err = errors.Join(err, in.Close())
	}
	var unquoted *os.PathError
	if errors.As(err, &unquoted) {
		err = unquoted.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%q: %w", path, err)
	}
	return file, nil
}
