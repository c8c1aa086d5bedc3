package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/life"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
)

func prefabWorld(b *testing.B) *registry.World {
	w := registry.NewWorld()
	if err := kit.Register(w); err != nil {
		b.Fatal(err)
	}
	return w
}

// BenchmarkPrefabSpawn compares the ways to spawn a prefab with a Bundle of the
// same components.
func BenchmarkPrefabSpawn(b *testing.B) {
	type unit struct {
		Name      registry.Name
		Transform transform.Transform
		Health    life.Health
	}
	const n = 10_000
	w, lib := prefabWorld(b), prefab.NewLibrary()
	names := []string{"Scout", "Soldier", "Sniper", "Medic"}
	for _, name := range names {
		text := "name = " + name + "\ncomponent = Transform: 1,2,3\ncomponent = Health: 80"
		if err := lib.Load(name, strings.NewReader(text)); err != nil {
			b.Fatal(err)
		}
	}
	handle, err := lib.Compile(w, "Scout")
	if err != nil {
		b.Fatal(err)
	}
	bundle, value := registry.NewBundle[unit](w), unit{Name: "Scout"}
	inEmptyWorld := func(f func() error) func() time.Duration {
		return func() time.Duration {
			w.Reset()
			start := time.Now()
			err := f()
			took := time.Since(start)
			if err != nil || w.Len() != n {
				b.Fatal(err, w.Len())
			}
			return took
		}
	}
	oneByOne := inEmptyWorld(func() error {
		for range n {
			bundle.Spawn(value)
		}
		return nil
	})
	byName := func(kinds int) func() time.Duration {
		return inEmptyWorld(func() (err error) {
			for i := 0; i < n && err == nil; i++ {
				_, err = lib.Spawn(w, names[i&(kinds-1)])
			}
			return err
		})
	}
	reportRatio(b, "handle/bundle", inEmptyWorld(func() (err error) {
		for i := 0; i < n && err == nil; i++ {
			_, err = handle.Spawn()
		}
		return err
	}), oneByOne)
	reportRatio(b, "name/bundle", byName(1), oneByOne)
	reportRatio(b, "4names/bundle", byName(4), oneByOne)
	reportRatio(b, "batch/bundle-batch", inEmptyWorld(func() error { return handle.SpawnN(n, nil) }),
		inEmptyWorld(func() error { bundle.SpawnN(n, value); return nil }))
}

// BenchmarkPrefabLoad times loading and checking 10,000 files against 1,000, and
// one file of 100,000 lines against 10,000. Linear growth gives 10.
func BenchmarkPrefabLoad(b *testing.B) {
	w := prefabWorld(b)
	load := func(files, children int) func() time.Duration {
		fsys := prefabFolder(b, files, children)
		run := timed(func() {
			lib := prefab.NewLibrary(prefab.Strict())
			if err := errors.Join(lib.LoadFS(fsys, "."), lib.Check(w)); err != nil {
				b.Fatal(err)
			}
		})
		return func() time.Duration {
			runtime.GC()
			return run()
		}
	}
	large := load(10_000, 0)
	reportRatio(b, "10x-files", large, load(1000, 0))
	reportRatio(b, "10x-lines", load(2, 100_000), load(2, 10_000))
	b.ReportMetric(float64(large().Microseconds())/10_000, "µs/file")
}

// prefabFolder writes files that extend the first, each with that many children.
func prefabFolder(b *testing.B, files, children int) fs.FS {
	dir := b.TempDir()
	for i := range files {
		text := fmt.Sprintf("name = Unit%d\ncomponent = Transform: %[1]d,0,0 / 0,90,0\ncomponent = Health: maxHealth=250\n", i)
		if i > 0 {
			text += "extends = Unit0\n" + strings.Repeat("child = Unit0: Transform.position=0,1,0\n", children)
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".prefab")), []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	return os.DirFS(dir)
}

// BenchmarkPrefabLevel loads and spawns a level in which each child refers to the next.
func BenchmarkPrefabLevel(b *testing.B) {
	level := func(n int) func() time.Duration {
		var text strings.Builder
		text.WriteString("name = Level\n")
		for i := range n {
			fmt.Fprintf(&text, "child = Unit: Name.p0=u%d / Health.lastAttacker=@u%d\n", i, (i+1)%n)
		}
		return func() time.Duration {
			w, lib := prefabWorld(b), prefab.NewLibrary()
			runtime.GC()
			start := time.Now()
			err := errors.Join(lib.Load("level", strings.NewReader(text.String())), lib.Load("unit", strings.NewReader("name = Unit\ncomponent = Health")))
			_, spawnErr := lib.Spawn(w, "Level")
			if err = errors.Join(err, spawnErr); err != nil {
				b.Fatal(err)
			}
			return time.Since(start)
		}
	}
	large := level(100_000)
	reportRatio(b, "100k/10k", large, level(10_000))
	b.ReportMetric(float64(large().Microseconds())/100_000, "µs/child")
}
