package replicate_test

import (
	"flag"
	"os"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
)

var record = flag.Bool("record", false, "write the fixture of a new version of the wire format")

// TestVersion1IsStillRead plays packets that were recorded when the format was made. If it
// fails, the format has changed, and needs a new version.
func TestVersion1IsStillRead(t *testing.T) {
	const path = "testdata/version1.packets"
	g, all, toMirror, _ := playFuzzGame(t)
	if *record {
		must(t, os.WriteFile(path, toMirror[len(toMirror)-1], 0o644))
	}
	packets, err := os.ReadFile(path)
	must(t, err)
	g.mirrored = newWorld(t)
	g.mirror, err = replicate.NewMirror(g.mirrored, fuzzRules()...)
	must(t, err)
	eachPacket(packets, func(packet []byte) {
		must(t, g.mirror.Receive(packet), replicate.SendInput(g.mirror, Move{}))
		g.mirror.Send(func([]byte) {})
	})
	registry.Get[Position](g.world, all[0]).X = 1.8 // The step has rounded it.
	g.wantMirrored(all...)
}
