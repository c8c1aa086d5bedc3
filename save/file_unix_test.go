//go:build unix

package save_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/muster/muster/save"
)

// othersSave makes a save of user 1001 and group 1002, in a folder open to all.
func othersSave(t *testing.T, mode fs.FileMode) string {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	t.Chdir(t.TempDir())
	ok(os.Chmod(".", 0o777))
	const path = "game.save"
	ok(os.WriteFile(path, []byte("old"), mode))
	ok(os.Chmod(path, mode))
	if err := os.Chown(path, 1001, 1002); err != nil {
		t.Skip(err)
	}
	return path
}

// asMember runs f as user 1003, a member of group 1002.
func asMember(f func()) {
	groups := must(syscall.Getgroups())
	ok(syscall.Setgroups([]int{1002}))
	ok(syscall.Seteuid(1003))
	defer func() {
		ok(syscall.Seteuid(0))
		ok(syscall.Setgroups(groups))
	}()
	f()
}

func wantOwner(t *testing.T, path string, user, group uint32, mode fs.FileMode) {
	t.Helper()
	info := must(os.Stat(path))
	if stat := info.Sys().(*syscall.Stat_t); stat.Uid != user || stat.Gid != group || info.Mode() != mode {
		t.Errorf("the save is %d:%d %v, want %d:%d %v", stat.Uid, stat.Gid, info.Mode(), user, group, mode)
	}
}

func TestRootKeepsTheOwner(t *testing.T) {
	path, w := othersSave(t, 0o640), newWorld(inTables)
	link := filepath.Join(t.TempDir(), "link")
	ok(os.Symlink(must(filepath.Abs(path)), link))
	for _, name := range []string{path, link} {
		ok(save.WriteFile(name, w))
		wantOwner(t, path, 1001, 1002, 0o640)
	}
	wantOnly(t, path, saved(w))
}

func TestAMemberKeepsTheGroup(t *testing.T) {
	path := othersSave(t, 0o660)
	asMember(func() { ok(save.WriteFile(path, newWorld(inTables))) })
	wantOwner(t, path, 1003, 1002, 0o660)
}

func TestAnotherUsersSaveIsRefused(t *testing.T) {
	path := othersSave(t, 0o644)
	asMember(func() { wantError(t, save.WriteFile(path, newWorld(inTables)), fs.ErrPermission, "read-only") })
	wantOnly(t, path, []byte("old"))
}
