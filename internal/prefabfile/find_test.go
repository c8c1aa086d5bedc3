package prefabfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func walked(fsys fs.FS, dir string) (string, error) {
	var names []string
	err := Walk(fsys, dir, func(name string, isDir bool) {
		if !isDir {
			names = append(names, name)
		}
	})
	return strings.Join(names, " "), err
}

func TestWalkFollowsLinksToFolders(t *testing.T) {
	const own = "a.prefab units/b.prefab"
	for name, c := range map[string]struct {
		links []string // each is a name, a space and a target
		want  string
	}{
		"outside":             {[]string{"prefabs/s ../lib/shared"}, own + " s/deep/c.prefab"},
		"named like a prefab": {[]string{"prefabs/s.prefab ../lib/shared"}, own + " s.prefab/deep/c.prefab"},
		"hidden":              {[]string{"prefabs/.s ../lib/shared"}, own},
		"inside":              {[]string{"prefabs/alias units"}, own},
		"twice":               {[]string{"prefabs/s ../lib/shared", "prefabs/t ../lib/shared"}, own + " s/deep/c.prefab"},
		"part, then whole":    {[]string{"prefabs/s ../lib/shared/deep", "prefabs/t ../lib/shared"}, own + " s/c.prefab"},
		"behind a link":       {[]string{"prefabs/s ../lib/shared", "lib/shared/o ../../old"}, own + " s/deep/c.prefab s/o/d.prefab"},
		"loops":               {[]string{"prefabs/self .", "prefabs/units/up ..", "prefabs/x y", "prefabs/y x"}, own},
		"above the folder":    {[]string{"prefabs/up ..", "prefabs/top /"}, own},
		"above a linked one":  {[]string{"prefabs/s ../lib/shared", "lib/shared/up ..", "lib/shared/back ../../prefabs"}, own + " s/deep/c.prefab"},
		"to no folder":        {[]string{"prefabs/s nowhere", "prefabs/readme a.prefab"}, own},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			files := fstest.MapFS{"prefabs/a.prefab": {}, "prefabs/units/b.prefab": {}, "lib/shared/deep/c.prefab": {}, "lib/e.prefab": {}, "old/d.prefab": {}}
			if err := os.CopyFS(".", files); err != nil {
				t.Fatal(err)
			}
			for _, link := range c.links {
				name, target, _ := strings.Cut(filepath.FromSlash(link), " ")
				err := os.Symlink(target, name)
				if _, missing := os.Lstat(name); err != nil || missing != nil {
					t.Skip("links cannot be made here: ", err)
				}
			}
			abs, _ := filepath.Abs("prefabs")
			for _, dir := range []string{"prefabs", abs} {
				if got, err := walked(os.DirFS(dir), "."); got != c.want || err != nil {
					t.Errorf("in %s, got %q, %v; want %q", dir, got, err, c.want)
				}
			}
		})
	}
}

func TestWalkEndsWhereFoldersHaveNoIdentity(t *testing.T) {
	fsys := fstest.MapFS{"p/a.prefab": {}, "p/loop": {Mode: fs.ModeSymlink, Data: []byte("../p")}}
	if got, err := walked(fsys, "p"); got != "p/a.prefab" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
