package save

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// openSave returns a save that holds "old" and is open, as in another program.
func openSave(t *testing.T) *os.File {
	path := filepath.Join(t.TempDir(), "game.save")
	if err := os.WriteFile(path, []byte("old"), 0o666); err != nil {
		t.Fatal(err)
	}
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func wantSave(t *testing.T, path, want string) {
	t.Helper()
	files, _ := os.ReadDir(filepath.Dir(path))
	if got, err := os.ReadFile(path); string(got) != want || len(files) != 1 {
		t.Errorf("the save holds %q (%v), want %q; the folder holds %v", got, err, want, files)
	}
}

func TestARenameWaitsForAReader(t *testing.T) {
	reader := openSave(t)
	path, pauses := reader.Name(), 0
	if err := os.WriteFile(path+".tmp", []byte("new"), 0o666); err != nil {
		t.Fatal(err)
	}
	err := retryInUse(func() error { return os.Rename(path+".tmp", path) }, func(time.Duration) {
		if pauses++; pauses == 3 {
			_ = reader.Close()
		}
	})
	if err != nil || pauses < 3 {
		t.Errorf("after %d pauses: %v", pauses, err)
	}
	wantSave(t, path, "new")
}

func TestASaveThatStaysOpenIsLeft(t *testing.T) {
	path := openSave(t).Name()
	err := ReplaceFile(path, func(io.Writer) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "another program") {
		t.Errorf("got %v", err)
	}
	wantSave(t, path, "old")
}
