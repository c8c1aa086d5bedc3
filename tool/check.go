package tool

import (
	"flag"
	"fmt"
)

var checkCommand = command{
	name: "check", operands: "PATH...", summary: "report every mistake in prefab files, Tiled maps and folders",
	define: func(flags *flag.FlagSet) func(*call) error {
		strict, maps := strictFlag(flags), mapFlags(flags)
		return func(c *call) error {
			w, err := c.newWorld()
			if err != nil {
				return err
			}
			s, err := c.load(c.operands, reading{w, *strict, *maps})
			if err != nil {
				return err
			}
			s.report(s.lib.Check(w))
			fmt.Fprintf(c.stdout, "%s, %s, %s\n", count(len(s.broken), "file"), count(s.errors, "error"), count(s.warnings, "warning"))
			return s.failed()
		}
	},
}

func strictFlag(flags *flag.FlagSet) *bool {
	return flags.Bool("strict", false, "treat warnings as errors")
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
