package tool

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/suggest"
)

var typesCommand = command{
	name: "types", operands: "[TYPE...]", summary: "list components and relations with their fields, kinds and defaults",
	define: func(*flag.FlagSet) func(*call) error { return listTypes },
}

func listTypes(c *call) error {
	w, err := c.newWorld()
	if err != nil {
		return err
	}
	types, err := chooseTypes((*core.World)(w), c.operands)
	if err != nil {
		return err
	}
	for i, t := range types {
		if i > 0 {
			fmt.Fprintln(c.stdout)
		}
		title := t.Name()
		if len(t.Aliases()) > 0 {
			title += " (also " + strings.Join(t.Aliases(), ", ") + ")"
		}
		if t.IsRelation() {
			title += ", a relation for link lines"
		}
		fmt.Fprintln(c.stdout, literal.Printable(title))
		if err := printTable(c.stdout, fieldRows(t)); err != nil {
			return err
		}
	}
	return nil
}

// chooseTypes returns the components and relations with those names, or with none all.
func chooseTypes(w *core.World, names []string) ([]*core.Type, error) {
	var all, chosen []*core.Type
	var known []string
	for _, t := range w.Types() {
		if t.Name() != "" && !t.IsResource() {
			all, known = append(all, t), append(known, t.Name())
		}
	}
	if len(names) == 0 {
		return slices.SortedFunc(slices.Values(all), byName), nil
	}
	for _, name := range names {
		t := w.TypeByName(name)
		if !slices.Contains(all, t) {
			return nil, fmt.Errorf("unknown component type %q%s", name, suggest.Hint(name, slices.Values(known)))
		}
		chosen = append(chosen, t)
	}
	return chosen, nil
}

func byName(a, b *core.Type) int { return cmp.Compare(a.Name(), b.Name()) }

// fieldRows gives each parameter's position, name, kind and default. The fields
// of a nested struct get a row each.
func fieldRows(t *core.Type) (rows [][]string) {
	def := t.Default()
	leaves := literal.Leaves(t.GoType())
	for i, f := range literal.Fields(t.GoType()) {
		position := fmt.Sprint("  p", i)
		for _, leaf := range leaves {
			if leaf.Overlaps(f) {
				rows = append(rows, []string{position, leaf.Name, literal.Describe(leaf.Type), valueText(literal.Writer{}, leaf.In(def))})
				position = ""
			}
		}
	}
	return rows
}
