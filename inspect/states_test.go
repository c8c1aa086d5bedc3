package inspect_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/muster/muster/system"
)

type screen int

const (
	title screen = iota
	playing
)

func (s screen) String() string { return [...]string{"Title", "Playing"}[s] }

func addScreens(f *fixture) *system.States[screen] {
	screens := system.NewStates(f.s, title)
	screens.OnEnter(playing, func(frame *system.Frame) error {
		screens.Own(playing, frame.World.CreateNamed("Hero"))
		return nil
	})
	return screens
}

func TestStatesAreListedAndSwitched(t *testing.T) {
	type muted bool
	f := newFixture(t)
	addScreens(f)
	system.NewStates(f.s, muted(false))
	f.start().post("state", object{"name": "screen", "text": "playing"})
	got := fmt.Sprint(call[[]struct {
		Name, Current string
		Choices       []string
	}](f, "states", nil))
	if want := "[{inspect_test.screen Playing [Title Playing]} {inspect_test.muted false [false true]}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := names(call[listing](f, "entities", nil).Rows); got != "Hero" {
		t.Errorf("entering the state made %q", got)
	}
	if got := fmt.Sprint(call[[]component](f, "resources", nil), call[object](f, "catalog", nil)["components"]); strings.Contains(got, "muster.") {
		t.Errorf("the records of States are offered for editing: %s", got)
	}
	f.refuses("state", object{"name": "screen", "text": "Credits"}, "which has Title, Playing")
	f.refuses("state", object{"name": "level", "text": "1"}, `"level" is not the type`)
}
