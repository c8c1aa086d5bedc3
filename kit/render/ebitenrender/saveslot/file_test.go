//go:build !js

package saveslot_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/muster/muster/kit/render/ebitenrender/saveslot"
)

func emptySlot(t *testing.T) saveslot.Slot {
	return saveslot.Slot{Name: "game/first.save", Dir: t.TempDir()}
}

func damage(t *testing.T, slot saveslot.Slot) {
	must(t, os.Truncate(filepath.Join(slot.Dir, slot.Name), 40))
}

func TestTheDefaultFolderIsTheUsers(t *testing.T) {
	for _, variable := range []string{"XDG_CONFIG_HOME", "HOME", "AppData"} {
		t.Setenv(variable, t.TempDir())
	}
	must(t, saveslot.Slot{Name: "game/first.save"}.Save(worldOf("saved")))
	dir, err := os.UserConfigDir()
	must(t, err)
	_, err = os.Stat(filepath.Join(dir, "game", "first.save"))
	must(t, err)
}
