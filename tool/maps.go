package tool

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/kit/tile"
	"github.com/muster/muster/kit/tiled"
)

// mapOptions say which Tiled maps are read, and how.
type mapOptions struct {
	inFolders bool
	scale     float64
}

func mapFlags(flags *flag.FlagSet) *mapOptions {
	var o mapOptions
	flags.BoolVar(&o.inFolders, "maps", false, "read the Tiled maps in folders too")
	flags.Float64Var(&o.scale, "scale", 0, "read Tiled maps at this many `pixels` to a unit (default: the width of a cell)")
	return &o
}

// mapText shortens the long lists of a tile layer for a tree, and shows properties by name.
func (t *tree) mapText(v reflect.Value) (text string, ok bool) {
	switch list := v.Interface().(type) {
	case []tile.Cell:
		return fmt.Sprintf("<%d, %d in use>", len(list), countFunc(list, func(c tile.Cell) bool { return c != 0 })), true
	case []tile.Tile:
		return fmt.Sprintf("<%d, %d solid>", len(list), countFunc(list, func(t tile.Tile) bool { return t.Solid })), true
	case tiled.Properties:
		items := make([]string, len(list))
		for i, p := range list {
			if items[i] = fmt.Sprintf("%s=%q", p.Name, p.Value); !p.Entity.IsZero() {
				items[i] = p.Name + "=" + t.path(core.ID(p.Entity))
			}
		}
		return "<" + strings.Join(items, ", ") + ">", true
	}
	return "", false
}

func countFunc[T any](list []T, counts func(T) bool) (n int) {
	for _, item := range list {
		if counts(item) {
			n++
		}
	}
	return n
}

// A disk is the files as seen from a folder. Unlike [os.DirFS], it takes absolute
// paths and those that lead upwards, as a command line and a map may have.
type disk string

func (d disk) path(name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(string(d), name)
}

func (d disk) Open(name string) (fs.File, error) { return os.Open(d.path(name)) }

// addMap loads a map as the prefab with its path as the name.
func (s *shelf) addMap(from disk, filename string) *prefabfile.File {
	name := path.Clean(filepath.ToSlash(filename))
	var err error
	if s.world != nil && (*core.World)(s.world).Lookup(core.KeyFor[tiled.Map]()) == nil {
		err = tiled.Register(s.world)
	}
	if err == nil {
		_, err = tiled.Load(s.lib, from, name, tiled.Config{PixelsPerUnit: s.maps.scale})
	}
	s.report(err)
	file := prefabfile.ImporterOf(s.lib).File(name)
	if file == nil {
		file = &prefabfile.File{Source: prefabfile.Source{Filename: name}, Name: prefabfile.Token{Text: name}}
	}
	s.broken[name], s.byName[name] = err != nil, file
	return file
}

// addUsedMap loads the map that a prefab file names, or returns nil. The name is a path
// in the game's file system, whose root is looked for from the file's folder upwards.
func (s *shelf) addUsedMap(user *prefabfile.File, name string) *prefabfile.File {
	dir, err := filepath.Abs(user.Filename)
	for err == nil && fs.ValidPath(name) && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
		if info, err := os.Stat(disk(dir).path(name)); err == nil && !info.IsDir() {
			return s.addMap(disk(dir), name)
		}
	}
	return nil
}
