package save_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

func wantOnly(t *testing.T, path string, want []byte) {
	t.Helper()
	if files := must(os.ReadDir(filepath.Dir(path))); len(files) != 1 || !bytes.Equal(must(os.ReadFile(path)), want) {
		t.Fatalf("the save is wrong, or the folder holds more: %v", files)
	}
}

func TestAFailedSaveLeavesTheOldOne(t *testing.T) {
	path, w := filepath.Join(t.TempDir(), "game.save"), randomWorld(1, mixed, 100)
	ok(save.WriteFile(path, w))
	old, full := saved(w), errors.New("no space left on device")
	wantOnly(t, path, old)

	wantError(t, save.ReplaceFile(path, func(out io.Writer) error {
		must(out.Write(old[:100]))
		return full
	}), full)
	wantOnly(t, path, old)

	registry.Add(w, w.Create(), func() {})
	wantError(t, save.WriteFile(path, w), save.ErrUnsupported)
	wantOnly(t, path, old)

	func() {
		defer func() { _ = recover() }()
		_ = save.ReplaceFile(path, func(io.Writer) error { panic("in the game's code") })
	}()
	wantOnly(t, path, old)
}

func TestBadPaths(t *testing.T) {
	dir, w := t.TempDir(), newWorld(inTables)
	wantError(t, save.WriteFile(dir, w), nil, "not a regular file")
	wantError(t, save.WriteFile(filepath.Join(dir, "missing", "game.save"), w), fs.ErrNotExist, "game.save")
	wantError(t, save.WriteFile("", w), nil)
	wantError(t, save.ReadFile(filepath.Join(dir, "game.save"), w), fs.ErrNotExist, "game.save")
	wantError(t, save.ReadFile(dir, w), nil)
}

func TestSavingKeepsLinksAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege, and permissions differ")
	}
	t.Chdir(t.TempDir())
	ok(os.Mkdir("cloud", 0o777))
	ok(os.Symlink("cloud/game.save", "link"))
	w := newWorld(inTables)
	ok(save.WriteFile("link", w))
	ok(os.Chmod("link", 0o660))
	w.Create()
	ok(save.WriteFile("link", w))
	wantOnly(t, "cloud/game.save", saved(w))
	if mode := must(os.Stat("link")).Mode(); mode != 0o660 || must(os.Readlink("link")) != "cloud/game.save" {
		t.Errorf("the mode is %v, or the link is gone", mode)
	}
}

func TestAReadOnlySaveIsRefused(t *testing.T) {
	if runtime.GOOS == "wasip1" {
		t.Skip("there are no permissions")
	}
	path, w := filepath.Join(t.TempDir(), "game.save"), newWorld(inTables)
	ok(save.WriteFile(path, w))
	old := saved(w)
	w.Create()
	for _, mode := range []fs.FileMode{0o444, 0o400, 0o464} {
		ok(os.Chmod(path, mode))
		wantError(t, save.WriteFile(path, w), fs.ErrPermission, "read-only", "game.save")
		wantOnly(t, path, old)
	}
	ok(os.Chmod(path, 0o644))
	ok(save.WriteFile(path, w))
	wantOnly(t, path, saved(w))
}

// TestSavingProcess is the child of TestKillingASaveLeavesAWholeFile. It saves
// until it is killed, and says when it has started or is stuck half way.
func TestSavingProcess(t *testing.T) {
	path := os.Getenv("MUSTER_TEST_SAVE")
	if path == "" {
		t.Skip("runs only as a child process")
	}
	w := worldToKill()
	if os.Getenv("MUSTER_TEST_STALL") == "true" {
		ok(save.ReplaceFile(path, func(out io.Writer) error {
			must(out.Write(saved(w)[:100_000]))
			fmt.Println("half way")
			time.Sleep(time.Minute)
			return errors.New("was not killed")
		}))
	}
	fmt.Println("saving")
	for start := time.Now(); time.Since(start) < time.Minute; {
		ok(save.WriteFile(path, w))
	}
}

func worldToKill() *registry.World {
	w := newWorld(inTables)
	registry.NewBundle[struct{ Position }](w).SpawnN(50_000, struct{ Position }{})
	return w
}

func TestKillingASaveLeavesAWholeFile(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("there are no processes")
	}
	path, old, next := filepath.Join(t.TempDir(), "game.save"), randomWorld(1, mixed, 100), saved(worldToKill())
	for round := range 8 {
		ok(save.WriteFile(path, old))
		child := exec.Command(must(os.Executable()), "-test.run=^TestSavingProcess$")
		child.Env = append(os.Environ(), "MUSTER_TEST_SAVE="+path, fmt.Sprint("MUSTER_TEST_STALL=", round == 0))
		out := must(child.StdoutPipe())
		ok(child.Start())
		must(bufio.NewReader(out).ReadString('\n'))
		time.Sleep(time.Duration(round*round) * 300 * time.Microsecond)
		ok(child.Process.Kill())
		wantError(t, child.Wait(), nil)
		if got := must(os.ReadFile(path)); !bytes.Equal(got, saved(old)) && (round == 0 || !bytes.Equal(got, next)) {
			t.Fatalf("round %d left %d bytes, which are neither save", round, len(got))
		}
	}
	if len(must(os.ReadDir(filepath.Dir(path)))) < 2 {
		t.Error("no child was killed in the middle of a save")
	}
}
