package scalar_test

import (
	"math"
	"testing"
	"time"

	"github.com/muster/muster/kit/internal/scalar"
)

func TestBounds(t *testing.T) {
	for _, c := range []struct {
		x, clamped, upTo float64
		finite           bool
	}{
		{0.5, 0.5, 0.5, true}, {-3, -1, 0, true}, {math.MaxFloat64, 1, 2, true},
		{math.Inf(1), 1, 2, false}, {math.Inf(-1), -1, 0, false},
	} {
		if scalar.Clamp(c.x, -1, 1) != c.clamped || scalar.UpTo(c.x, 2) != c.upTo || scalar.IsFinite(c.x) != c.finite {
			t.Errorf("wrong for %+v", c)
		}
	}
	if nan := math.NaN(); !math.IsNaN(scalar.Clamp(nan, 0, 1)) || scalar.UpTo(float32(nan), 1) != 0 || scalar.IsFinite(nan) {
		t.Error("wrong for a NaN")
	}
	if got := scalar.Clamp(time.Hour, 0, time.Second); got != time.Second {
		t.Errorf("an hour is held to %v", got)
	}
}
