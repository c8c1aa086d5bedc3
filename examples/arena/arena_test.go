package main

import (
	"bytes"
	"context"
	"errors"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/kit/transform"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// short is a battle long enough for units to die.
func short(args ...string) []string {
	entities := "1500"
	if testenv.Race {
		entities = "300"
	}
	return append([]string{"-entities", entities, "-frames", "70", "-png", ""}, args...)
}

func checksumOf(t *testing.T, args ...string) string {
	t.Helper()
	var out bytes.Buffer
	must(t, run(t.Context(), short(args...), &out, io.Discard))
	sum := regexp.MustCompile(`(?m)^checksum: [0-9a-f]{16}$`).FindString(out.String())
	if sum == "" {
		t.Fatalf("no checksum in:\n%s", &out)
	}
	return sum
}

// copyPrefabs returns a folder with the embedded prefabs.
func copyPrefabs(t *testing.T) string {
	dir := t.TempDir()
	files, err := fs.Sub(embedded, "prefabs")
	must(t, errors.Join(err, os.CopyFS(dir, files)))
	return dir
}

func edit(t *testing.T, dir, file, from, to string) {
	t.Helper()
	path := filepath.Join(dir, file)
	text, err := os.ReadFile(path)
	if !bytes.Contains(text, []byte(from)) {
		t.Fatalf("no %q in %s", from, file)
	}
	must(t, errors.Join(err, os.WriteFile(path, bytes.Replace(text, []byte(from), []byte(to), 1), 0o666)))
}

func TestChecksum(t *testing.T) {
	want := checksumOf(t, "-workers", "1")
	dir := copyPrefabs(t)
	for _, args := range [][]string{{"-workers", "2"}, {"-workers", "8"}, {"-prefabs", dir}} {
		if got := checksumOf(t, args...); got != want {
			t.Errorf("%v gives %s, want %s", args, got, want)
		}
	}
	edit(t, dir, "shots/bullet.prefab", "damage=7", "damage=8")
	for _, args := range [][]string{{"-seed", "2"}, {"-prefabs", dir}} {
		if checksumOf(t, args...) == want {
			t.Errorf("%v gives the same checksum", args)
		}
	}
}

// deployed returns the same battle whatever the seed of its ids.
func deployed(t *testing.T, idSeed uint64, opts ...system.Option) *game {
	lib := prefab.NewLibrary(prefab.Strict())
	must(t, lib.LoadFS(embedded, "prefabs"))
	g, err := newGame(lib, idSeed, opts...)
	must(t, err)
	must(t, g.deploy(1, 400))
	return g
}

func playTo(t *testing.T, g *game, frame int64) uint64 {
	t.Helper()
	for g.battle().Frame < frame {
		must(t, errors.Join(g.step(), g.badPrefab))
	}
	return checksum(g.world)
}

// A loaded save has other ids to come, and may have another order in storage.
func TestIdsAndOrderDoNotMatter(t *testing.T) {
	type moved struct{}
	plain, stirred := deployed(t, 1), deployed(t, 2, system.WithChecks())
	for frame := int64(30); frame <= 150; frame += 30 {
		all := slices.Collect(view.Of[transform.Transform](stirred.world).Entities())
		for i, e := range slices.Backward(all) {
			if i%3 == 0 {
				registry.Set(stirred.world, e, moved{})
			}
		}
		if got, want := playTo(t, stirred, frame), playTo(t, plain, frame); got != want {
			t.Fatalf("at frame %d the checksum is %x, want %x", frame, got, want)
		}
	}
	if b := plain.battle(); b.Losses[red] == 0 || b.Losses[blue] == 0 || b.Voices == 0 {
		t.Errorf("not much of a battle: %+v", b)
	}
}

func TestTheWorldHoldsTheWholeBattle(t *testing.T) {
	g := deployed(t, 1)
	playTo(t, g, 50)
	snapshot := g.world.Snapshot(nil)
	want := playTo(t, g, 90)
	must(t, g.world.Restore(snapshot))
	if got := playTo(t, g, 90); got != want {
		t.Errorf("the replay ends at %x, want %x", got, want)
	}
}

func TestReportAndPicture(t *testing.T) {
	path := filepath.Join(t.TempDir(), "last.png")
	var out, progress bytes.Buffer
	must(t, run(t.Context(), short("-png", path), &out, &progress))
	for _, want := range []string{"Physics", "Animation", "AI", "Audio", "Lifecycle", "Render", "entities per second", "allocations per frame"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
	if !strings.Contains(progress.String(), "frame 70:") {
		t.Errorf("the progress is:\n%s", &progress)
	}
	file, err := os.ReadFile(path)
	must(t, err)
	picture, err := png.Decode(bytes.NewReader(file))
	must(t, err)
	var reds, blues int
	for y := 0; y < pictureHeight; y += 4 {
		for x := 0; x < pictureWidth/2; x += 4 {
			if r, g, _, _ := picture.At(x, y).RGBA(); r > 3*g {
				reds++
			}
			if r, _, b, _ := picture.At(pictureWidth-1-x, y).RGBA(); b > 3*r {
				blues++
			}
		}
	}
	if reds < 200 || blues < 200 {
		t.Errorf("%d red samples on the left, %d blue on the right", reds, blues)
	}
}

func TestTheSmallestBattles(t *testing.T) {
	if checksumOf(t, "-entities", "1") == checksumOf(t, "-entities", "1", "-frames", "0") {
		t.Error("nothing happened")
	}
}

func TestBadInput(t *testing.T) {
	broken := func(file, from, to string) []string {
		dir := copyPrefabs(t)
		edit(t, dir, file, from, to)
		return []string{"-prefabs", dir}
	}
	missing := filepath.Join(t.TempDir(), "missing")
	for want, args := range map[string][]string{
		"-frames is -1":            {"-frames", "-1"},
		"-entities is 0":           {"-entities", "0"},
		"-entities is 2000000000":  {"-entities", "2000000000"},
		"-workers is -1":           {"-workers", "-1"},
		"invalid value":            {"-seed", "x"},
		"unexpected argument":      {"fast"},
		"-watch needs a folder":    {"-watch"},
		"-png: ":                   {"-png", filepath.Join(missing, "a.png")},
		"-prefabs: ":               {"-prefabs", missing},
		"is not a folder":          {"-prefabs", "main.go"},
		"Ground":                   {"-prefabs", t.TempDir()},
		"units/soldier.prefab:4:":  broken("units/soldier.prefab", "40 / 40", "forty / 40"),
		"Bulet":                    broken("units/soldier.prefab", "Bullet", "Bulet"),
		"needs the component Shot": broken("shots/bullet.prefab", "component = Shot", "// "),
	} {
		var stderr bytes.Buffer
		err := run(t.Context(), short(args...), io.Discard, &stderr)
		if err == nil || !strings.Contains(stderr.String()+err.Error(), want) {
			t.Errorf("%v: got %v and %q, want %q", args, err, &stderr, want)
		}
	}
}

// A transcript is output that a test can wait on.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *transcript) await(t *testing.T, want string) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		s.mu.Lock()
		text := s.text.String()
		s.mu.Unlock()
		if strings.Contains(text, want) {
			return
		}
		if time.Since(start) > 30*time.Second {
			t.Fatalf("no %q in:\n%s", want, text)
		}
	}
}

func TestWatch(t *testing.T) {
	dir := copyPrefabs(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var out transcript
	done := make(chan error, 1)
	go func() {
		done <- run(ctx, []string{"-watch", "-prefabs", dir, "-entities", "100", "-png", ""}, &out, &out)
	}()
	out.await(t, "watching")
	edit(t, dir, "units/tank.prefab", "mass=20", "mass=lots")
	out.await(t, "tank.prefab:5:")
	edit(t, dir, "units/tank.prefab", "mass=lots", "mass=30")
	out.await(t, `reloaded ["HeavyTank" "Tank"]`)
	interrupt()
	must(t, <-done)
	out.await(t, "checksum: ")
}
