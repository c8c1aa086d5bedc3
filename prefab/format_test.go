package prefab_test

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
)

const clean = `name = Café Sign
category = Props
component = Transform: 1,-2,0.5 / 0,90,0 / 2,2,2
component = Lamp: Spot / 1,1,1 / 1000
component = Mesh: art/sign.mesh / "a / b" / visible=false
component = Record: on=true
component = Radar
`

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestFilesAsPeopleTypeThem(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	g := newGame(t)
	g.load(clean)
	e := g.spawn("Café Sign")
	has(g, e, mesh{"art/sign.mesh", "a / b", false})
	has(g, e, lamp{1, mgl32.Vec3{1, 1, 1}, 1000})
	want := g.describe(e)
	for name, text := range map[string]string{
		"byte order mark":     "\ufeff" + clean,
		"UTF-16 LE":           inUTF16(with("\n", "\r\n"), binary.LittleEndian),
		"UTF-16 BE":           inUTF16(clean, binary.BigEndian),
		"CRLF":                with("\n", "\r\n"),
		"CR":                  with("\n", "\r"),
		"no final newline":    strings.TrimSpace(clean),
		"tabs":                with("a / b", "a / b", " ", "\t", "\n", "\t\n\t"),
		"non-breaking spaces": with("a / b", "a / b", " ", "\u00a0"),
		"no spaces":           with(" = ", "=", ": ", ":", "5 / 0,90,0 / 2", "5/0,90,0/2", "t / 1,1,1 / 1", "t/1,1,1/1", `" / v`, `"/v`),
		"letter case":         with("name", "NAME", "component", "Component", "Lamp", "lAMP", "Spot", "SPOT", "visible", "Visible", "true", "TRUE"),
		"aliases":             with("Lamp", "LampComponent"),
		"yes and no":          with("true", "yes", "false", "no"),
		"on and off":          with("true", "On", "false", "OFF"),
		"1 and 0":             with("true", "1", "false", "0"),
		"comment lines":       with("\n", "\n# a = b\n\n  // c = d\n"),
		"trailing comments":   with("\n", " // it's \"odd / so\n"),
		"trailing slash":      with("2,2,2", "2,2,2 /", "1000", "1000/", "false", "false / // done", "Radar", "Radar:"),
		"number forms":        with("1,-2,0.5", "1.0f,-2.,.5", "1,1,1", "+1,1F,10e-1", "1000", "1e3"),
		"typographic":         with("-2", "−2", `"a / b"`, "“a / b”"),
		"vector forms":        with("1,-2,0.5", "1, -2, 0.5", "0,90,0", "0 90 0", "2,2,2", "(2,2,2)"),
		"one number to scale": with("2,2,2", "2"),
		"named fields":        with("Spot / 1,1,1 / 1000", "range = 1000 / p0=Spot/color=1 1 1"),
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t, prefab.Strict())
			g.load(text)
			if got := g.describe(g.spawn("Café Sign")); got != want || text == clean {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			if info, _ := g.lib.Info("Café Sign"); info.Category != "Props" {
				t.Errorf("category %q", info.Category)
			}
		})
	}
}

func TestEveryKindOfValue(t *testing.T) {
	const id = "0c6a5d0e-41f3-4b8e-9d57-2f1e8a7b6c5d"
	onBoth(t, func(g *game) {
		g.load(`name = A
component = Record: -9223372036854775808 / 18446744073709551615 / 0.1 / 0.1 / yes / "C:\new ""x""" / 1m30s / 0,0,180 / 1 2 3 / ` +
			`[[1, 2], []] / [a/b, "c, d"] / ` + id + " / " + id + ` / spot / armor.rear=-128 / plates=[(1, 2)]
component = game.Speed: 2.5
component = Health: 5`)
		e := g.spawn("A")
		has(g, e, record{
			I: math.MinInt64, U: math.MaxUint64, F: 0.1, D: 0.1, On: true, Text: `C:\new "x"`, Wait: 90 * time.Second,
			Turn: mgl32.Quat{V: mgl32.Vec3{0, 0, 1}}, At: mgl32.Vec3{1, 2, 3}, Grid: [][]int16{{1, 2}, {}}, Words: []string{"a/b", "c, d"},
			ID: uuid.MustParse(id), Target: registry.FromUUID(uuid.MustParse(id)), Kind: 1, Armor: armor{0, -128}, Plates: []armor{{1, 2}},
		})
		has(g, e, speed(2.5))
		has(g, e, health{5, 100})
	}, prefab.Strict())
}

func TestRotationOrder(t *testing.T) {
	g := newGame(t)
	g.load("name = A\ncomponent = Transform: 0,0,0 / 30,45,60")
	m := registry.Get[pose](g.w, g.spawn("A")).Rotation.Mat4()
	for i, want := range []mgl32.Vec3{{0.659740, 0.75, -0.047367}, {-0.435596, 0.433013, 0.789149}, {0.612372, -0.5, 0.612372}} {
		if got := m.Col(i).Vec3(); got.Sub(want).Len() > 1e-5 {
			t.Errorf("axis %d goes to %v, want %v", i, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	g := newGame(t, prefab.Strict())
	g.load("name = A\ncomponent = NameComponent: B", "name = Nameless\nextends = A\nwithout = Name")
	has(g, g.spawn("A"), registry.Name("A"))
	has(g, g.spawn("A", prefab.Overrides{"Name.p0": "C / D"}), registry.Name("C / D"))
	lacks[registry.Name](g, g.spawn("Nameless"))
}

func TestInheritance(t *testing.T) {
	onBoth(t, func(g *game) {
		g.load(`name = Heavy
component = Health: maxHealth=250
component = Mesh
component = Lamp: Spot
without = LampComponent
without = radar
child = Flag
extends = Tank`, `name = Tank
category = Vehicles
component = Health: 80 / 90
component = Mesh: tank.mesh
component = Lamp: range=3
component = Radar
child = Flag: Name.p0=First / game.Speed.p0=2/Health.p1=7`, "name = Flag\ncomponent = game.Speed\ncomponent = Health")
		e := g.spawn("Heavy")
		has(g, e, registry.Name("Heavy"))
		has(g, e, health{80, 250})
		has(g, e, mesh{Mesh: "tank.mesh", Visible: true})
		has(g, e, lamp{Kind: 1, Range: 10})
		lacks[radar](g, e)
		flags := g.children(e)
		if len(flags) != 2 {
			g.Fatalf("%d children", len(flags))
		}
		has(g, flags[0], registry.Name("First"))
		has(g, flags[0], speed(2))
		has(g, flags[0], health{100, 7})
		has(g, flags[1], registry.Name("Flag"))
		has(g, flags[1], health{100, 100})
		has(g, g.spawn("Tank"), health{80, 90})
	}, prefab.Strict())
}

func TestRawComponent(t *testing.T) {
	g := newGame(t, prefab.Strict())
	id, err := g.w.RegisterRaw("Blob", 3)
	g.must(err)
	g.load("name = A\ncomponent = Blob: 1,2,0xff")
	if got := g.w.GetRaw(g.spawn("A"), id); string(got) != "\x01\x02\xff" {
		t.Errorf("got %v", got)
	}
}
