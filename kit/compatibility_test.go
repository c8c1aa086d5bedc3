package kit_test

import (
	"bytes"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/audio"
	"github.com/muster/muster/kit/internal/stock/stocktest"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/kit/render"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/view"
)

// The file is busy after 60 frames at commit 3c85505, with one entity that has every
// stock component and one with a sprite. Never change it.
func TestASaveOfTheFirstKitPlaysOn(t *testing.T) {
	g, _ := newGame(t)
	var warnings bytes.Buffer
	g.Must(save.ReadFile("testdata/first-release.save", g.W, save.WithLogger(slog.New(slog.NewTextHandler(&warnings, nil)))))
	if n := view.Of[physics.RigidBody](g.W).Count(); warnings.Len() > 0 || n != 9 || g.W.Len() != 13 {
		t.Fatalf("it has %d entities and %d bodies, and warns %q", g.W.Len(), n, &warnings)
	}
	triggers := stocktest.Listen[physics.Trigger](g)
	g.Run(1)
	states := map[physics.TriggerState]int{}
	for _, trigger := range triggers() {
		states[trigger.State]++
	}
	if states[physics.Stay] == 0 || len(audio.Voices(g.W)) < 8 {
		t.Errorf("the first step has the triggers %v and the voices %v", states, audio.Voices(g.W))
	}
}

func TestAGamesNamesWinOverNewerStockOnes(t *testing.T) {
	type own struct{ N int }
	for _, name := range []string{"Character", "Immovable", "TileLayer", "YSort", "DrawGroup", "Parallax", "SpriteSheet", "SpriteAnimator", "PhysicsMemory", "AudioOneShots"} {
		for _, gameFirst := range []bool{true, false} {
			start := func() *stocktest.Game {
				g := stocktest.New(t)
				if !gameFirst {
					g.Must(kit.Register(g.W))
				}
				g.Must(errors.Join(registry.Define[own](g.W, name), kit.Install(g.S, nil)))
				return g
			}
			g, loaded := start(), start()
			e := spawn(g, name+": 7")
			registry.Add(g.W, e, physics.Character{StepHeight: 2})
			var file bytes.Buffer
			g.Must(errors.Join(save.Write(&file, g.W), save.Read(&file, loaded.W)))
			if registry.Get[own](loaded.W, e).N != 7 || registry.Get[physics.Character](loaded.W, e).StepHeight != 2 {
				t.Errorf("%s, with the game first %v: the values were mixed up", name, gameFirst)
			}
		}
	}
}

func TestANewerStockTypeCanBeMadeSparse(t *testing.T) {
	g := stocktest.New(t, stocktest.Sparse[physics.Character]("Character"), physics.Install)
	spawn(g, "Collider: Plane")
	e := spawn(g, "Transform: 0,0.5,0", "Collider", "Character")
	if g.Run(2); !registry.Get[physics.Character](g.W, e).Grounded {
		t.Error("it does not stand")
	}
}

// A group of values in order had to give every field that there was then.
func TestGroupsWrittenForTheFirstKitStillLoad(t *testing.T) {
	type gear struct {
		Body   physics.RigidBody
		Hitbox physics.Collider
		Hum    audio.Source
		Icon   render.Sprite
	}
	g, _ := newGame(t)
	g.Must(registry.Define[gear](g.W, "Gear"))
	got := registry.Get[gear](g.W, spawn(g, "Gear: "+strings.Join([]string{
		"(Dynamic, 1, 2, 3, 4, 5, (6,7,8))",
		"(Box, (1,1,1), 2, 3, (0,0,0), true, 4, 5)",
		"(hum, 1, true, true, 2s, 1, 9, false, 1s)",
		"((0,0,0), (1,1), 0, (1,1,1,1), (0,0,1,0.5))",
	}, " / ")))
	if got.Body.Velocity[2] != 8 || got.Hitbox.Mask != 5 || got.Hum.Time.Seconds() != 1 || got.Icon.Region[3] != 0.5 {
		t.Errorf("got %+v", got)
	}
}
