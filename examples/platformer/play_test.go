package main

import (
	"bytes"
	"context"
	"flag"
	"image"
	"image/color"
	"image/png"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/muster/muster/examples/platformer/art"
	"github.com/muster/muster/examples/platformer/game"
	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/view"
)

var screenshots = flag.String("screenshots", "", "keep the screenshots in this `folder`")

// The whole game takes two sittings, with only the save between them.
var sittings = map[string]func(*bot){"first": startAndSave, "second": continueAndFinish}

func startAndSave(b *bot) {
	b.holdFor(40, right)
	b.expect(b.Screen.Current() == game.Title && b.feet().X() == 3.5, "the title is not waiting")
	b.expect(len(b.Menu.Items) == 1, "the title offers more than a new game")
	b.shoot("1-title")
	b.choose("New game")
	b.until("to land", b.grounded, holding())

	b.cross(14, 5)
	b.expect(b.Progress().Coins == 4, "has %d coins after passing four", b.Progress().Coins)
	b.shoot("2-slope")
	b.stomp()
	b.cross(24.5, 3)
	b.leap(26.5, 31, 3)
	b.getHurt(31.5, right) // on the spikes, to come back at the flag
	b.leap(33, 38, 3)
	b.runTo(41.4)
	b.ride(mgl32.Vec2{43.5, 2.75}, mgl32.Vec2{54.5, 2.75}, "3-lift")
	b.runTo(59)
	b.stomp()
	b.pushDoor()
	b.runTo(61.5)
	b.leap(61.2, 61.5, 6) // up through a plank
	b.leap(62.5, 66.5, 8)
	b.leap(67.5, 71, 10)
	b.shoot("4-door")
	b.pressSwitch()

	b.hold(right, jump)
	b.press(ebiten.KeyEscape)
	place, clock := b.feet(), b.Progress().Time
	b.holdFor(30, right)
	b.expect(b.feet() == place && b.Progress().Time == clock, "the game went on in the pause")
	b.expect(b.hears("pause") && !b.hears("theme"), "the pause has the wrong music")
	b.choose("Save")
	b.expect(b.Menu.Notice == "Saved.", "%s", b.Menu.Notice)
	b.shoot("5-pause")
	b.press(ebiten.KeyEscape)
	b.expect(b.feet() != place && !b.hears("pause") && b.hears("theme"), "the game did not resume")
	b.expectHeard("menu", "jump", "coin", "stomp", "hurt", "flag", "switch")
}

func continueAndFinish(b *bot) {
	b.choose("Continue")
	p := b.Progress()
	b.expect(b.Screen.Current() == game.Playing && !b.Paused.Current() && !b.hears("pause"), "did not continue: %s", b.Menu.Notice)
	b.expect(b.feet().Y() > 10 && b.velocity().Y() > 0, "is not in the jump that was saved")
	b.expect(p.Stomps == 2 && p.Falls == 1 && p.Coins > 10, "the progress is %+v", *p)
	b.expect(view.Of[game.Enemy](b.World).Count() == 2, "the stomped enemies are back")
	b.until("to land", b.grounded, holding())
	b.press(down)
	b.until("to drop through the plank", func() bool { return b.feet().Y() < 3.1 }, holding())
	b.runTo(78.5) // through the door
	b.expect(b.feet().X() > b.place(b.nearest("Door")).X(), "is not past the door")
	beetle := b.nearest("Beetle")
	b.until("for the beetle to come down", func() bool { return b.place(beetle).X() < 80.5 }, holding())
	b.stomp()
	meadow := p.Level
	b.until("for the next level", func() bool { return b.Progress().Level != meadow }, holding(right))
	b.expect(b.LevelTitle() == "Ember Cavern" && view.Of[game.Exit](b.World).Count() == 1, "the cavern has not replaced the meadow")

	b.runTo(7)
	beetle = b.nearest("Beetle")
	b.until("for the beetle to go down", func() bool { return b.place(beetle).X() > 15 }, holding())
	b.stomp()
	b.leap(20.5, 25, 4)
	b.leap(25.6, 30, 5)
	b.shoot("6-lava")
	b.leap(30.6, 35.5, 4)
	b.runTo(44.4)
	b.ride(mgl32.Vec2{46.5, 3.25}, mgl32.Vec2{46.5, 13.75}, "7-shaft")
	b.leap(46.8, 49, 14)
	b.cross(57.5, 10)
	b.leap(59, 64, 10)
	b.pushDoor()
	b.leap(63, 58, 10)
	b.leap(48.4, 43.5, 14)
	b.leap(41.4, 37, 15)
	b.pressSwitch()
	b.leap(37.6, 42, 14)
	b.leap(44.6, 49.5, 14)
	b.leap(59, 64, 10)
	b.runTo(70)
	beetle = b.nearest("Beetle")
	b.until("for the beetle to come down", func() bool { return b.place(beetle).X() < 72.5 }, holding())
	b.stomp()
	b.until("for the ending", func() bool { return b.Screen.Current() == game.Ending }, holding(right))
	b.holdFor(40)
	b.shoot("8-ending")
	p = b.Progress()
	b.expect(p.Stomps >= 5 && p.Falls == 1 && p.Coins > 20 && p.Shade == 0, "the progress is %+v", *p)
	b.expectHeard("exit")
	b.choose("Back to title")
	b.expect(b.Screen.Current() == game.Title && b.Progress().Coins == 0, "is not back at the title")
}

func (b *bot) hears(clip string) bool {
	return slices.ContainsFunc(audio.Voices(b.World), func(v audio.Voice) bool { return v.ClipPath == clip })
}

func (b *bot) expectHeard(clips ...string) {
	sounds := art.Sounds()
	for _, clip := range clips {
		b.expect(b.heard[clip], "never heard %q", clip)
	}
	for clip := range b.heard {
		b.expect(len(sounds[clip]) > 0, "there is no sound %q", clip)
	}
}

// A process can open only one window, so the test binary is run again for each sitting.
func TestMain(m *testing.M) {
	if plan := sittings[os.Getenv("PLATFORMER_SITTING")]; plan != nil {
		if err := play(os.Args[1], os.Args[2], plan); err != nil {
			log.Fatal(err)
		}
		return
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPlayingToTheEnd(t *testing.T) {
	saves := t.TempDir()
	must(t, play(saves, "", startAndSave))
	must(t, play(saves, "", continueAndFinish))
}

// This test needs a display, which xvfb-run can supply.
func TestPlayingToTheEndInAWindow(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	saves, shots := t.TempDir(), *screenshots
	if shots == "" {
		shots = t.TempDir()
	}
	must(t, os.MkdirAll(shots, 0o755))
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	for _, sitting := range []string{"first", "second"} {
		cmd := exec.CommandContext(ctx, self, saves, shots)
		cmd.Env = append(os.Environ(), "PLATFORMER_SITTING="+sitting)
		if output, err := cmd.CombinedOutput(); err != nil || bytes.Contains(output, []byte("WARN")) {
			t.Fatalf("the %s sitting: %v\n%s", sitting, err, output)
		}
	}

	grass, water, rock, lava := color.RGBA{0x62, 0xc5, 0x54, 255}, color.RGBA{0x3f, 0x8c, 0xf0, 255}, color.RGBA{0x4d, 0x40, 0x78, 255}, color.RGBA{0xf0, 0x58, 0x2a, 255}
	for name, want := range map[string]struct {
		color color.RGBA
		area  int // the least, in the pixels of the art
	}{
		"1-title": {orange, 1500}, "2-slope": {grass, 500}, "3-lift": {water, 3000}, "4-door": {orange, 30},
		"5-pause": {cream, 700}, "6-lava": {lava, 2000}, "7-shaft": {rock, 10000}, "8-ending": {orange, 1000},
	} {
		file, err := os.ReadFile(filepath.Join(shots, name+".png"))
		must(t, err)
		picture, err := png.Decode(bytes.NewReader(file))
		must(t, err)
		if got := area(picture, want.color); got < want.area {
			t.Errorf("%s has %d pixels of %v, want at least %d", name, got, want.color, want.area)
		}
	}
}

// area measures how much of a screenshot has a colour, in the pixels of the art.
func area(picture image.Image, c color.RGBA) (count int) {
	size := picture.Bounds().Size()
	for i := range size.X * size.Y {
		if color.RGBAModel.Convert(picture.At(i%size.X, i/size.X)) == c {
			count++
		}
	}
	return count * game.Width * game.Height / (size.X * size.Y)
}
