package tool

import (
	"flag"
	"os"
	"path/filepath"
	"strings"

	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/prefab"
)

var spawnCommand = command{
	name: "spawn", operands: "PATH...", summary: "spawn prefabs or Tiled maps and print the resulting entities",
	define: func(flags *flag.FlagSet) func(*call) error {
		var o spawnOptions
		o.strict, o.maps = strictFlag(flags), mapFlags(flags)
		flags.BoolVar(&o.json, "json", false, "print JSON instead of a tree")
		flags.Func("name", "spawn the `prefab` with this name; repeats (default: each that no other one uses)", func(name string) error {
			o.names = append(o.names, name)
			return nil
		})
		flags.Func("set", "override a field, as in `Type.field=value`, or add a component with +Type; repeats", func(arg string) error {
			key, value, ok := strings.Cut(arg, "=")
			if !ok && !strings.HasPrefix(arg, "+") {
				return usageError("expected Type.field=value or +Type")
			}
			o.overrides = append(o.overrides, prefab.Overrides{strings.TrimSpace(key): value})
			return nil
		})
		return o.spawn
	},
}

type spawnOptions struct {
	strict    *bool
	maps      *mapOptions
	json      bool
	names     []string
	overrides []prefab.Overrides
}

func (o *spawnOptions) spawn(c *call) error {
	w, err := c.newWorld()
	if err != nil {
		return err
	}
	var paths []string
	for i, operand := range c.operands {
		if i > 0 && isName(operand) {
			o.names = append(o.names, operand)
		} else {
			paths = append(paths, operand)
		}
	}
	s, err := c.load(paths, reading{w, *o.strict, *o.maps})
	if err != nil {
		return err
	}
	if s.errors > 0 {
		return errReported
	}
	if o.names == nil {
		o.names = s.roots(paths)
	}
	var trees []*tree
	for _, name := range o.names {
		e, err := s.lib.Spawn(w, name, o.overrides...)
		if s.report(err); err != nil {
			return errReported
		}
		trees = append(trees, newTree(w, e))
	}
	if o.json {
		return printJSON(c.stdout, trees)
	}
	for _, t := range trees {
		t.print(c.stdout)
	}
	return nil
}

// isName reports whether an operand is a prefab's name rather than a path.
func isName(operand string) bool {
	_, err := os.Stat(operand)
	return err != nil && !prefabfile.HasExtension(operand) && !prefabfile.IsMap(operand) && !strings.ContainsAny(operand, `/\`)
}

// roots returns what to spawn if no name is given. Beside a map, the other paths only
// say where the prefabs of its classes are.
func (s *shelf) roots(paths []string) (names []string) {
	for _, p := range paths {
		if name := filepath.ToSlash(filepath.Clean(p)); prefabfile.IsMap(name) && s.byName[name] != nil {
			names = append(names, name)
		}
	}
	if names == nil {
		return s.unused()
	}
	return names
}

// unused returns the given prefabs that no other extends or contains. If there
// are none they form a cycle, and it returns the first, to show the error.
func (s *shelf) unused() []string {
	used := map[string]bool{}
	for _, file := range s.byName {
		for name := range file.Uses {
			used[name.Text] = true
		}
	}
	var names []string
	for _, file := range s.given {
		if !used[file.Name.Text] {
			names = append(names, file.Name.Text)
		}
	}
	if names == nil {
		return []string{s.given[0].Name.Text}
	}
	return names
}
