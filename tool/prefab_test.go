package tool_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/tool"
)

// run splits a command line at spaces and runs it.
func run(line string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = tool.Run(strings.Fields("muster "+line), &out, &errs, kit.Register, registerGame)
	return status, filepath.ToSlash(out.String()), filepath.ToSlash(errs.String())
}

// inFolder moves to a new folder that holds pairs of a filename and its text.
func inFolder(t *testing.T, pairs ...string) {
	t.Chdir(t.TempDir())
	for i := 0; i < len(pairs); i += 2 {
		if err := os.WriteFile(pairs[i], []byte(pairs[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSpawnTree(t *testing.T) {
	const want = `HeavyTank
│ Health: health=120 / maxHealth=250 / keepCorpse=false / dead=false / lastAttacker=none
│ Transform: position=0,0,0 / rotation=0,0,0 / scale=1,1,1
├─ Turret
│    Transform: position=0,1.2,0 / rotation=0,0,0 / scale=0.5,0.5,0.5
└─ Rear gun
     Transform: position=0,0,0 / rotation=0,180,0 / scale=0.5,0.5,0.5
`
	t.Chdir("testdata/tanks")
	for _, line := range []string{"spawn heavy.prefab", "spawn .", "spawn tank.prefab heavy.prefab .", "spawn . HeavyTank", "spawn . -name HeavyTank"} {
		if status, out, errs := run(line); status != 0 || out != want || errs != "" {
			t.Errorf("%s: status %d\n%s%s", line, status, out, errs)
		}
	}
}

func TestSpawnJSON(t *testing.T) {
	inFolder(t, "a.txt", "name = A\ncomponent = Transform: rotation=0,90,0\ncomponent = Weapon: 2147483647\ncomponent = Light: spot")
	status, out, errs := run("spawn a.txt -json -set Weapon.reload=90s")
	var got []struct {
		Name       string
		Components map[string]map[string]json.RawMessage
	}
	if err := json.Unmarshal([]byte(strings.Join(strings.Fields(out), "")), &got); err != nil || status != 0 || len(got) != 1 {
		t.Fatalf("%v, status %d\n%s%s", err, status, out, errs)
	}
	for path, want := range map[string]string{"Transform.rotation": "[0,90,0]", "Weapon.damage": "2147483647", "Weapon.reload": `"1m30s"`, "Light.type": `"Spot"`} {
		typ, field, _ := strings.Cut(path, ".")
		if value := string(got[0].Components[typ][field]); value != want {
			t.Errorf("%s is %s, want %s", path, value, want)
		}
	}
}

func TestCheck(t *testing.T) {
	inFolder(t,
		"a.prefab", "name = A\nname = B",
		"b.prefab", "name = B\nextends = A\ncomponent = Weapon: lots",
		"c.prefab", "name = C\ncomponent = Wepon")
	const want = `a.prefab:2:1: a second name; the first is on line 1
    name = B
    ^
c.prefab:2:13: warning: unknown component type "Wepon"; did you mean "Weapon"?
    component = Wepon
                ^
b.prefab:3:21: Weapon.damage: "lots" is not a number
    component = Weapon: lots
                        ^
`
	if status, out, errs := run("check ."); status != 1 || out != "3 files, 2 errors, 1 warning\n" || errs != want {
		t.Errorf("status %d\n%s%s", status, out, errs)
	}
	for line, want := range map[string]int{"check c.prefab": 0, "check c.prefab -strict": 1, "spawn c.prefab": 0, "spawn b.prefab": 1, "list": 1} {
		if status, out, errs := run(line); status != want {
			t.Errorf("%s: status %d\n%s%s", line, status, out, errs)
		}
	}
}

func TestList(t *testing.T) {
	const want = `NAME       CATEGORY  EXTENDS  FILE
HeavyTank  Vehicles  Tank     testdata/tanks/heavy.prefab
Tank       Vehicles  -        testdata/tanks/tank.prefab
`
	if status, out, errs := run("list -category vehicles testdata/tanks"); status != 0 || out != want {
		t.Errorf("status %d\n%s%s", status, out, errs)
	}
}

func TestCommandLine(t *testing.T) {
	inFolder(t, "ring.prefab", "name = Ring\nchild = Ring", "odd.prefab", "name = A\u009b2J")
	if err := os.Mkdir("empty", 0o755); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"", 2, "Usage"}, {"help", 0, "types"}, {"help spawn", 0, "-json"}, {"check -h", 0, "-strict"},
		{"chekc", 2, `did you mean "check"`}, {"check", 2, "name a prefab file"}, {"check -fast .", 2, "-fast"},
		{"check absent", 1, "absent"}, {"check empty", 1, "no .prefab"}, {"check -- -x", 1, "-x"},
		{"spawn ring.prefab", 1, "Ring -> Ring"}, {"spawn . Rnig", 1, `did you mean "Ring"`}, {"spawn . -set x", 2, "Type.field=value"},
		{"spawn odd.prefab", 0, "u009b2J"},
		{"types", 0, "Directional | Point | Spot"}, {"types Wepon", 1, `did you mean "Weapon"`},
	} {
		if status, out, errs := run(c.line); status != c.status || !strings.Contains(out+errs, c.want) {
			t.Errorf("%q: status %d, want %d and %q\n%s%s", c.line, status, c.status, c.want, out, errs)
		}
	}
}

func TestRegisterFails(t *testing.T) {
	var out strings.Builder
	status := tool.Run([]string{"x", "types"}, &out, &out, func(*registry.World) error { return errors.New("no luck") })
	if status != 1 || !strings.Contains(out.String(), "no luck") {
		t.Errorf("status %d: %s", status, &out)
	}
}

func TestSpawnShowsReferencesAndLinks(t *testing.T) {
	type opens struct{ Power int }
	run := func(line string) string {
		var out strings.Builder
		tool.Run(strings.Fields("muster "+line), &out, &out, kit.Register, func(w *registry.World) error { return registry.DefineRelation[opens](w, "Opens") })
		return out.String()
	}
	inFolder(t, "a.prefab", "name = A\nchild = B: +Health.lastAttacker=@\nlink = Opens: @B -> @ / 3", "b.prefab", "name = B")
	for line, want := range map[string]string{
		"spawn .":              "lastAttacker=@\nlink Opens: @B -> @ / power=3\n",
		"spawn . -set +Active": "A\n│ Active",
		"spawn . -json":        `"lastAttacker":"@"`,
		"spawn -json .":        `"links":[{"relation":"Opens","source":"@B","target":"@","value":{"power":3}}]`,
		"types Opens":          "Opens, a relation for link lines\n  p0  power",
	} {
		got := run(line)
		if strings.Contains(line, "json") {
			got = strings.Join(strings.Fields(got), "")
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s printed\n%s", line, got)
		}
	}
}
