package transform_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/muster/muster/kit/transform"
)

// The tests named TestSameBits hold results that every processor must give. If
// one changes, a game no longer plays in lockstep with its earlier builds.

func eulerBits(degrees vec3) string {
	q := transform.FromEuler(degrees)
	return fmt.Sprintf("%08x", []uint32{math.Float32bits(q.X()), math.Float32bits(q.Y()), math.Float32bits(q.Z()), math.Float32bits(q.W)})
}

func TestSameBitsOfKnownAngles(t *testing.T) {
	for degrees, want := range map[vec3]string{
		{0, 90, 0}:             "[00000000 3f3504f3 00000000 3f3504f3]",
		{0, -180, 0}:           "[00000000 bf800000 00000000 248d3132]",
		{-45, 135, 90}:         "[3f000000 3f3504f3 3f000000 24800000]",
		{90, 45, 45}:           "[3f3504f3 24000000 24800000 3f3504f3]",
		{10.5, -20.25, 30.125}: "[3d29f03e be451254 3e8a62d3 3f714384]",
	} {
		if got := eulerBits(degrees); got != want {
			t.Errorf("FromEuler(%v) = %s, want %s", degrees, got, want)
		}
	}
}

func TestSameBitsFromEuler(t *testing.T) {
	h := sha256.New()
	for x := -360; x <= 360; x += 45 {
		for y := -360; y <= 360; y += 45 {
			for z := -360; z <= 360; z += 45 {
				fmt.Fprint(h, eulerBits(vec3{float32(x), float32(y), float32(z)}))
			}
		}
	}
	r := rand.NewPCG(1, 2)
	everyday := func() float32 { return float32(int32(r.Uint64()%144001)-72000) / 100 }
	// This has either sign, and any size below 2^35.
	anySize := func() float32 { return math.Float32frombits(uint32(r.Uint64()%(162<<23) | r.Uint64()&(1<<31))) }
	for range 20_000 {
		fmt.Fprint(h, eulerBits(vec3{everyday(), everyday(), everyday()}), eulerBits(vec3{anySize(), anySize(), anySize()}))
	}
	if got, want := fmt.Sprintf("%x", h.Sum(nil)[:8]), "ed35894491b293a8"; got != want {
		t.Errorf("the digest is %s, want %s", got, want)
	}
}

func TestSameBitsAfterManyTurns(t *testing.T) {
	for size := float32(1e11); size < 1e38; size *= -7 {
		rest := float32(math.Mod(float64(size), 720))
		if got, want := eulerBits(vec3{size, 30, -size}), eulerBits(vec3{rest, 30, -rest}); got != want {
			t.Errorf("%v degrees give %s, but %v degrees give %s", size, got, rest, want)
		}
	}
}
