package tool_test

import (
	"strings"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/tool"
)

func TestEntitiesUnderOtherTypes(t *testing.T) {
	type (
		quarry registry.Entity
		wound  struct {
			registry.Entity
			Damage int
		}
		hunter struct {
			At   quarry
			Last wound
		}
	)
	register := func(w *registry.World) error {
		_, err := registry.Register[hunter](w, "Hunter")
		return err
	}
	const id = "0c6a5d0e-41f3-4b8e-9d57-2f1e8a7b6c5d"
	inFolder(t, "a.prefab", "name = A\ncomponent = Hunter: "+id+" / ("+id+", 3)")
	for line, want := range map[string]string{
		"types Hunter":         "p0 at entity none",
		"spawn a.prefab":       "Hunter: at=" + id + " / last=(" + id + ", 3)",
		"spawn -json a.prefab": `"at": "` + id + `", "last": { "damage": 3, "entity": "` + id + `" }`,
	} {
		var out strings.Builder
		status := tool.Run(strings.Fields("tool "+line), &out, &out, register)
		if got := strings.Join(strings.Fields(out.String()), " "); status != 0 || !strings.Contains(got, want) {
			t.Errorf("%s: status %d, and %s", line, status, got)
		}
	}
}
