package main

import (
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/muster/muster/registry"
)

func TestRun(t *testing.T) {
	for _, network := range []string{"", "-loss 0.3 -delay 50ms"} {
		t.Run(network, func(t *testing.T) {
			t.Parallel()
			var out strings.Builder
			err := run(t.Context(), strings.Fields("-entities 1000 -bots 4 -duration 1s "+network), &out, &out)
			if err != nil || !strings.HasSuffix(out.String(), "mirrors equal: 4 of 4\n") {
				t.Fatalf("%v\n%s", err, &out)
			}
		})
	}
}

func TestBadFlags(t *testing.T) {
	for _, args := range []string{"-entities -1", "-bots 0", "-bots 1001", "-duration 0s", "-loss 1", "-loss NaN", "-delay -1s", "-delay 150", "extra"} {
		var out strings.Builder
		err := run(t.Context(), strings.Fields(args), io.Discard, &out)
		if !errors.Is(err, errUsage) || !strings.Contains(out.String(), strings.Fields(args)[0]) {
			t.Errorf("%s gives %v and %q", args, err, &out)
		}
	}
}

func TestCheckFindsEachDifference(t *testing.T) {
	type scene struct {
		*registry.World
		avatar, other registry.Entity
	}
	for want, spoil := range map[string]func(scene){
		"":             func(s scene) { registry.Get[Position](s.World, s.other).At[0] += step / 2 },
		"should be at": func(s scene) { registry.Get[Position](s.World, s.other).At[1] += step },
		"NaN":          func(s scene) { registry.Get[Position](s.World, s.avatar).At[0] = float32(math.NaN()) },
		"lacks":        func(s scene) { s.Destroy(s.other) },
		"out of sight": func(s scene) { registry.Add(s.World, s.Create(), Position{}) },
		"its stamina":  func(s scene) { registry.Get[Stamina](s.World, s.avatar).Left++ },
		"its field":    func(s scene) { registry.RemoveResource[Field](s.World) },
		"kept from it": func(s scene) { registry.Add(s.World, s.other, Stamina{}) },
	} {
		w := registry.NewWorld()
		s := scene{w, populate(w, 0, 1, 1)[0], w.Create()}
		registry.Add(w, s.other, Position{registry.Get[Position](w, s.avatar).At.Add(mgl32.Vec2{3, 4})})
		x := newExpectation(w, s.avatar)
		spoil(s)
		if err := x.compareWorld(w); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOneDifferenceFailsTheRun(t *testing.T) {
	var out strings.Builder
	c := crowd{runners: []*runner{{bot: &bot{}}, {bot: &bot{}, err: errUnchecked}}}
	if err := c.report(&out); !errors.Is(err, errUnchecked) || !strings.Contains(out.String(), "mirrors equal: 1 of 2") {
		t.Errorf("got %v and %q", err, &out)
	}
}
