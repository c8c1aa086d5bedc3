package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/muster/muster/examples/platformer/game"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

func (b *bot) pauseAndSave() {
	b.press(ebiten.KeyP)
	b.choose("Save")
}

func TestAContinuedGameGoesOnAsTheSavedOneDid(t *testing.T) {
	saves := t.TempDir()
	var outcomes []string
	playOn := func(b *bot) {
		b.holdFor(200, right)
		p := b.Progress()
		outcomes = append(outcomes, fmt.Sprint(b.feet(), b.place(p.Camera), b.place(b.nearest("Lift")), b.place(b.nearest("Bat")), p.Coins, p.Falls, p.Time))
	}
	inNewGame(t, saves, func(b *bot) {
		b.holdFor(70, right)
		b.pauseAndSave()
		b.choose("Resume")
		playOn(b)
		b.press(ebiten.KeyP)
		b.choose("Quit to title")
		b.choose("Continue")
		playOn(b)
	})
	must(t, play(saves, "", func(b *bot) {
		b.choose("Continue")
		playOn(b)
	}))
	if outcomes[1] != outcomes[0] || outcomes[2] != outcomes[0] {
		t.Errorf("unbroken, continued, and continued in a new World:\n%s", strings.Join(outcomes, "\n"))
	}
}

func TestABadSaveIsNamedAndKept(t *testing.T) {
	saves := t.TempDir()
	path := filepath.Join(saves, "muster-platformer", "game.save")
	inNewGame(t, saves, (*bot).pauseAndSave)
	good, err := os.ReadFile(path)
	must(t, err)
	flipped := bytes.Clone(good)
	flipped[len(good)/2] ^= 1
	var other bytes.Buffer
	must(t, save.Write(&other, registry.NewWorld()))

	for cause, file := range map[string][]byte{
		save.ErrTruncated.Error(): good[:len(good)/2],
		save.ErrDamaged.Error():   flipped,
		save.ErrForeign.Error():   []byte("a shopping list, which is long enough for a header"),
		"not a save of this game": other.Bytes(),
	} {
		must(t, os.WriteFile(path, file, 0o644))
		must(t, play(saves, "", func(b *bot) {
			b.choose("Continue")
			b.expect(b.Screen.Current() == game.Title && strings.Contains(b.Menu.Notice, cause), "the notice is %q, want %q", b.Menu.Notice, cause)
			b.choose("New game")
			b.runTo(6)
		}))
		if after, err := os.ReadFile(path); err != nil || !bytes.Equal(after, file) {
			t.Errorf("%s: the file has changed: %v", cause, err)
		}
	}
}

func TestAFailedSaveLeavesTheGameRunning(t *testing.T) {
	notAFolder := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(notAFolder, nil, 0o644))
	inNewGame(t, notAFolder, func(b *bot) {
		b.pauseAndSave()
		b.expect(strings.HasPrefix(b.Menu.Notice, "Could not save"), "the notice is %q", b.Menu.Notice)
		b.choose("Resume")
		b.runTo(6)
	})
}
