package prefab_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
)

func TestLoadErrors(t *testing.T) {
	for text, want := range map[string][]string{
		"category = X":       {"0.prefab:1:1: ", "no name"},
		"name =":             {":1:7: missing a name"},
		"name = A\nNAME = B": {":2:1: a second name", "line 1"},
		"name = A\ncomponent = Mesh\ncomponent = MESH": {":3:13: ", "twice"},
		"name = A\ncomponent = Health: p0=1 / P0=2":    {":2:28: ", "twice"},
		"name = A\ncomponent = Health: 1 / / 2":        {":2:25: empty parameter", "field=value"},
		"name = A\ncomponent = Mesh: a// note":         {":2:20: a comment needs a space"},
		"name = A\ncomponent = Health: p1=1 / 2":       {":2:28: a positional"},
		"name = A\ncomponent = Mesh: \"a":              {":2:19: this quote"},
		"name = A\nchild = B: 1":                       {":2:12: ", "Type.field=value"},
		"name = A\nname = B\nextends =":                {":2:1: ", ":3:10: "},
		"name = caf\xe9":                               {":1:11: invalid UTF-8"},
		"\x89PNG\r\n\x1a\n\x00":                        {":1:1: ", "UTF-8"},
		"name = A\x00":                                 {":1:9: ", "not UTF-8 text"},
		"n\x00a\x00m\x00e\x00":                         {"UTF-16 without a byte order mark"},
		"\xff\xfen\x00\x00\xd8":                        {":1:2: invalid UTF-16"},
		"\xff\xfen\x00a":                               {":1:2: invalid UTF-16"},
		"\xff\xfen\x00\x01\x00":                        {":1:2: ", "not text"},

		"name = A\ncomponent = Record: grid=" + strings.Repeat("[", 65): {":2:90: ", "limit of 64"},
	} {
		g := newGame(t)
		g.load("name = Old")
		g.mentions(g.lib.Load("0.prefab", strings.NewReader(text)), want...)
		g.mentions(g.lib.LoadFS(folder(text, "name = Good"), "."), want...)
		if names := g.lib.Names(); len(names) != 1 || names[0] != "Old" {
			t.Errorf("after %q the library has %v", text, names)
		}
	}
}

func TestErrorsThatNeedTypes(t *testing.T) {
	for lines, want := range map[string][]string{
		"component = Health: lots":                           {"0.prefab:2:21: Health.health: ", "not a number"},
		"component = Health: 1e39 / NaN":                     {":2:21: ", "out of range", ":2:28: ", "finite"},
		"component = Record: armor.front=128":                {":2:33: ", "-128 to 127"},
		"component = Record: wait=5":                         {":2:26: ", "unit"},
		"component = Record: target=xyz":                     {":2:28: Record.target"},
		"component = Transform: 1,2":                         {":2:24: ", "expected 3 numbers"},
		"component = Transform: 1":                           {"expected 3 numbers"},
		"component = Transform: 1,5 2":                       {":2:24: ", "mixed separators"},
		"component = Lamp: Spto":                             {":2:19: ", `did you mean "Spot"`},
		"component = Health: 1//2":                           {":2:23: empty parameter"},
		"component = Health: 1 / health=2":                   {":2:25: Health.health is given twice"},
		"component = Health: p1=1 / maxHealth=2":             {":2:28: ", "twice"},
		"component = Record: armor=1,2 / armor.rear=3":       {":2:33: ", "twice"},
		"component = Health: p1=1/2":                         {":2:26: a positional"},
		"component = Bag: counts=1":                          {"cannot set", "map[string]int"},
		"component = Mesh\ncomponent = MeshComponent":        {":3:13: Mesh is given twice", "line 2"},
		"child = B: Health.p0=x":                             {":2:22: Health.health"},
		"child = B: Health.p0=1 / HealthComponent.health=2":  {":2:26: ", "twice"},
		"extends = b":                                        {`:2:11: unknown prefab "b" (A -> b); did you mean "B"?`},
		"child = B\nchild = Nobody\ncomponent = Health: bad": {":3:9: unknown prefab", ":4:21: "},
		"extends = A":                                        {":2:11: ", "cycle: A -> A"},
	} {
		g := newGame(t)
		g.load("name = A\n"+lines, "name = B\ncomponent = Health")
		g.mentions(g.lib.Check(g.w), want...)
		for range 2 {
			e, err := g.lib.Spawn(g.w, "A")
			if g.mentions(err, want...); !e.IsZero() {
				t.Errorf("%q spawned %v", lines, e)
			}
		}
		if g.w.Len() != 0 || g.w.Create() != newWorld(t, nil).Create() {
			t.Errorf("%q changed the World", lines)
		}
	}
}

func TestWarnings(t *testing.T) {
	for line, want := range map[string][]string{
		"compnent = Radar":                     {"0.prefab:2:1: unknown key", "component"},
		"component Radar":                      {":2:1: this line has no"},
		"component = Helth: 5":                 {":2:13: unknown component type", "did you mean", "Health"},
		"component = Mesh: visble=0/1":         {":2:19: Mesh has no field", "visible"},
		"component = Lamp: Spot/1 1 1/2/3 / 4": {":2:32: surplus parameter"},
		"component = Radar: 1":                 {"takes none"},
		"without = Radar":                      {":2:11: Radar is not inherited"},
		"child = B: Health.p0=1":               {":2:12: ", "has no Health"},
		"child = B: Health=1":                  {":2:12: ", "no dot"},
	} {
		files := folder("name = A\n"+line+"\ncomponent = Health: 7", "name = B")
		g := newGame(t)
		g.must(g.lib.LoadFS(files, "."))
		g.must(g.lib.Check(g.w))
		has(g, g.spawn("A"), health{7, 100})
		g.w = newWorld(t, nil)
		g.spawn("A")
		if g.mentions(errors.New(g.log.String()), want...); g.warnings() != 1 {
			t.Errorf("%q logged:\n%s", line, g.log)
		}

		g = newGame(t, prefab.Strict())
		err := g.lib.LoadFS(files, ".")
		if err == nil {
			g.mentions(g.lib.Check(g.w), want...)
			_, err = g.lib.Spawn(g.w, "A")
		}
		g.mentions(err, want...)
	}
}

func TestErrorShowsItsLine(t *testing.T) {
	g := newGame(t)
	g.load("name = A\r\n\tcomponent = Lamp: Épée")
	err := g.lib.Check(g.w)
	want := `0.prefab:2:20: Lamp.kind: unknown value "Épée", expected one of Point, Spot
     component = Lamp: Épée
                       ^`
	placed, ok := errors.AsType[*prefab.Error](err)
	if !ok || err.Error() != want || placed.Line != 2 || placed.Column != 20 || !errors.Is(err, errLampKind) {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestMessagesHoldNoControlCharacters(t *testing.T) {
	g := newGame(t)
	g.must(g.lib.Load("a\x1b[2J.prefab", strings.NewReader("name = A\u009b\u202e\nextends = B\u009b")))
	if err := g.lib.Check(g.w); err == nil || strings.ContainsAny(err.Error(), "\x1b\u009b\u202e") {
		t.Errorf("got %q", err)
	}
}

func TestTwoFilesWithOneName(t *testing.T) {
	g := newGame(t)
	g.mentions(g.lib.LoadFS(folder("name = A", "\nname = A"), "."), "1.prefab:2:8: ", "0.prefab:1")
	g.load("name = A", "name = B")
	g.mentions(g.lib.Load("x", strings.NewReader("name = A")), "x:1:8: ", "0.prefab:1")
	g.load("name = B", "name = A") // they may swap names
}

func TestChainsAreShown(t *testing.T) {
	g := newGame(t)
	g.load("name = A\nextends = B", "name = B\nchild = C", "name = C\nextends = A", "name = X\nchild = Y", "name = Y\nextends = Z")
	_, err := g.lib.Spawn(g.w, "A")
	g.mentions(err, "2.prefab:2:11: ", "A -> B -> C -> A")
	_, err = g.lib.Spawn(g.w, "B")
	g.mentions(err, "cycle")
	_, err = g.lib.Spawn(g.w, "X")
	if g.mentions(err, "4.prefab:2:11: ", "X -> Y -> Z"); !errors.Is(err, prefab.ErrNotFound) {
		t.Error("not ErrNotFound")
	}
	e, err := g.lib.Spawn(g.w, "x")
	if g.mentions(err, `"x"`, `did you mean "X"`); !errors.Is(err, prefab.ErrNotFound) || !e.IsZero() {
		t.Errorf("got %v, %v", e, err)
	}
}

// ladder returns P0 to Pn, each of which has the lines for the one before.
func ladder(n int, lines string) []string {
	texts := []string{"name = P0"}
	for i := range n {
		texts = append(texts, fmt.Sprintf("name = P%d\n%s", i+1, strings.ReplaceAll(lines, "*", fmt.Sprint("P", i))))
	}
	return texts
}

func TestNestingLimits(t *testing.T) {
	for _, line := range []string{"extends = *", "child = *"} {
		g := newGame(t)
		g.load(ladder(2000, line)...)
		for _, name := range []string{"P2000", "P65"} {
			_, err := g.lib.Spawn(g.w, name)
			if g.mentions(err, "65.prefab:2:", "limit of 64"); strings.Count(err.Error(), "limit") != 1 {
				t.Errorf("reported more than once: %.500s", err)
			}
		}
		g.spawn("P64")
	}
}

func TestEntityLimit(t *testing.T) {
	g := newGame(t)
	g.load(ladder(60, strings.Repeat("child = *\n", 10))...)
	for _, name := range []string{"P6", "P60"} {
		_, err := g.lib.Spawn(g.w, name)
		g.mentions(err, "6.prefab:11:9: ", "1,000,000")
	}
	if g.spawn("P2"); g.w.Len() != 111 {
		t.Errorf("%d entities", g.w.Len())
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestReaders(t *testing.T) {
	g := newGame(t)
	g.mentions(g.lib.Load("big", endless{}), "big:1:1: ", "16 MiB")
	if err := g.lib.Load("f", iotest.ErrReader(io.ErrClosedPipe)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
	g.mentions(g.lib.LoadFS(folder(), "absent"), "absent")
}

func TestBudget(t *testing.T) {
	g := newGame(t)
	g.w = newWorld(t, nil, registry.WithMaxEntities(5))
	g.load("name = A\nchild = B", "name = B")
	p, err := g.lib.Compile(g.w, "A")
	g.must(err)
	if err := p.SpawnN(3, nil); !errors.Is(err, registry.ErrFull) || g.w.Len() != 0 {
		t.Errorf("SpawnN: %v, leaving %d entities", err, g.w.Len())
	}
	g.must(p.SpawnN(2, nil))
	g.spawn("B")
	for _, name := range []string{"A", "B"} {
		if e, err := g.lib.Spawn(g.w, name); !errors.Is(err, registry.ErrFull) || !e.IsZero() || g.w.Len() != 5 {
			t.Errorf("Spawn: %v, leaving %d entities", err, g.w.Len())
		}
	}
	g.mentions(p.SpawnN(-1, nil), "-1")
}

func TestMemoryFollowsTheSizeOfAFile(t *testing.T) {
	const size = 1 << 18
	for _, c := range []struct {
		head, item, tail string
		times            uint64
	}{
		{"", "child=B\n", "", 25},
		{"", "child=Nobody\n", "", 20},
		{"component=Health:", "1 /", "", 8},
		{"component=Record:at=", "1,", "1", 8},
		{"component=Record:grid=[[", "1,", "]]", 10},
		{"component=Record:grid=[[", "1 ", "]]", 10},
		{"component=Record:words=[", "a,", "]", 20},
	} {
		g := newGame(t)
		text := "name=A\n" + c.head + strings.Repeat(c.item, size/len(c.item)) + c.tail
		used := testenv.Allocated(func() {
			g.load(text, "name=B")
			_ = g.lib.Check(g.w)
		})
		if used > c.times*size && !testenv.Race {
			t.Errorf("%q took %d times its size", c.head+c.item, used/size)
		}
	}
}

func TestTooManyEntitiesAreRefusedBeforeOverridesAreRead(t *testing.T) {
	g := newGame(t)
	g.load(append(ladder(5, strings.Repeat("child = *\n", 10)), "name = A\n"+strings.Repeat("child = P5: Name.p0=\"x\"y\n", 9))...)
	_, err := g.lib.Spawn(g.w, "A")
	g.mentions(err, "closing quote")
	g.must(g.lib.Load("6.prefab", strings.NewReader("name = A\n"+strings.Repeat("child = P5: Name.p0=\"x\"y\n", 10))))
	_, err = g.lib.Spawn(g.w, "A")
	if g.mentions(err, "6.prefab:11:9: ", "1,000,000"); strings.Contains(err.Error(), "closing quote") {
		t.Errorf("the overrides were read: %v", err)
	}
}

func TestListsThatChildrenWouldMultiply(t *testing.T) {
	g := newGame(t)
	texts := ladder(5, strings.Repeat("child = *\n", 10))
	texts[0] += "\ncomponent = Record: grid=[[" + strings.Repeat("1,", 100_000) + "]]"
	g.load(append(texts, "name = Light\nextends = P0\nwithout = Record", "name = Many\n"+strings.Repeat("child = Light\n", 10_000))...)
	for _, name := range []string{"P4", "P5"} {
		_, err := g.lib.Spawn(g.w, name)
		if g.mentions(err, "4.prefab:7:9: ", "1 GiB"); strings.Count(err.Error(), "limit") != 1 || g.w.Len() != 0 {
			t.Errorf("%d entities after %v", g.w.Len(), err)
		}
	}
	g.spawn("P1")
	g.spawn("Many")
}
