package inspect_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/save"
)

var editorParts = []pagePart{
	{"Components", pageComponents}, {"Structure", pageStructure}, {"Links", pageLinks}, {"PrefabDifferences", pagePrefabDifferences},
	{"RefusedEdits", pageRefusedEdits}, {"EntityField", pageEntityField}, {"Download", pageDownload}, {"States", pageStates}, {"Clients", pageClients},
}

func pageComponents(t *testing.T, b *browser) {
	f := newFixture(t)
	e := f.w.CreateNamed("Crate")
	registry.Add(f.w, e, Health{3, 4})
	b.open(f, "#entity="+e.String())
	b.choose("#component", "Burning")
	b.click("#add", "")
	b.fill(input("Burning.left"), "2s\n")
	b.miss(".edited", "")
	b.click(input("Remove Health"), "")
	b.miss(".card h3", "Health")
	b.seeFocus("#selected")

	b.click("#undo", "")
	b.see("#undone", "remove Health from Crate")
	b.seeValue("Health.max", "4")
	b.pressWith(ctrl, "z", 'Z')
	b.seeValue("Burning.left", "0s")
	b.pressWith(ctrl, "z", 'Z')
	b.miss(".card h3", "Burning")
	b.see("#undo:disabled", "")
}

func pageStructure(t *testing.T, b *browser) {
	f := newFixture(t)
	ship, gun, port := f.w.CreateNamed("Ship"), f.w.CreateNamed("Gun"), f.w.CreateNamed("Port")
	b.open(f, "#entity="+gun.String())
	b.click("#move", "")
	b.fill("#picker-search", "shi\n")
	b.see("#ancestors a", "Ship")
	b.see(".row.selected[data-depth='1']", "Gun")

	b.click("#ancestors a", "Ship")
	b.see("#children a", "Gun")
	b.click("#move", "")
	b.fill("#picker-search", "gun\n")
	b.see("#entity-error", "Ship cannot go under itself or its own descendant")
	b.click("#enable-deep", "Disable tree")
	b.see(".row.disabled", "Gun")
	b.click("#enable-deep", "Enable tree")
	b.miss(".row.disabled", "")
	b.click("#clone-deep", "")
	b.see("#census", "5 entities")
	b.miss("#uuid", ship.String())
	b.click("#add-child", "")
	b.see("#census", "6 entities")
	b.seeValue("Name.p0", "Entity")
	b.click("#spawn-child", "")
	b.see("#name", "Tank")
	b.see("#ancestors a", "Entity")

	b.run(fmt.Sprintf(`[['dragstart', %q], ['drop', %q]].map(([type, id]) =>
		document.querySelector('[data-id="' + id + '"] a').dispatchEvent(new DragEvent(type, {bubbles: true})))`, ship, port))
	f.until("the drop moves the ship", func() bool { return f.w.Parent(ship) == port })
}

func pageLinks(t *testing.T, b *browser) {
	f := newFixture(t)
	owes, err := registry.RegisterRelation[Score](f.w, "Owes")
	must(t, err)
	ann, bob := f.w.CreateNamed("Ann"), f.w.CreateNamed("Bob")
	b.open(f, "#entity="+ann.String())
	b.click("#link", "")
	b.click("#picker-list button", "Bob")
	b.fill(input("Owes.points"), "7\n")
	f.until("the link has its value", func() bool { v := owes.Get(ann, bob); return v != nil && v.Points == 7 })
	b.click("#links a", "Bob")
	b.click(input("Unlink Ann"), "")
	b.miss("#links .card", "")
	f.until("the link is gone", func() bool { return owes.Get(ann, bob) == nil })
}

func pagePrefabDifferences(t *testing.T, b *browser) {
	f := newFixture(t)
	tank, err := f.lib.Spawn(f.w, "Tank")
	must(t, err)
	b.open(f, "#entity="+tank.String())
	b.see("#origin", "prefab Tank")
	b.miss(".differs", "")
	b.fill(input("Health.current"), "1\n")
	b.see(".field.differs .given", "was 50")
	b.see("#origin", "prefab Tank, 1 difference")
	b.click(input("Revert Health.current"), "")
	b.seeValue("Health.current", "50")
	b.miss(".differs", "")
	b.click(input("Remove Health"), "")
	b.click(input("Restore Health"), "")
	b.seeValue("Health.max", "80")
}

func pageRefusedEdits(t *testing.T, b *browser) {
	f := newFixture(t)
	rocks := addRocks(f.w, 2)
	b.open(f, "#entity="+rocks[0].String())
	b.fill(input("Health.max"), "lots")
	b.click("#tree a", "Rock 2")
	b.see("#message", "Health.max was not set")

	b.see("#name", "Rock 2")
	b.fill(input("Health.max"), "23")
	f.post("destroy", object{"entity": rocks[1]})
	b.see("#nothing", "Rock 2")
	b.click("#undo", "")
	b.seeValue("Health.max", "2")
	b.miss(".error", "")
}

func pageEntityField(t *testing.T, b *browser) {
	f := newFixture(t)
	e, bob := f.w.Create(), f.w.CreateNamed("Bob")
	registry.Add(f.w, e, Target{})
	b.open(f, "#entity="+e.String())
	b.fill(input("Target.entity"), "bob\n")
	b.see(".field .error", "bob")
	if got, want := b.waitFor(find(".field .error", "")+".textContent"), `"bob" is not a UUID or none`; got != want {
		t.Errorf("the message is %q, want %q", got, want)
	}
	b.click(input("Choose Target.entity"), "")
	b.fill("#picker-search", "bob\n")
	b.seeValue("Target.entity", bob.String())
	b.miss(".field .error", "")
}

func pageDownload(t *testing.T, b *browser) {
	f := newFixture(t)
	e := f.w.CreateNamed("Kept")
	folder := t.TempDir()
	b.open(f, "")
	b.send("Page.setDownloadBehavior", object{"behavior": "allow", "downloadPath": folder})
	b.see("#state", "running")
	b.click("#save", "")
	var file *os.File
	f.until("the file arrives", func() bool {
		file, _ = os.Open(filepath.Join(folder, "world.save"))
		return file != nil
	})
	w := registry.NewWorld()
	must(t, save.Read(file, w), file.Close())
	if w.Name(e) != "Kept" {
		t.Error("the save lacks the entity")
	}
}

func pageStates(t *testing.T, b *browser) {
	f := newFixture(t)
	screens := addScreens(f)
	screens.PauseIn(title)
	b.open(f, "")
	b.see("#state", "paused by a game state")
	b.click("#pause", "Resume")
	b.see("#message", "see the States tab")
	b.click("#tabs button", "States")
	b.see("[aria-pressed=true]", "Title")
	b.click(".choices button", "Playing")
	b.see("[aria-pressed=true]", "Playing")
	f.until("the game is in that state", func() bool { return screens.Current() == playing })
	b.fill("#states input", "Credits\n")
	b.see("#states .error", "which has Title, Playing")
	b.pressWith(ctrl, "z", 'Z') // That is the text's undo here.
	if slices.ContainsFunc(b.requested, func(url string) bool { return strings.HasSuffix(url, "/undo") }) {
		t.Error("the page asked to undo an edit")
	}
}

func pageClients(t *testing.T, b *browser) {
	f := newFixture(t)
	b.open(f, "")
	b.click("#tabs button", "Clients")
	b.see("#no-servers", "")
	f.do(func() { addServer(f, 101) })
	b.see("#clients h3", "101 clients")
	b.click("#clients .next", "")
	b.see("#clients .line", "Client 101Player 101")
	b.see("#clients .figures .line", "Entities101")
	b.click("#clients a", "Player 101")
	b.see("#name", "Player 101")
}
