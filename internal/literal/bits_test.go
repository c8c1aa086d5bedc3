package literal

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// The tests named TestSameBits hold results that every processor must give. If
// one changes, a game no longer plays in lockstep with its earlier builds.
// Their inputs are made from integers, so that they are the same everywhere too.

func parsed[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := Parse(text, reflect.ValueOf(&v).Elem()); err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return v
}

func written(t *testing.T, v any) string {
	t.Helper()
	text, err := Format(reflect.ValueOf(v))
	if err != nil {
		t.Fatalf("Format(%v): %v", v, err)
	}
	return text
}

func bits32(q mgl32.Quat) string {
	return fmt.Sprintf("%08x", []uint32{math.Float32bits(q.X()), math.Float32bits(q.Y()), math.Float32bits(q.Z()), math.Float32bits(q.W)})
}

// wantDigest checks all that sweep records. Floats are recorded in their
// shortest exact form, which tells any two apart, even 0 and -0.
func wantDigest(t *testing.T, want string, sweep func(record func(...any))) {
	t.Helper()
	h := sha256.New()
	sweep(func(values ...any) { fmt.Fprintln(h, values...) })
	if got := fmt.Sprintf("%x", h.Sum(nil)[:8]); got != want {
		t.Errorf("the digest is %s, want %s", got, want)
	}
}

// sweepAngles returns a grid, on which terms cancel and poles are hit, and then
// random angles, both everyday and of any size.
func sweepAngles(step, random int) (texts []string) {
	for x := -360; x <= 360; x += step {
		for y := -360; y <= 360; y += step {
			for z := -360; z <= 360; z += step {
				texts = append(texts, fmt.Sprintf("%d,%d,%d", x, y, z))
			}
		}
	}
	r := rand.NewPCG(1, 2)
	everyday := func() string { return fmt.Sprintf("%de-%d", int64(r.Uint64()%72001)-36000, 1+r.Uint64()%3) }
	anySize := func() string { return fmt.Sprintf("%de%d", int32(r.Uint64()), int64(r.Uint64()%600)-320) }
	for range random {
		texts = append(texts, everyday()+","+everyday()+","+everyday(), everyday()+","+anySize()+","+anySize())
	}
	return texts
}

func TestSameBitsOfKnownRotations(t *testing.T) {
	for _, c := range []struct{ text, bits, written string }{
		{"0,90,0", "[00000000 3f3504f3 00000000 3f3504f3]", "0,90,0"},
		{"0,-180,0", "[00000000 bf800000 00000000 00000000]", "180,0,180"},
		{"-45,135,90", "[3f000000 3f3504f3 3f000000 24800000]", "-45,135,90"},
		{"90,45,45", "[3f3504f3 24000000 24800000 3f3504f3]", "quat(0.70710677,2.7755576e-17,5.551115e-17,0.70710677)"},
		{"10.5,-20.25,30.125", "[3d29f03e be451254 3e8a62d3 3f714384]", "10.5,-20.25,30.125"},
		{"1e22,0,0", "[bf248dbb 00000000 00000000 3f441b7d]", "-80,0,0"},
	} {
		q := parsed[mgl32.Quat](t, c.text)
		if bits, text := bits32(q), written(t, q); bits != c.bits || text != c.written {
			t.Errorf("%s is %s and written %s, want %s and %s", c.text, bits, text, c.bits, c.written)
		}
	}
}

func TestSameBitsOfRotations(t *testing.T) {
	wantDigest(t, "8cbf398edf80f1c7", func(record func(...any)) {
		for _, text := range sweepAngles(45, 10_000) {
			record(parsed[mgl32.Quat](t, text), parsed[mgl64.Quat](t, text))
		}
	})
}

func TestSameBitsOfWrittenRotations(t *testing.T) {
	wantDigest(t, "4d22d603a731d267", func(record func(...any)) {
		for _, text := range append(sweepAngles(45, 500), "quat(0,0,0,0)", "quat(1,2,3,4)", "quat(1e30,0,1e30,0)", "quat(0,1e-30,0,0)") {
			narrow, wide := parsed[mgl32.Quat](t, text), parsed[mgl64.Quat](t, text)
			record(written(t, narrow), written(t, wide), Euler(reflect.ValueOf(narrow)))
		}
	})
}

func TestSameBitsOfNumbers(t *testing.T) {
	types := []any{float32(0), float64(0), int8(0), int32(0), uint32(0), int64(0), uint64(0)}
	units := []string{"ns", "us", "ms", "s", "m", "h"}
	wantDigest(t, "e1a3e7d0b0bd9e96", func(record func(...any)) {
		try := func(text string, like any) {
			v := reflect.New(reflect.TypeOf(like)).Elem()
			err := Parse(text, v)
			record(v.Interface(), written(t, v.Interface()), err)
		}
		texts := []string{
			"-0", "1e2147483647", "1e-2147483649", "0.1e4294967297", "4294967296", "9223372036854775808", "-9223372036854775808",
			"16777217", "9007199254740993", "1.00000005960464477539062500001", "1e-45", "4.9e-324", "3.4028235e38", "3.4028236e38",
		}
		r := rand.NewPCG(3, 4)
		digits := func() uint64 { return r.Uint64() >> (r.Uint64() % 64) }
		for range 2000 {
			texts = append(texts, fmt.Sprint(digits()), fmt.Sprintf("0x%x", digits()), fmt.Sprintf("-%d.%d", digits(), digits()),
				fmt.Sprintf("%de%d", digits(), int64(r.Uint64()%120)-70))
			try(fmt.Sprintf("%d.%d%s", digits()>>32, digits(), units[r.Uint64()%6]), time.Duration(0))
		}
		for _, text := range texts {
			for _, like := range types {
				try(text, like)
			}
		}
	})
}
