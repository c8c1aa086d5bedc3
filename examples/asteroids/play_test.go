package main

import (
	"bufio"
	"context"
	"image"
	"image/png"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/muster/muster/examples/asteroids/art"
	"github.com/muster/muster/examples/asteroids/game"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/raster"
	"github.com/muster/muster/prefab"
)

// These tests run the program in a window, so they need a display, which
// xvfb-run can supply. The test binary stands in for the program.
func TestMain(m *testing.M) {
	if os.Getenv("ASTEROIDS_RUN_MAIN") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func asteroids(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	always := []string{"-seed", "3", "-antialias=false", "-save", filepath.Join(t.TempDir(), "quick.save")}
	cmd := exec.CommandContext(ctx, self, append(always, args...)...)
	cmd.Env = append(os.Environ(), "ASTEROIDS_RUN_MAIN=1")
	return cmd
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// The script saves, plays on, loads and pauses. It must end as a game with no
// window and none of those detours does, and look like it.
func TestAScriptedGame(t *testing.T) {
	lib := prefab.NewLibrary()
	must(t, lib.LoadFS(embedded, "prefabs"))
	want, err := game.New(lib, 3)
	must(t, err)
	for _, part := range []struct {
		frames int
		keys   game.Controls
	}{
		{1, game.Controls{}},
		{1, game.Controls{Start: true}},
		{148, game.Controls{Fire: true, Left: true}},
		{1, game.Controls{}},
		{39, game.Controls{Fire: true, Thrust: true}},
		{30, game.Controls{Fire: true, Right: true}},
	} {
		for range part.frames {
			must(t, want.Update(game.Step, part.keys))
		}
	}
	if want.Session().Score == 0 {
		t.Fatal("the script hits nothing, so it proves little: choose another seed")
	}

	screenshot := filepath.Join(t.TempDir(), "last.png")
	cmd := asteroids(t, "-script", "testdata/play.keys", "-screenshot", screenshot)
	var log strings.Builder
	cmd.Stderr = &log
	summary, err := cmd.Output()
	if err != nil || string(summary) != want.Summary()+"\n" || !strings.Contains(log.String(), "Saved\nLoaded\n") {
		t.Fatalf("got %q and error %v, want %q. The log:\n%s", summary, err, want.Summary(), &log)
	}
	t.Log(want.Summary())

	file, err := os.Open(screenshot)
	must(t, err)
	got, err := png.Decode(file)
	must(t, err)
	must(t, file.Close())
	canvas, err := raster.New(got.Bounds().Dx(), got.Bounds().Dy())
	must(t, err)
	r := render.NewRenderer(canvas)
	must(t, art.Install(r))
	must(t, r.Draw(want.World, want.Scheduler.Alpha()))
	lit, wrong := compare(got, canvas.Image())
	t.Logf("%d pixels differ from the image back end's, in which %d are lit", wrong, lit)
	if lit < 5000 || wrong > lit/25 {
		t.Error("the window does not show the game")
	}
}

// compare counts the bright pixels of want and those that got has otherwise,
// leaving out the strips that hold text.
func compare(got, want image.Image) (lit, wrong int) {
	size := want.Bounds().Size()
	for y := size.Y * 14 / 100; y < size.Y*92/100; y++ {
		for x := range size.X {
			_, a, _, _ := got.At(x, y).RGBA()
			_, b, _, _ := want.At(x, y).RGBA()
			if b > 0x4000 {
				lit++
			}
			if max(a, b)-min(a, b) > 0x3000 {
				wrong++
			}
		}
	}
	return lit, wrong
}

func TestEditingAndInspectingARunningGame(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("prefabs")))
	cmd := asteroids(t, "-prefabs", dir, "-inspect", "127.0.0.1:0", "-script", write(t, t.TempDir(), "long.keys", "1 Enter\n1000000"))
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context kills it
	lines := bufio.NewScanner(stderr)
	await := func(text string) (rest string) {
		t.Helper()
		for lines.Scan() {
			t.Log(lines.Text())
			if _, rest, ok := strings.Cut(lines.Text(), text); ok {
				return rest
			}
		}
		t.Fatalf("the game ended without logging %q", text)
		return ""
	}
	url := await("inspector: ")
	shows := func(path, text string) {
		t.Helper()
		reply, err := http.Get(url + path)
		must(t, err)
		body, err := io.ReadAll(reply.Body)
		must(t, err)
		must(t, reply.Body.Close())
		if !strings.Contains(string(body), text) {
			t.Errorf("%s has no %q: %s", path, text, body)
		}
	}

	write(t, dir, "comet.prefab", "name = Comet\nextends = SmallRock\ncomponent = Prize: many")
	await("comet.prefab:3:")
	write(t, dir, "comet.prefab", "name = Comet\nextends = SmallRock\ncomponent = Prize: 1000")
	await("Reloaded Comet")
	shows("", "<html")
	shows("api/catalog", "Comet")
	shows("api/systems", "game.fly")
	shows("api/entities", "LargeRock")
}

func TestMistakesAreNamed(t *testing.T) {
	dir, broken := t.TempDir(), t.TempDir()
	write(t, broken, "ship.prefab", "name = Ship\nname = Boat")
	for want, args := range map[string][]string{
		`a.keys:2: unknown key "Spcae"`:  {"-script", write(t, dir, "a.keys", "\ufeff1 Enter\r\n2 Spcae\r\n")},
		`b.keys:1: "9-3" is not a frame`: {"-script", write(t, dir, "b.keys", "9-3 Up")},
		"c.keys: the script has no":      {"-script", write(t, dir, "c.keys", "# nothing")},
		"ship.prefab:2:":                 {"-prefabs", broken},
		`unknown prefab "Field"`:         {"-prefabs", dir},
		"nowhere":                        {"-prefabs", filepath.Join(dir, "nowhere")},
		"unexpected argument":            {"prefabs"},
	} {
		if output, err := asteroids(t, args...).CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("%v: got %v and %q, want a failure with %q", args, err, output, want)
		}
	}
}
