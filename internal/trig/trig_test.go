package trig

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestHalfAngleIsAccurate(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		degrees := (r.Float64() - 0.5) * 1440
		sin, cos := HalfAngle(degrees)
		wantSin, wantCos := math.Sincos(degrees * math.Pi / 360)
		if !(math.Abs(sin-wantSin) < 1e-15 && math.Abs(cos-wantCos) < 1e-15) {
			t.Fatalf("HalfAngle(%v) = %v, %v; want %v, %v", degrees, sin, cos, wantSin, wantCos)
		}
	}
	for _, degrees := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		if sin, cos := HalfAngle(degrees); !math.IsNaN(sin) || !math.IsNaN(cos) {
			t.Errorf("HalfAngle(%v) = %v, %v", degrees, sin, cos)
		}
	}
}

func TestAtan2IsAccurate(t *testing.T) {
	values := []float64{0, math.Copysign(0, -1), 1, -1, 1e-100, -1e100}
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		values = append(values, r.NormFloat64())
	}
	for _, y := range values {
		for _, x := range values {
			got, want := Atan2(y, x), math.Atan2(y, x)
			if !(math.Abs(got-want) <= 1e-15*math.Abs(want)) || math.Signbit(got) != math.Signbit(want) {
				t.Fatalf("Atan2(%v, %v) = %v, want %v", y, x, got, want)
			}
		}
	}
}
