package cluster

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/muster/muster/registry"
)

func TestAnEntityIsMovingUntilAWindowAfterItsDelivery(t *testing.T) {
	var w whereabouts
	w.init(5, time.Second)
	now, e := time.Now(), registry.NewWorld().Create()
	step := func(wait time.Duration, delivered uint64, complete, moving bool, zone string) {
		t.Helper()
		now = now.Add(wait)
		if w.advance(delivered, now); w.isComplete() != complete || w.isMoving(e) != moving || w.zoneOf(e) != zone {
			t.Errorf("complete %v, moving %v, in %q", w.isComplete(), w.isMoving(e), w.zoneOf(e))
		}
	}
	step(0, 4, false, false, "")
	step(time.Hour, 5, false, false, "") // The last holder's handover has only just been delivered.
	step(time.Second, 5, true, false, "")
	w.depart([]registry.Entity{e}, "b", 6)
	for range 3 {
		step(time.Hour, 5, true, true, "b")
	}
	step(0, 6, true, true, "b")
	step(time.Second/2, 6, true, true, "b")
	step(time.Hour, 6, true, false, "")
}

func FuzzBorderMessage(f *testing.F) {
	header, _ := binary.Append(nil, binary.LittleEndian, borderHeader{Version: borderVersion, NameLength: 1})
	f.Add(append(header, 'a', toMirror, 2, 7, 7, toServer, 0))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := parseBorderMessage(data)
		size := len(header) + len(m.from)
		for _, p := range m.packets {
			size += 2 + len(p.data)
		}
		if err == nil && size > len(data) {
			t.Errorf("%d bytes became %d", len(data), size)
		}
	})
}
