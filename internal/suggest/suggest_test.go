package suggest

import (
	"slices"
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	names := []string{"Transform", "Health", "MeshRenderer", "Light", "Tank", "Rank"}
	for typed, want := range map[string]string{
		"Trnsform": "Transform", "helath": "Health", "Mesh": "MeshRenderer", "LIGHT": "Light",
		"Bank": "Rank", "Tnak": "Tank", "Health 100": "Health", "Radar": "", "": "", strings.Repeat("x", 1<<20): "",
	} {
		if got := Nearest(typed, slices.Values(names)); got != want {
			t.Errorf("Nearest(%.20q) = %q, want %q", typed, got, want)
		}
	}
}
