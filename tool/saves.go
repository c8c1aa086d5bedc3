package tool

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/muster/muster/save"
)

var dumpCommand = command{
	name: "dump", operands: "SAVE", summary: "print a save as JSON",
	define: func(*flag.FlagSet) func(*call) error {
		return func(c *call) error {
			if len(c.operands) != 1 {
				return usageError("name one save")
			}
			return withFile(c.operands[0], func(file *os.File) error { return save.Dump(c.stdout, file) })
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
			return withFile(c.operands[0], func(a *os.File) error {
				return withFile(c.operands[1], func(b *os.File) error {
					differences, err := save.Diff(c.stdout, a, b)
					if err == nil && differences > 0 {
						return errReported
					}
					return err
				})
			})
		}
	},
}

// withFile opens a file for the time of a call. If it cannot, the error has the
// path in quotes, which makes any control character in it harmless.
func withFile(path string, use func(*os.File) error) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%q: %w", path, errors.Unwrap(err))
	}
	return errors.Join(use(file), file.Close())
}
