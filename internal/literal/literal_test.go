package literal

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"github.com/google/uuid"
	"pgregory.net/rapid"
)

// mood is an enum that is strict about letter case and has no MarshalText.
type mood uint8

var moods = []string{"calm", "veryAngry"}

func (m mood) String() string { return moods[m] }

func (m *mood) UnmarshalText(text []byte) error {
	i := slices.Index(moods, string(text))
	if i < 0 {
		return errors.New("no such mood")
	}
	*m = mood(i)
	return nil
}

type stop struct {
	Label string
	At    mgl32.Vec2
}

func TestParse(t *testing.T) {
	for _, c := range []struct {
		text string
		want any
	}{
		{"1.0f", float32(1)}, {"+1", 1}, {".5", 0.5}, {"1e3", 1000}, {"−2", int8(-2)}, {"0xFF", uint8(255)}, {"010", 10},
		{"18446744073709551615", uint64(math.MaxUint64)}, {"-9223372036854775808", int64(math.MinInt64)},
		{"None", uuid.Nil}, {"YES", true}, {"off", false}, {"1 h 30 m", 90 * time.Minute}, {"VERYANGRY", mood(1)},
		{`"a ""b"" \n"`, `a "b" \n`}, {"“a”", "a"}, {`5" gun`, `5" gun`},
		{"1, 2, 3", mgl32.Vec3{1, 2, 3}}, {"1 2\t3", mgl32.Vec3{1, 2, 3}}, {"(1,2,3)", mgl32.Vec3{1, 2, 3}},
		{"0,180,0", mgl32.Quat{V: mgl32.Vec3{0, 1, 0}}}, {"quat(1,2,3,4)", mgl64.Quat{W: 4, V: mgl64.Vec3{1, 2, 3}}},
		{"[[1, 2], [], [3,]]", [][]int{{1, 2}, {}, {3}}}, {`[a b, "c, d"]`, []string{"a b", "c, d"}},
		{"[(gate, (1, 2))]", []stop{{"gate", mgl32.Vec2{1, 2}}}},
	} {
		got := reflect.New(reflect.TypeOf(c.want)).Elem()
		if err := Parse(c.text, got); err != nil || !reflect.DeepEqual(got.Interface(), c.want) {
			t.Errorf("Parse(%q) = %#v, %v; want %#v", c.text, got, err, c.want)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for _, c := range []struct {
		text   string
		before any
		offset int
		want   string
	}{
		{"256", uint8(7), 0, "(0 to 255)"}, {"-1", uint(7), 0, "out of range"}, {"1.5", 7, 0, "whole number"},
		{"1e39", float32(7), 0, "out of range"}, {"NaN", 7.0, 0, "finite"}, {"1e99999999999", 7, 0, "out of range"},
		{"5", time.Second, 0, "unit"}, {"maybe", true, 0, "neither"}, {"clam", mood(1), 0, `did you mean "calm"`},
		{"1,5 2", mgl32.Vec2{7, 7}, 0, "mixed separators"}, {"1,2", mgl32.Vec3{7}, 0, "expected 3 numbers"},
		{"1, x, 3", mgl32.Vec3{7}, 3, "not a number"}, {"[1, [2]", []int{7}, 0, "never closed"},
		{"[1, x]", []int{7}, 4, "not a number"}, {`"a" b`, "7", 4, "after the closing quote"},
		{strings.Repeat("[", 65), []int{7}, 64, "limit of 64"}, {"1", map[int]int{7: 7}, 0, "cannot set"},
	} {
		v := reflect.New(reflect.TypeOf(c.before)).Elem()
		v.Set(reflect.ValueOf(c.before))
		before := fmt.Sprint(v)
		var err *Error
		if !errors.As(Parse(c.text, v), &err) || err.Offset != c.offset || !strings.Contains(err.Msg, c.want) {
			t.Errorf("Parse(%q) = %+v, want %q at %d", c.text, err, c.want, c.offset)
		}
		if fmt.Sprint(v) != before {
			t.Errorf("Parse(%q) failed, yet changed %s to %v", c.text, before, v)
		}
	}
}

func TestFind(t *testing.T) {
	type armor struct{ Front, Rear int }
	type tank struct {
		MaxHP int
		Cache int   `prefab:"-"`
		Armor armor `save:"-"`
	}
	typ := reflect.TypeFor[tank]()
	for path, want := range map[string]string{
		"MAXHP": "maxHP", "p1": "armor", "armor.p1": "armor.rear", "P1.Front": "armor.front", "cache": "", "p2": "", "maxHP.x": "",
	} {
		if f, ok := Find(typ, path); ok != (want != "") || ok && (f.Name != want || f.Transient != (want != "maxHP")) {
			t.Errorf("Find(%q) = %+v, %v; want %q", path, f, ok, want)
		}
	}
}

func TestTypedAnglesAreWrittenAsTyped(t *testing.T) {
	for _, text := range []string{"0,0,0", "0,90,0", "30,45,60", "120,0,0", "0,270,0", "-12.5,0,7"} {
		v := reflect.ValueOf(new(mgl32.Quat)).Elem()
		if err := Parse(text, v); err != nil {
			t.Fatal(err)
		}
		if got, err := Format(v); got != text {
			t.Errorf("%s came back as %s, %v", text, got, err)
		}
	}
}

func TestFormatReadsBack(t *testing.T) {
	type sample struct {
		I     int64
		U     uint64
		F     float32
		D     float64
		Wait  time.Duration
		Turn  mgl32.Quat
		ID    uuid.UUID
		Grid  [][]int8
		Words []string
		Pair  [2]string
		One   [1][]bool
		Stops []stop
	}
	gen := rapid.Make[sample]()
	for seed := range 500 {
		v := reflect.ValueOf(gen.Example(seed))
		for _, f := range Fields(v.Type()) {
			text, err := Format(f.In(v))
			if err != nil && strings.Contains(err.Error(), "line break") {
				continue
			}
			back := reflect.New(f.Type).Elem()
			if err = errors.Join(err, Parse(text, back)); err != nil || !Equal(back, f.In(v)) {
				t.Fatalf("seed %d: %#v written as %s came back as %#v, %v", seed, f.In(v), text, back, err)
			}
		}
	}
}
