package inspect_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/muster/muster/inspect"
	"github.com/muster/muster/system"
)

var progressParts = []pagePart{
	{"GraphOutlastsOtherTabs", pageGraphOutlastsOtherTabs}, {"FailedStep", pageFailedStep}, {"SwitchedSystem", pageSwitchedSystem}, {"Scrub", pageScrub},
}

func pageGraphOutlastsOtherTabs(t *testing.T, b *browser) {
	const graph = `document.getElementById('frame-time').textContent + document.getElementById('graph').toDataURL()`
	f := newFixture(t)
	b.open(f, "")
	b.see("#frame-time", "a frame in systems")
	b.click("#pause", "")
	b.see("#state", "paused")
	awaitDrawing := func() {
		b.run(`document.getElementById('frame-time').textContent = ''`)
		b.see("#frame-time", " ")
	}
	awaitDrawing()
	before := b.waitFor(graph)
	b.click("#tabs button", "Storage")
	time.Sleep(4 * time.Second) // That is longer than the game records unasked.
	b.click("#tabs button", "Systems")
	if awaitDrawing(); b.waitFor(graph) != before {
		t.Errorf("the graph has changed, and says %q", b.waitFor(find("#frame-time", "")+".textContent"))
	}
}

func pageFailedStep(t *testing.T, b *browser) {
	f := newFixture(t)
	must(t, f.s.Add(system.Spec{Name: "reactor", Run: func(*system.Frame) error { return errPlanned }}))
	f.s.SetPaused(true)
	b.open(f, "")
	b.click("#tabs button", "Storage")
	for frame := 1; frame <= 2; frame++ { // One that has been dismissed comes back.
		b.click("#step", "")
		b.see("#failure", fmt.Sprint("Update failed in frame ", frame))
		b.see("#failure", errPlanned.Error())
		b.click("#dismiss-failure", "")
		b.miss("#failure", "")
	}
	must(t, f.in.Close())
	b.see("#state", "offline")
	b.click("#step", "")
	b.see("#message", "the game cannot be reached")
}

func pageSwitchedSystem(t *testing.T, b *browser) {
	f := newFixture(t)
	must(t, f.s.Add(system.Spec{Name: "slow", Run: func(*system.Frame) error { time.Sleep(2 * time.Millisecond); return nil }}))
	b.open(f, "")
	b.click(".system label", "slow")
	b.see(".system", "slowoff")
	b.click("#pause", "")
	b.see("#state", "paused")
	for range 20 {
		f.step()
	}
	b.click(".system label", "slow")
	f.until("it is on", func() bool { return f.s.Systems()[2].Enabled })
	f.step()
	// A sleep is never short, and most of the frames in the graph are ones that it missed.
	b.waitFor(`(text => text.endsWith(' ms') && parseFloat(text) >= 2)(` + find(".system", "slow") + `.querySelector('code').textContent)`)
}

func pageScrub(t *testing.T, b *browser) {
	f := newFixture(t, inspect.WithHistory(64<<20))
	clock := addClock(f)
	f.s.SetPaused(true)
	b.open(f, "#entity="+clock.String())
	for range 10 {
		f.step()
	}
	at := func(frame int) {
		t.Helper()
		b.see("#census", fmt.Sprint("frame ", frame))
		b.seeValue("Health.current", strconv.Itoa(frame))
	}
	at(10)
	b.click("#earlier", "")
	b.click("#earlier", "")
	at(8)
	b.click("#later", "")
	at(9)
	b.click("#scrub", "") // That is its middle.
	at(5)
	b.press("ArrowLeft", 37)
	at(4)
	b.fill("#go-to", "7\n")
	at(7)
	b.fill("#go-to", "4\n")
	at(4)
	b.see("#kept", "frames 0–10")
	b.click("#step", "")
	at(5)
	b.see("#kept", "frames 0–5")
}
