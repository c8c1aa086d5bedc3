package tool

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/muster/muster/internal/literal"
)

var listCommand = command{
	name: "list", operands: "[PATH...]", summary: "list prefabs with their categories, bases and files",
	define: func(flags *flag.FlagSet) func(*call) error {
		category := flags.String("category", "", "list only the prefabs in this `category`")
		return func(c *call) error {
			if len(c.operands) == 0 {
				c.operands = []string{"."}
			}
			s, err := c.load(c.operands, reading{})
			if err != nil {
				return err
			}
			names := s.lib.Names()
			if *category != "" {
				names = s.lib.NamesIn(*category)
			}
			rows := [][]string{{"NAME", "CATEGORY", "EXTENDS", "FILE"}}
			for _, name := range names {
				info, _ := s.lib.Info(name)
				rows = append(rows, []string{name, cmp.Or(info.Category, "-"), cmp.Or(info.Extends, "-"), info.Filename})
			}
			return cmp.Or(printTable(c.stdout, rows), s.failed())
		}
	},
}

func printTable(out io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = literal.Printable(row[i])
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}
