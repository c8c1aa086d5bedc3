package inspect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/muster/muster/inspect"
	"github.com/muster/muster/kit/physics"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

// A pagePart is one use of the page, with a game of its own.
type pagePart struct {
	name string
	run  func(*testing.T, *browser)
}

// TestPage uses the page in a real browser.
func TestPage(t *testing.T) {
	b := openBrowser(t)
	for _, part := range slices.Concat([]pagePart{
		{"Tree", pageTree}, {"Edit", pageEdit}, {"Prefabs", pagePrefabs}, {"Systems", pageSystems},
		{"Markup", pageMarkup}, {"TokenAndReadOnly", pageTokenAndReadOnly}, {"StoppedGame", pageStoppedGame},
	}, editorParts, navigationParts, progressParts, processParts) {
		t.Run(part.name, func(t *testing.T) {
			b.t, b.requested, b.problems = t, nil, nil
			part.run(t, b)
			origin := fmt.Sprint(b.waitFor("location.origin"), "/")
			for _, url := range b.requested {
				if !strings.HasPrefix(url, origin) {
					t.Errorf("the page asked for %s", url)
				}
			}
			if len(b.requested) == 0 || len(b.problems) > 0 {
				t.Errorf("%d requests, and these problems: %q", len(b.requested), b.problems)
			}
		})
	}
}

// open starts a game and shows its page, which it leaves before the game ends.
func (b *browser) open(f *fixture, fragment string) {
	b.t.Helper()
	f.start()
	b.load(f.in.URL() + fragment)
}

// load shows a page, and waits until it has heard from its game.
func (b *browser) load(url string) {
	b.t.Helper()
	b.t.Cleanup(func() { b.visit("about:blank") })
	b.visit(url)
	b.waitFor(fmt.Sprintf("%q.startsWith(location.origin + '/')", url))
	b.see("#state[data-state]", "")
}

func input(name string) string { return fmt.Sprintf("[aria-label=%q]", name) }

func (b *browser) seeValue(name, value string) {
	b.t.Helper()
	b.waitFor(fmt.Sprintf("%s?.value === %q", find(input(name), ""), value))
}

func pageTree(t *testing.T, b *browser) {
	f := newFixture(t)
	addEvery(f.w)
	fleet := f.w.CreateNamed("Fleet")
	for i := range 150 {
		must(t, f.w.SetParent(f.w.CreateNamed(fmt.Sprint("Boat ", i+1)), fleet))
		f.w.CreateNamed(fmt.Sprint("Rock ", i+1))
	}
	b.open(f, "")
	b.see("#census", "309 entities")
	b.see("#pager", "1–100 of 159 roots")
	b.click(fmt.Sprintf("[data-id=%q] .twist", fleet), "")
	b.see("#tree .pager", "1–100 of 150")
	b.click("#tree .next", "")
	b.click("#tree .name", "Boat 150")
	b.see("#ancestors a", "Fleet")
	b.press("ArrowUp", 38)
	b.see("#name", "Boat 149")
	b.click("#pager .next", "")
	b.see("#pager", "101–159 of 159 roots")
	b.see("#tree .name", "Rock 150")

	b.fill("#search", "boat 14")
	b.see("#pager", "1–11 of 11 found")
	b.fill("#search", fleet.String())
	b.see("#pager", "1–1 of 1 found")
	b.fill("#search", "")
	b.fill("#query", "Helth")
	b.see("#query-error", `did you mean "Health"?`)
	b.fill("#query", "Health OR Burning, NOT Frozen")
	b.see("#pager", "1–3 of 3 found")
	b.miss("#query-error", "")
}

func pageEdit(t *testing.T, b *browser) {
	f := newFixture(t)
	hunter, prey := f.w.CreateNamed("Hunter"), f.w.CreateNamed("Prey")
	registry.Add(f.w, hunter, Health{10, 20})
	registry.Add(f.w, hunter, Body{})
	registry.Add(f.w, hunter, Target{prey})
	health, body := registry.Get[Health](f.w, hunter), registry.Get[Body](f.w, hunter)
	b.open(f, "#entity="+hunter.String())

	b.seeValue("Health.current", "10")
	b.fill(input("Body.position"), "1, 2\n")
	b.see(input("Body.position")+" ~ .error", "expected 3 numbers")
	f.do(func() { *health = Health{11, 21} })
	b.seeValue("Health.current", "11")
	b.seeValue("Body.position", "1, 2") // the update that came meanwhile left it alone
	b.fill(input("Body.position"), "(1 2 3)\n")
	b.seeValue("Body.position", "1, 2, 3")
	b.miss(".field .error", "")

	b.fill(input("Health.max"), "999")
	b.press("Escape", 27)
	b.seeValue("Health.max", "21")
	b.fill(input("Health.current"), "5")
	b.click(input("Body.asleep"), "") // leaving a field applies it too
	b.choose(input("Body.kind"), "Kinematic")
	f.until("the edits arrive", func() bool {
		return *health == Health{5, 21} && body.Position.Z() == 3 && body.Asleep && body.Kind == physics.Kinematic
	})

	b.click("#components a", "Prey")
	b.see("#name", "Prey")
	b.click("#destroy", "")
	b.see("#nothing", "is not alive")
	b.waitFor("(history.back(), true)")
	b.see("#components .dead", "not alive")
}

func pagePrefabs(t *testing.T, b *browser) {
	f := newFixture(t)
	b.open(f, "")
	b.click("#spawn-prefab", "")
	b.seeValue("Health.max", "80")
	b.click("#copy", "")
	b.see("#files pre", "component = Health: current=50 / max=80")
	b.see("#copied", "Tank.prefab")
	b.click("#files button", "Close")
	b.see("#census", "2 entities")
	b.click("#destroy-deep", "")
	b.see("#census", "0 entities")
}

func pageSystems(t *testing.T, b *browser) {
	f := newFixture(t)
	addEvery(f.w)
	score := registry.SetResource(f.w, Score{})
	b.open(f, "")
	b.waitFor(`[...document.querySelectorAll('.system label')].map(e => e.textContent).join() === 'tick,draw'`)
	b.waitFor(`(c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean))(document.getElementById('graph'))`)
	b.click(".system label", "draw")
	f.until("draw is off", func() bool { return !f.s.Systems()[1].Enabled })
	b.click("#pause", "Pause")
	b.see("#state", "paused")
	var before int
	f.do(func() { before = f.ticks })
	b.click("#step", "")
	f.until("one step runs", func() bool { return f.ticks == before+1 })
	b.click("#pause", "Resume")
	b.see("#state", "running")

	b.click("#tabs button", "Storage")
	b.see("#storage h3", "1 sparse set")
	b.see(".store", "Burning")
	b.click("#tabs button", "Resources")
	b.fill(input("inspect_test.Score.points"), "12\n")
	f.until("the resource changes", func() bool { return score.Points == 12 })
}

func pageMarkup(t *testing.T, b *browser) {
	const markup = `<b id=bold>x</b>`
	type Note struct{ Text, Escape string }
	f := newFixture(t)
	e := f.w.CreateNamed(markup)
	must(t, second(registry.Register[Note](f.w, "<u>Note")), f.s.Add(system.Spec{Name: markup, Run: func(*system.Frame) error { return nil }}))
	registry.Add(f.w, e, Note{markup, markup + "\x1b"})
	registry.Add(f.w, e, Target{e})
	b.open(f, "#entity="+e.String())
	for _, where := range []string{"#tree a", "#name", ".refs a", ".system label"} {
		b.see(where, markup)
	}
	b.see(".card h3", "<u>Note")
	b.see(".fixed", markup+`\x1b`)
	b.seeValue("<u>Note.text", `"`+markup+`"`)
	b.fill(input("Target.entity"), markup+"\n")
	b.see(".field .error", markup)
	b.waitFor(`!document.querySelector('b, u')`)
}

func pageTokenAndReadOnly(t *testing.T, b *browser) {
	const token = "open sesame+é&"
	f := newFixture(t, inspect.WithToken(token), inspect.ReadOnly())
	f.w.CreateNamed("Secret")
	b.open(f, "")
	b.click("#tree a", "Secret")
	b.see(".fixed", "Secret")
	b.see("#read-only", "")
	b.miss("#pause, #step, #undo, #destroy, #clone, #move, #spawn, #additions, .danger, .field input, .switch:enabled", "")

	b.waitFor("!location.href.includes('token') && (sessionStorage.clear(), true)")
	b.see("#trouble", "The token is missing or wrong")
	b.fill("#token", token+"\n")
	b.see("#state", "running")
}

func pageStoppedGame(t *testing.T, b *browser) {
	f := newFixture(t, inspect.WithTimeout(200*time.Millisecond))
	b.open(f, "")
	b.see("#state", "running")
	f.do(func() { b.see("#trouble", "The game has not updated for 200ms") })
	b.see("#state", "running")
	must(t, f.in.Close())
	b.see("#trouble", "The game cannot be reached")
}
