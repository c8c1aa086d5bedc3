package ebitengame_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/kit/render/ebitenrender/ebitengame"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// A process can run one game, so each of these runs in a copy of the test binary.
// They need a display, which xvfb-run can supply.
var programs = map[string]func(){
	"script": ExampleScript,
	"labels": drawLabels,
	"textures": func() {
		w := registry.NewWorld()
		game, green := ebitengame.New(system.NewScheduler(w), 64, 64), image.NewRGBA(image.Rect(0, 0, 1, 1))
		green.Set(0, 0, color.RGBA{0, 255, 0, 255})
		game.SetTextures(map[string]image.Image{"green": green})
		registry.Add(w, w.Create(), render.Camera{Projection: render.Orthographic, NearPlane: -1})
		registry.Add(w, w.Create(), render.SpriteBatch{Visible: true, TexturePath: "green", Sprites: []render.Sprite{{Size: [2]float32{4, 4}}}})
		game.Mute, game.FinalScreenshot, game.Script = true, "last.png", func(int) ([]ebiten.Key, bool) { return nil, true }
		check(game.Run(""))
	},
	"keys": func() {
		game := newGame()
		script, err := ebitengame.ReadScript("play.keys")
		check(err)
		game.Script, game.Mute, game.SkipFrames, game.FinalScreenshot, game.FullResolution = script, true, 2, "last.png", true
		game.Advance = func(elapsed time.Duration) error {
			fmt.Print(game.Keys.Held(ebiten.KeyA, ebiten.KeyB), game.Keys.Pressed(ebiten.KeyA, ebiten.KeyB), elapsed == time.Second/60, ";")
			return nil
		}
		check(game.Run(""))
	},
	"error": func() {
		game := newGame()
		game.Mute, game.Advance = true, func(time.Duration) error { return errors.New("a system failed") }
		check(game.Run(""))
	},
	"handled errors": func() {
		game, count := newGame(), 0
		game.Mute, game.Advance = true, func(time.Duration) error { return errors.New("a system failed") }
		game.FinalScreenshot = filepath.Join("nowhere", "last.png")
		game.OnError = func(error) {
			if count++; count == 3 {
				fmt.Println("three errors")
				game.Quit()
			}
		}
		check(game.Run(""))
	},
	"no device": func() {
		w := registry.NewWorld()
		s := system.NewScheduler(w)
		game, after := ebitengame.New(s, 64, 64), 0
		check(errors.Join(audio.Install(s), game.Player.SetSamples("tick", make([]float32, 100), 1, 8000)))
		var logged strings.Builder
		log.SetOutput(&logged)
		game.Advance = func(elapsed time.Duration) error {
			if audio.Play(w, "tick"); strings.Contains(logged.String(), "no sound device") {
				if after++; after == 10 {
					return ebiten.Termination
				}
			}
			return s.Update(elapsed)
		}
		err := game.Run("")
		fmt.Print(err, " ", strings.Count(logged.String(), "no sound device"), " ", after)
	},
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func TestMain(m *testing.M) {
	if program := programs[os.Getenv("EBITENGAME_PROGRAM")]; program != nil {
		program()
		return
	}
	os.Exit(m.Run())
}

func run(t *testing.T, program, dir string, env ...string) (string, error) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, self)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), env...), "EBITENGAME_PROGRAM="+program)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func readPNG(t *testing.T, dir, name string) image.Image {
	t.Helper()
	file, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

func TestAScreenshotHasItsOwnFrameAndOverlay(t *testing.T) {
	dir := t.TempDir()
	if output, err := run(t, "script", dir); err != nil {
		t.Fatal(err, output)
	}
	picture, lettering := readPNG(t, dir, "paused.png"), 0
	for i := range 40 * 16 {
		if picture.At(i%40, i/40) == (color.RGBA{255, 255, 255, 255}) {
			lettering++
		}
	}
	if size, middle := picture.Bounds().Size(), picture.At(160, 90); size != image.Pt(320, 180) || middle != (color.RGBA{255, 0, 0, 255}) || lettering < 20 {
		t.Errorf("the picture is %v, with %v in the middle and %d pixels of text", size, middle, lettering)
	}
}

func TestKeysFromAFile(t *testing.T) {
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, "play.keys"), []byte("\ufeff5\r\n2-4 A # held\r\n4 b\r\n"), 0o644))
	const want = "false false true;true true true;true false true;true true true;false false true;"
	if output, err := run(t, "keys", dir); err != nil || !strings.HasSuffix(output, want) || strings.Count(output, ";") != 5 {
		t.Errorf("got %q and %v, want %q", output, err, want)
	}
	if size := readPNG(t, dir, "last.png").Bounds().Size(); size.X <= 320 || size.X*9/16 > size.Y+1 || size.X*9/16 < size.Y-1 {
		t.Errorf("at full resolution the last frame is %v", size)
	}
}

func TestErrorsEndTheGameUnlessHandled(t *testing.T) {
	if output, err := run(t, "error", t.TempDir()); err == nil || !strings.Contains(output, "a system failed") {
		t.Errorf("got %q and %v", output, err)
	}
	output, err := run(t, "handled errors", t.TempDir())
	if err == nil || !strings.Contains(output, "three errors") || !strings.Contains(output, "writing a screenshot") {
		t.Errorf("got %q and %v", output, err)
	}
}

func TestAGameRunsWithNoSoundDevice(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the test hides the device from PulseAudio and ALSA")
	}
	dir := t.TempDir()
	output, err := run(t, "no device", dir, "PULSE_SERVER=unix:"+filepath.Join(dir, "none"), "ALSA_CONFIG_PATH="+os.DevNull)
	if err != nil || !strings.HasSuffix(output, "<nil> 1 10") {
		t.Errorf("got %q and %v, want one warning and ten more frames", output, err)
	}
}

func TestHeadlessGamesShareAProcess(t *testing.T) {
	failure := errors.New("a system failed")
	for _, c := range []struct {
		failAt int
		frames string
		err    error
	}{{0, "false;true;false;false;", nil}, {2, "false;true;", failure}} {
		game, frames := newGame(), ""
		if game.RunHeadless() == nil {
			t.Error("a game with no Script ran")
		}
		game.FinalScreenshot = filepath.Join(t.TempDir(), "last.png")
		game.Script = func(frame int) ([]ebiten.Key, bool) {
			return []ebiten.Key{ebiten.KeyA}[:min(frame-1, 1)], frame == 4
		}
		game.Advance = func(time.Duration) error {
			if frames += fmt.Sprint(game.Keys.Pressed(ebiten.KeyA), ";"); strings.Count(frames, ";") == c.failAt {
				return failure
			}
			return nil
		}
		if err := game.RunHeadless(); !errors.Is(err, c.err) || frames != c.frames {
			t.Errorf("got %q and %v, want %q and %v", frames, err, c.frames, c.err)
		}
	}
}

func TestSettingManyTexturesAndSounds(t *testing.T) {
	dir := t.TempDir()
	if output, err := run(t, "textures", dir); err != nil {
		t.Fatal(err, output)
	}
	if got := readPNG(t, dir, "last.png").At(32, 32); got != (color.RGBA{0, 255, 0, 255}) {
		t.Errorf("the sprite is %v", got)
	}
	game := newGame()
	err := game.SetSounds(map[string][]float32{"odd": make([]float32, 3), "second": make([]float32, 16000)}, 2, 8000)
	if err == nil || !strings.Contains(err.Error(), "odd") || game.Player.Length("second") != time.Second {
		t.Errorf("got %v, and a good clip of %v", err, game.Player.Length("second"))
	}
}
