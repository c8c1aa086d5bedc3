package inspect_test

import (
	"fmt"
	"testing"

	"github.com/muster/muster/registry"
)

var navigationParts = []pagePart{{"Keyboard", pageKeyboard}, {"BackAndReload", pageBackAndReload}, {"Reveal", pageReveal}}

// addRocks makes n roots that have Health.
func addRocks(w *registry.World, n int) (rocks []registry.Entity) {
	for i := range n {
		rocks = append(rocks, w.CreateNamed(fmt.Sprint("Rock ", i+1)))
		registry.Add(w, rocks[i], Health{1, 2})
	}
	return rocks
}

// seeSelected waits until the tree has an entity's row selected, and within sight.
func (b *browser) seeSelected(name string) {
	b.t.Helper()
	b.waitFor(`(e => {
		const row = e?.getBoundingClientRect(), tree = document.getElementById('tree').getBoundingClientRect();
		return row?.top >= tree.top - 1 && row.bottom <= tree.bottom + 1;
	})(` + find(".row.selected", name) + ")")
}

func pageKeyboard(t *testing.T, b *browser) {
	f := newFixture(t)
	rocks := addRocks(f.w, 150)
	must(t, f.w.SetParent(rocks[2], rocks[1]))
	b.open(f, "")
	b.click("#tree a", "Rock 2")
	b.press("ArrowRight", 39)
	b.see("#tree a", "Rock 3")
	b.see(".row[data-depth='1']", "Rock 3")
	b.press("ArrowRight", 39)
	b.see("#name", "Rock 3")

	const presses = 5 // the ancestors, the actions, the card, its button, the field
	for range presses {
		b.press("Tab", '\t')
	}
	b.seeFocus(input("Name.p0"))
	for range presses {
		b.pressWith(shift, "Tab", '\t')
	}
	b.seeFocus(".row.selected a")
	b.press("ArrowLeft", 37)
	b.see("#name", "Rock 2")
	b.press("Enter", '\r')
	b.seeFocus(input("Name.p0"))

	b.fill(input("Health.max"), "1e2\n")
	b.seeValue("Health.max", "100")
	b.seeFocus(input("Health.max"))
	b.fill(input("Health.max"), "7")
	b.press("Escape", 27)
	b.seeValue("Health.max", "100")
	b.seeFocus(input("Health.max"))
}

func pageBackAndReload(t *testing.T, b *browser) {
	f := newFixture(t)
	far, rocks := f.w.CreateNamed("Far"), addRocks(f.w, 350)
	registry.Add(f.w, rocks[259], Target{far})
	for range 32 {
		must(t, registry.RelationOf[Score](f.w).Link(rocks[259], f.w.Create(), Score{}))
	}
	b.open(f, "")
	b.fill("#query", "Health")
	b.see("#pager", "1–100 of 350 found")
	b.click("#pager .next", "")
	b.see("#pager", "101–200")
	b.click("#pager .next", "")
	b.click("#tree a", "Rock 260")
	b.click("#tabs button", "Storage")
	b.see("#name", "Rock 260")
	const scrolls = `['tree', 'details'].map(id => document.getElementById(id).scrollTop).join()`
	b.run(`document.getElementById('details').scrollTop = 60, document.getElementById('tree').scrollTop = 1000`)
	asItWas := func() {
		t.Helper()
		b.see("#name", "Rock 260")
		b.see("#pager", "201–300 of 350 found")
		b.seeValue("Query by component", "Health")
		b.see("#storage h3", "table")
		b.waitFor(scrolls + " === '1000,60'")
	}
	asItWas()

	b.click("#components a", "Far")
	b.seeSelected("Far")
	b.seeValue("Query by component", "")
	b.run("history.back()")
	asItWas()
	b.run("window.old = true, location.reload()")
	b.waitFor("!window.old")
	asItWas()
	b.click("#pager .back", "")
	b.see("#pager", "101–200")
	b.run("history.forward()")
	b.seeSelected("Far")
}

func pageReveal(t *testing.T, b *browser) {
	f := newFixture(t)
	hunter, rocks := f.w.CreateNamed("Hunter"), addRocks(f.w, 400)
	for _, rock := range rocks[200:] {
		must(t, f.w.SetParent(rock, rocks[170]))
	}
	deepest := hunter
	for i := range 70 {
		next := f.w.CreateNamed(fmt.Sprint("Depth ", i+1))
		must(t, f.w.SetParent(next, deepest))
		deepest = next
	}
	registry.Add(f.w, hunter, Target{rocks[380]})
	registry.Add(f.w, rocks[380], Target{deepest})
	b.open(f, "#entity="+hunter.String())
	b.click("#components a", "Rock 381")
	b.seeSelected("Rock 381")
	b.click("#components a", "Depth 70")
	b.seeSelected("Depth 70")
	b.click("#spawn-prefab", "")
	b.seeSelected("Tank")
	b.see("#pager", "201–202 of 202 roots")
}
