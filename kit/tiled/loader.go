package tiled

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/tiled/internal/tmx"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
)

// A Config says how maps are read.
type Config struct {
	// PixelsPerUnit is the scale. Zero means the width of each map's cells, so that a
	// cell is one unit wide.
	PixelsPerUnit float64
}

// A Loader looks after the maps that one call of [Load] has put in a library. Use it
// from one goroutine at a time.
type Loader struct {
	lib    prefabfile.Importer
	fsys   fs.FS
	path   string
	config Config

	files    map[string]*mapFile
	renderer *render.Renderer
	textures map[string]stamp // This has the files of those that the renderer was given, by name.
	nextPoll time.Time
	listErr  string // This is what the last listing reported.
}

// A mapFile is what is known of one map.
type mapFile struct {
	read   recorder     // It has the files behind the last attempt, good or bad.
	images []*tmx.Image // These are from the last version that could be read.
}

// Load reads a .tmx file, or all those in a folder and its subfolders, and adds each to
// lib as a prefab. The prefab's name is the file's path in fsys, as in "levels/one.tmx".
// The tilesets, templates and images have to be in fsys too.
//
// If any map has an error, it reports them all and loads none. What depends on the
// classes' prefabs is left to the library's Check and Spawn, so those load in any order.
func Load(lib *prefab.Library, fsys fs.FS, name string, config Config) (*Loader, error) {
	if scale := config.PixelsPerUnit; scale != 0 && !(scale >= 1e-3 && scale <= 1e6) {
		return nil, fmt.Errorf("tiled: the scale of %v pixels to a unit is not between 0.001 and 1,000,000", scale)
	}
	m := &Loader{lib: prefabfile.ImporterOf(lib), fsys: fsys, path: path.Clean(name), config: config, files: map[string]*mapFile{}}
	names, err := m.list()
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("tiled: no .tmx files in %s", name)
	}
	files, readErr := m.read(names)
	if err := errors.Join(err, readErr); err != nil {
		return nil, err
	}
	if err := m.lib.Load(files); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Loader) list() (names []string, _ error) {
	if info, err := fs.Stat(m.fsys, m.path); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return []string{m.path}, nil
	}
	err := prefabfile.WalkFor(m.fsys, m.path, prefabfile.IsMap, func(name string, isDir bool) {
		if !isDir {
			names = append(names, name)
		}
	})
	return names, err
}

// read returns the prefabs of those maps that have no error.
func (m *Loader) read(names []string) (files []*prefabfile.File, _ error) {
	var errs []error
	for _, name := range names {
		if m.files[name] == nil {
			m.files[name] = new(mapFile)
		}
		file, err := m.files[name].load(m.fsys, name, m.config)
		if err != nil {
			errs = append(errs, err)
		} else {
			files = append(files, file)
		}
	}
	return files, errors.Join(errs...)
}

func (f *mapFile) load(fsys fs.FS, name string, config Config) (*prefabfile.File, error) {
	f.read = newRecorder(fsys)
	parsed, err := tmx.Read(f.read, name)
	if err != nil {
		return nil, err
	}
	file, err := newLevel(parsed, config.PixelsPerUnit)
	if err == nil {
		f.images = parsed.Images
	}
	return file, err
}

// Names returns the names of the maps' prefabs, sorted.
func (m *Loader) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.files)), func(name string) bool { return m.lib.File(name) == nil })
}

// SetTextures reads the maps' images and gives each to r, under its path in the file
// system. Reloads keep them up to date. It goes on past an image that it cannot read,
// and reports them all. A nil r does nothing, as on a server.
func (m *Loader) SetTextures(r *render.Renderer) error {
	m.renderer, m.textures = r, map[string]stamp{}
	return m.setTextures(slices.Sorted(maps.Keys(m.files)), true)
}

// setTextures gives the renderer those images of some maps that it lacks or that have changed.
func (m *Loader) setTextures(names []string, reportMissing bool) error {
	if m.renderer == nil {
		return nil
	}
	var errs []error
	for _, name := range names {
		for _, im := range m.files[name].images {
			now := stampOf(m.fsys, im.Filename)
			if old, tried := m.textures[im.Name]; tried && old.equal(now) {
				continue
			}
			m.textures[im.Name] = now
			if pixels, err := im.Decode(m.fsys); err == nil {
				m.renderer.SetTexture(im.Name, pixels)
			} else if reportMissing || !errors.Is(err, fs.ErrNotExist) {
				errs = append(errs, fmt.Errorf("%s: %w", name, err))
			}
		}
	}
	return errors.Join(errs...)
}

// Reload reads every map again, and does what [prefab.Library.Reload] does: it checks
// each against the Worlds' types, keeps the last good version of one with an error, and
// with prefab.LiveChildren updates the maps that have been spawned. It takes in new
// files of a folder. A map whose file has gone stays in the library.
func (m *Loader) Reload(worlds ...*registry.World) (changed []string, err error) {
	clear(m.textures)
	names, err := m.list()
	changed, reloadErr := m.reload(names, worlds)
	return changed, errors.Join(err, reloadErr)
}

// pollPause is the least time between two looks at the files.
const pollPause = 500 * time.Millisecond

// Poll is Reload for a game to call in every frame. Twice a second it looks at the sizes
// and times of the files, and reloads the maps for which one has changed: the map itself,
// a tileset, a template or an image. It reports each mistake once.
func (m *Loader) Poll(worlds ...*registry.World) (changed []string, err error) {
	if time.Now().Before(m.nextPoll) {
		return nil, nil
	}
	m.nextPoll = time.Now().Add(pollPause)
	names, err := m.list()
	if text := fmt.Sprint(err); text == m.listErr {
		err = nil
	} else {
		m.listErr = text
	}
	names = slices.DeleteFunc(names, func(name string) bool { return m.files[name] != nil && !m.files[name].read.stale() })
	changed, reloadErr := m.reload(names, worlds)
	return changed, errors.Join(err, reloadErr)
}

func (m *Loader) reload(names []string, worlds []*registry.World) (changed []string, _ error) {
	files, readErr := m.read(names)
	if len(files) == 0 {
		return nil, readErr
	}
	var inner []*core.World
	for _, w := range worlds {
		inner = append(inner, (*core.World)(w))
	}
	changed, err := m.lib.Reload(files, inner)
	return changed, errors.Join(readErr, err, m.setTextures(names, false)) // A missing image has had its warning.
}
