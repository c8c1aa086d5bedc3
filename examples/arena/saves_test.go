package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

func TestAResumedBattleEndsLikeAnUnbrokenOne(t *testing.T) {
	path, want := filepath.Join(t.TempDir(), "battle.save"), checksumOf(t)
	early := checksumOf(t, "-frames", "25", "-save", path)
	if got := checksumOf(t, "-frames", "0", "-load", path); got != early || got == want {
		t.Errorf("saved with %s, loaded with %s", early, got)
	}
	checksumOf(t, "-frames", "30", "-load", path, "-save", path)
	if got := checksumOf(t, "-frames", "15", "-load", path, "-seed", "9"); got != want {
		t.Errorf("resumed twice: %s; unbroken: %s", got, want)
	}
}

func TestBadSaves(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, save.WriteFile("other.save", registry.NewWorld()))
	must(t, os.WriteFile("notes.txt", []byte("hello"), 0o666))
	for args, want := range map[string]string{
		"-load missing.save":   "missing.save",
		"-load notes.txt":      "not a Muster save",
		"-load other.save":     "not of a battle",
		"-save missing/a.save": "-save: ",
	} {
		var progress strings.Builder
		err := run(t.Context(), short(strings.Fields(args)...), io.Discard, &progress)
		if err == nil || !strings.Contains(err.Error(), want) || progress.Len() > 0 {
			t.Errorf("%s: %v, after %q", args, err, &progress)
		}
	}
}
