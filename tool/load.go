package tool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
)

// A shelf is the prefabs that a command line names, and the count of their problems.
type shelf struct {
	*call
	reading
	lib              *prefab.Library
	given            []*prefabfile.File          // those the command line names
	byName           map[string]*prefabfile.File // all that were read, with errors or not
	seen             map[string]bool             // absolute paths
	broken           map[string]bool             // filenames that did not load
	errors, warnings int
}

// reading says how files are read.
type reading struct {
	world  *registry.World // It is nil for a command that needs no types.
	strict bool
	maps   mapOptions
}

// load reads files and folders one file at a time, so that each problem is
// shown. For a file it also reads the prefabs it uses from the folder it is in.
func (c *call) load(paths []string, how reading) (*shelf, error) {
	if len(paths) == 0 {
		return nil, usageError("name a prefab file or a folder")
	}
	s := &shelf{call: c, reading: how, byName: map[string]*prefabfile.File{}, seen: map[string]bool{}, broken: map[string]bool{}}
	opts := []prefab.Option{prefab.WithLogger(slog.New(warningHandler{s}))}
	if how.strict {
		opts = append(opts, prefab.Strict())
	}
	s.lib = prefab.NewLibrary(opts...)
	take := func(filename string) {
		if file := s.add(filename); file != nil {
			s.given = append(s.given, file)
		}
	}
	var beside []string
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil {
			s.report(err)
		} else if info.IsDir() {
			s.report(walk(path, how.maps.inFolders, take))
		} else {
			take(path)
			beside = append(beside, filepath.Dir(path))
		}
	}
	if len(s.given) == 0 && s.errors == 0 {
		return nil, fmt.Errorf("no .prefab or .archetype files in %s", literal.Printable(strings.Join(paths, ", ")))
	}
	s.addUsed(beside)
	return s, nil
}

func walk(dir string, withMaps bool, visit func(filename string)) error {
	wanted := func(name string) bool { return prefabfile.HasExtension(name) || withMaps && prefabfile.IsMap(name) }
	err := prefabfile.WalkFor(os.DirFS(dir), ".", wanted, func(name string, isDir bool) {
		if !isDir {
			visit(filepath.Join(dir, filepath.FromSlash(name)))
		}
	})
	if err != nil {
		return fmt.Errorf("in %s: %w", dir, err)
	}
	return nil
}

func readFile(filename string) ([]byte, error) {
	f, err := os.Open(filename)
	if err != nil {
		return nil, err
	}
	data, err := prefabfile.Read(f)
	return data, errors.Join(err, f.Close())
}

// add loads a file. It returns nil for one that is unreadable or was added before.
func (s *shelf) add(filename string) *prefabfile.File {
	if abs, err := filepath.Abs(filename); err == nil {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(abs)); err == nil {
			abs = filepath.Join(dir, filepath.Base(abs))
		}
		if s.seen[abs] {
			return nil
		}
		s.seen[abs] = true
	}
	if prefabfile.IsMap(filename) {
		return s.addMap(".", filename)
	}
	data, err := readFile(filename)
	if s.report(err); err != nil {
		return nil
	}
	err = s.lib.Load(filename, bytes.NewReader(data))
	s.report(err)
	s.broken[filename] = err != nil
	file, _ := prefabfile.Parse(filename, data)
	if s.byName[file.Name.Text] == nil {
		s.byName[file.Name.Text] = file
	}
	return file
}

// addUsed searches dirs for the prefabs that the given files use but lack.
func (s *shelf) addUsed(dirs []string) {
	var index map[string][]string
	sought := map[string]bool{}
	for todo := s.given[:len(s.given):len(s.given)]; len(todo) > 0; todo = todo[1:] {
		for used := range todo[0].Uses {
			if s.byName[used.Text] != nil || used.Text == prefabfile.Blank || sought[used.Text] {
				continue
			}
			if sought[used.Text] = true; prefabfile.IsMap(used.Text) {
				if file := s.addUsedMap(todo[0], used.Text); file != nil {
					todo = append(todo, file)
					continue
				}
			}
			if index == nil {
				index = indexByName(dirs)
			}
			for _, filename := range index[used.Text] {
				if file := s.add(filename); file != nil {
					todo = append(todo, file)
				}
			}
		}
	}
}

// indexByName maps prefab names to files. What it cannot read was not asked for.
func indexByName(dirs []string) map[string][]string {
	index, walked := map[string][]string{}, map[string]bool{}
	for _, dir := range dirs {
		if walked[dir] {
			continue
		}
		walked[dir] = true
		_ = walk(dir, false, func(filename string) {
			if data, err := readFile(filename); err == nil {
				file, _ := prefabfile.Parse(filename, data)
				index[file.Name.Text] = append(index[file.Name.Text], filename)
			}
		})
	}
	return index
}

// report prints each of the errors that err joins.
func (s *shelf) report(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			s.report(err)
		}
		return
	}
	if placed, ok := errors.AsType[*prefab.Error](err); ok {
		if !s.followsFromBroken(placed) {
			s.errors++
			fmt.Fprintln(s.stderr, placed)
		}
	} else if err != nil {
		s.errors++
		fmt.Fprintln(s.stderr, literal.Printable(err.Error()))
	}
}

// followsFromBroken reports whether err only says that a prefab is unknown
// whose file's errors have been shown.
func (s *shelf) followsFromBroken(err *prefab.Error) bool {
	missing, ok := errors.AsType[prefabfile.Missing](err)
	return ok && s.byName[missing.Name] != nil && s.broken[s.byName[missing.Name].Filename]
}

// failed returns errReported if there have been errors.
func (s *shelf) failed() error {
	if s.errors > 0 {
		return errReported
	}
	return nil
}

// warningHandler prints a library's warnings as a compiler would.
type warningHandler struct{ *shelf }

func (h warningHandler) Enabled(context.Context, slog.Level) bool { return true }
func (h warningHandler) WithAttrs([]slog.Attr) slog.Handler       { return h }
func (h warningHandler) WithGroup(string) slog.Handler            { return h }

var position = regexp.MustCompile(`^.*?:\d+:\d+: `)

func (h warningHandler) Handle(_ context.Context, r slog.Record) error {
	h.warnings++
	at, below := 0, ""
	for attr := range r.Attrs {
		if excerpt, ok := attr.Value.Any().(prefabfile.Excerpt); ok {
			at, below = len(position.FindString(r.Message)), "\n"+string(excerpt)
		}
	}
	_, err := fmt.Fprintf(h.stderr, "%swarning: %s%s\n", r.Message[:at], r.Message[at:], strings.TrimSuffix(below, "\n"))
	return err
}
