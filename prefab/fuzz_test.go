package prefab_test

import (
	"bytes"
	"cmp"
	"log/slog"
	"maps"
	"runtime"
	"strings"
	"testing"

	"github.com/muster/muster/prefab"
)

// FuzzSpawn takes any bytes through parsing, binding, spawning and writing.
func FuzzSpawn(f *testing.F) {
	for _, seed := range []string{
		strings.Replace(clean, "Café Sign", "A", 1),
		"name=A\nextends=Ship\nwithout=Health\nchild=Turret:Transform.p1=quat(0,0,0,1)/Name.p0=“x”",
		"name=A\ncomponent=Record:1/0x2/.3f/4e-5/on/a b / 1h 2s/1 2 3/(1,2,3)/[[1],[]]/[\"a\"\"\",b]/armor.p1=1/plates=[(1,2)]",
		"name=A\nchild=Turret:Name.p0=a b/+Wiring.to=@/+Radar\nchild=Base\nlink=Opens:@\"a b\".#1->@Base/power=1|4/via=@\nlink=Aims:@->@",
		"name=A\nchild=Base\ncomponent=Wiring:@Base/[ // c\n@,\n# d\n@^.x,\n]/sprites=[\n(size=(1,1,),depth=2),\n()\n]",
	} {
		f.Add([]byte(seed))
	}
	g := newGame(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		g := &game{TB: t, w: g.w, lib: prefab.NewLibrary(prefab.WithLogger(slog.New(slog.DiscardHandler)))}
		defer g.w.Reset()
		g.load(ship...)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if g.lib.Load("f", bytes.NewReader(data)) != nil {
			return
		}
		checked := g.lib.Check(g.w)
		e, err := g.lib.Spawn(g.w, "A")
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 4<<20+500*uint64(len(data)) {
			t.Fatalf("%d bytes allocated for %d of input", used, len(data))
		}
		switch _, loaded := g.lib.Info("A"); {
		case loaded && (err == nil) != (checked == nil):
			t.Fatalf("Check says %v, but Spawn %v", checked, err)
		case err != nil && g.w.Len() != 0:
			t.Fatalf("%d entities after %v", g.w.Len(), err)
		case err == nil:
			// Writing drops the sign of zero and transient fields, so compare a second pass.
			files, err := prefab.Write(g.w, e, "")
			g.must(err)
			g.lib = prefab.NewLibrary(prefab.Strict())
			_, err = g.lib.Reload(files, g.w)
			g.must(err)
			again, err := prefab.Write(g.w, g.spawn(cmp.Or(g.w.Name(e), "Entity")), "")
			if g.must(err); !maps.EqualFunc(files, again, bytes.Equal) {
				t.Fatalf("wrote %s, then %s", files, again)
			}
		}
	})
}
