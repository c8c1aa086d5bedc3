package tool_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
	"github.com/muster/muster/tool"
)

// The tool is never told of these types.
type (
	purse struct {
		Gold  uint64
		Debt  int64
		Luck  [2]float32
		Items []string
		Keys  map[string]bool
		Pairs map[[2]int8]*int
		Heir  registry.Entity
	}
	trusts struct{ Level int }
	turn   struct{ N int }
)

// saveOf returns a small save, after edit has had its way, and its entities.
func saveOf(t *testing.T, edit func(w *registry.World, hero, pet registry.Entity)) (file string, hero, pet registry.Entity) {
	w := registry.NewWorld(registry.WithSeed(1))
	_, purseErr := registry.Register[purse](w, "Purse", registry.Sparse())
	trust, trustErr := registry.RegisterRelation[trusts](w, "Trusts")
	hero, pet = w.CreateNamed("hero"), w.Create()
	registry.Add(w, hero, purse{
		math.MaxUint64, math.MinInt64, [2]float32{0.1, float32(math.NaN())}, []string{"rope", "\x1b[2J\u202e\xff\"é"},
		map[string]bool{"cellar": true}, map[[2]int8]*int{{1, -2}: nil}, pet,
	})
	registry.SetResource(w, turn{7})
	err := errors.Join(purseErr, trustErr, registry.RegisterResource[turn](w, "Turn"), w.SetParent(pet, hero), trust.Link(pet, hero, trusts{3}))
	edit(w, hero, pet)
	var b bytes.Buffer
	if err := errors.Join(err, save.Write(&b, w)); err != nil {
		t.Fatal(err)
	}
	return b.String(), hero, pet
}

func unedited(*registry.World, registry.Entity, registry.Entity) {}

func TestDump(t *testing.T) {
	file, hero, pet := saveOf(t, unedited)
	inFolder(t, "a.save", file)
	want := fmt.Sprintf(`{
  "format": 1,
  "types": {
    "Name": {"version": 1},
    "Purse": {"version": 1},
    "Trusts": {"version": 1},
    "Turn": {"version": 1}
  },
  "resources": {
    "Turn": {"N": 7}
  },
  "entities": [
    {
      "id": "%[2]v",
      "parent": "%[1]v",
      "components": {},
      "links": [
        {"relation": "Trusts", "target": "%[1]v", "value": {"Level": 3}}
      ]
    },
    {
      "id": "%[1]v",
      "children": ["%[2]v"],
      "components": {
        "Name": "hero",
        "Purse": {"Gold": 18446744073709551615, "Debt": -9223372036854775808, "Luck": [0.1, "NaN"], `+
		`"Items": ["rope", "\u001b[2J\u202e\udcff\"é"], "Keys": {"cellar": true}, "Pairs": [[[1, -2], null]], "Heir": "%[2]v"}
      }
    }
  ]
}
`, hero, pet)
	var out strings.Builder
	if status := tool.Run([]string{"muster", "dump", "a.save"}, &out, &out); status != 0 || out.String() != want || !json.Valid([]byte(want)) {
		t.Errorf("status %d:\n%s\nwant:\n%s", status, &out, want)
	}
}

func TestDiff(t *testing.T) {
	a, hero, pet := saveOf(t, unedited)
	var added registry.Entity
	b, _, _ := saveOf(t, func(w *registry.World, hero, pet registry.Entity) {
		p := registry.Get[purse](w, hero)
		p.Gold, p.Luck[0], p.Items, p.Keys["attic"] = 5, 0.5, append(p.Items, "map"), false
		registry.Resource[turn](w).N++
		registry.RelationOf[trusts](w).Get(pet, hero).Level = 0
		_ = w.SetParent(pet, registry.Entity{})
		added = w.CreateNamed("new")
	})
	inFolder(t, "a.save", a, "b.save", b)
	want := fmt.Sprintf(`resource Turn.N: 7 -> 8
%[2]v (parent): %[1]v -> (absent)
%[2]v Trusts(%[1]v).Level: 3 -> 0
%[1]v "hero" (children): %[2]v -> (absent)
%[1]v "hero" Purse.Gold: 18446744073709551615 -> 5
%[1]v "hero" Purse.Luck[0]: 0.1 -> 0.5
%[1]v "hero" Purse.Items[2]: (absent) -> "map"
%[1]v "hero" Purse.Keys["attic"]: (absent) -> false
%[3]v "new": (absent) -> entity {Name}
`, hero, pet, added)
	if status, out, errs := run("diff a.save b.save"); status != 1 || out != want || errs != "" {
		t.Errorf("status %d, %q:\n%s\nwant:\n%s", status, errs, out, want)
	}
	if status, out, errs := run("diff a.save a.save"); status != 0 || out+errs != "" {
		t.Errorf("equal saves: status %d, %q", status, out+errs)
	}
}

func TestDiffOfLongListsAllocatesNothingForEachElement(t *testing.T) {
	const n = 20_000
	var grid registry.Entity
	withCells := func(cells []byte) string {
		file, _, _ := saveOf(t, func(w *registry.World, _, _ registry.Entity) {
			if _, err := registry.Register[[]byte](w, "Cells"); err != nil {
				t.Fatal(err)
			}
			grid = w.Create()
			registry.Add(w, grid, cells)
		})
		return file
	}
	inFolder(t, "a.save", withCells(make([]byte, n+1)), "b.save", withCells(append(make([]byte, n-1), 7)))
	want := fmt.Sprintf("%[1]v Cells[%[2]d]: 0 -> 7\n%[1]v Cells[%[3]d]: 0 -> (absent)\n", grid, n-1, n)
	allocations := testing.AllocsPerRun(1, func() {
		if _, out, _ := run("diff a.save b.save"); out != want {
			t.Errorf("got:\n%s\nwant:\n%s", out, want)
		}
	})
	if allocations > n/10 {
		t.Errorf("%v allocations for %d elements", allocations, n)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("the disk is full") }

func TestLostOutputIsReportedOnce(t *testing.T) {
	a, _, _ := saveOf(t, unedited)
	b, _, _ := saveOf(t, func(w *registry.World, _, pet registry.Entity) {
		w.Destroy(pet)
		for range 200 {
			w.Create()
		}
	})
	inFolder(t, "a.save", a, "b.save", b)
	for _, line := range []string{"muster dump a.save", "muster dump b.save", "muster diff a.save b.save"} {
		var errs strings.Builder
		if status := tool.Run(strings.Fields(line), fullDisk{}, &errs); status != 1 || strings.Count(errs.String(), "the disk is full") != 1 {
			t.Errorf("%s: status %d, %q", line, status, errs.String())
		}
	}
}

func TestBadSaves(t *testing.T) {
	file, _, _ := saveOf(t, unedited)
	inFolder(t, "a.save", file, "cut.save", file[:100], "text", "hello")
	for line, want := range map[string]string{
		"dump cut.save":    `1 muster dump: "cut.save": the save is cut short`,
		"diff a.save text": `1 muster diff: "text": not a Muster save`,
		"dump missing":     `1 muster dump: "missing": `,
		"dump":             "2 muster dump: name one save",
		"diff a.save":      "2 muster diff: name two saves",
	} {
		if status, out, errs := run(line); out != "" || !strings.HasPrefix(fmt.Sprint(status, " ", errs), want) {
			t.Errorf("%s: status %d, %q, %q", line, status, out, errs)
		}
	}
}
