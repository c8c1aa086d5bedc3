package inspect_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/muster/muster/internal/testenv"
	"github.com/muster/muster/registry"
)

// addEvery makes an entity for each combination of Health, Burning and Frozen,
// named by their initials.
func addEvery(w *registry.World) {
	for _, name := range strings.Fields("none H B HB F HF BF HBF") {
		e := w.CreateNamed(name)
		if strings.Contains(name, "H") {
			registry.Add(w, e, Health{})
		}
		if strings.Contains(name, "B") {
			registry.Add(w, e, Burning{})
		}
		if strings.Contains(name, "F") {
			registry.Add(w, e, Frozen{})
		}
	}
}

func TestQuery(t *testing.T) {
	f := newFixture(t)
	addEvery(f.w)
	f.start()
	for query, want := range map[string]string{
		"health":                            "H HB HF HBF",
		"Health Burning":                    "HB HBF",
		"Health,\u00a0Burning,":             "HB HBF",
		"Health && inspect_test.Frozen":     "HF HBF",
		"Burning or Frozen":                 "B HB F HF BF HBF",
		"Health, Burning | Frozen":          "HB HF HBF",
		"Health AND Burning OR Frozen":      "HB F HF BF HBF",
		"Health AND (Burning || Frozen)":    "HB HF HBF",
		"NOT Health, !Burning":              "none F",
		"“Health” -Frozen":                  "H HB",
		"not (Health or Burning or Frozen)": "none",
		"Body":                              "",
	} {
		if got := names(call[listing](f, "entities?query="+url.QueryEscape(query), nil).Rows); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
	if got := names(call[listing](f, "entities?query=Health&search=f", nil).Rows); got != "HF HBF" {
		t.Errorf("a query with a search found %q", got)
	}
	for query, want := range map[string]string{
		"Helth":                  `unknown component "Helth"; did you mean "Health"?`,
		"Health OR":              "ends where a component should be",
		"Health, | Body":         `"|" stands where`,
		"(Health":                "not closed",
		"Health)":                "with no (",
		`"Health`:                "quote is not closed",
		strings.Repeat("(", 500): "limit of 128",
	} {
		f.expect(request("entities?query="+url.QueryEscape(query), nil), http.StatusBadRequest, want)
	}
}

func TestSearch(t *testing.T) {
	f := newFixture(t)
	var adopted registry.Entity
	must(t, adopted.UnmarshalText([]byte("123e4567-e89b-42d3-a456-426614174000")), f.w.CreateWithID(adopted))
	registry.Add(f.w, adopted, registry.Name("Guest"))
	ship := f.w.CreateNamed("Ship")
	must(t, f.w.SetParent(f.w.CreateNamed("Éclair"), ship))
	f.w.Create()
	f.w.CreateNamed("Flagship")
	f.w.CreateNamed("Река")
	f.start()
	for search, want := range map[string]string{
		" SHIP ":                                 "Ship Flagship",
		"éCL":                                    "Éclair",
		ship.String():                            "Ship",
		"{123E4567-E89B-42D3-A456-426614174000}": "Guest",
		"e89b-42d3":                              "Guest",
		"14174000":                               "Guest",
		"рЕК":                                    "Река",
		"nobody":                                 "",
	} {
		if got := names(call[listing](f, "entities?search="+url.QueryEscape(search), nil).Rows); got != want {
			t.Errorf("%s: got %q, want %q", search, got, want)
		}
	}
}

func TestPagesCoverEachRootOnce(t *testing.T) {
	f := newFixture(t)
	var roots []registry.Entity
	for i := range 750 {
		switch e := f.w.Create(); i % 3 {
		case 0:
			roots = append(roots, e)
		case 1:
			must(t, f.w.SetParent(e, roots[0]))
		default:
			must(t, f.w.SetParent(e, roots[len(roots)-1]))
		}
	}
	f.start()
	seen := 0
	for from := 0; seen == 0 || from != 0; {
		page := call[listing](f, fmt.Sprint("entities?count&from=", from), nil)
		quick := call[listing](f, fmt.Sprint("entities?from=", from), nil)
		if page.Total != len(roots) || page.Before != seen || quick.Next != page.Next || len(page.Rows) == 0 {
			t.Fatalf("after %d roots: total %d, before %d, next %d or %d", seen, page.Total, page.Before, page.Next, quick.Next)
		}
		for i, r := range page.Rows {
			if r.ID != roots[seen] || quick.Rows[i].ID != r.ID {
				t.Fatalf("root %d is %v, want %v", seen, r.ID, roots[seen])
			}
			seen++
		}
		from = page.Next
	}
	if seen != len(roots) {
		t.Errorf("saw %d of %d roots", seen, len(roots))
	}
	for first, want := range map[int][2]int{0: {0, 100}, 200: {200, 51}, 9000: {200, 51}} {
		r := call[listing](f, fmt.Sprintf("entities?open=%v:%d", roots[0], first), nil).Rows[0]
		if r.Children != 251 || [2]int{r.First, len(r.Rows)} != want {
			t.Errorf("children from %d: %d from %d of %d, want %v", first, len(r.Rows), r.First, r.Children, want)
		}
	}
	f.expect(request("entities?from=-1", nil), http.StatusBadRequest, "not a place")
	f.expect(request("entities?open=nonsense", nil), http.StatusBadRequest, "nonsense")
	f.expect(request("entities?"+strings.Repeat("open=x&", 65), nil), http.StatusBadRequest, "over 64")
}

func TestAMillionEntities(t *testing.T) {
	n := 1_000_000
	if testenv.Race {
		n = 100_000
	}
	f := newFixture(t)
	registry.NewBundle[struct{ Health Health }](f.w).SpawnN(n, struct{ Health Health }{})
	last := f.w.CreateNamed("Last")
	f.start()
	if page := call[listing](f, "entities?count&query=Health", nil); page.Total != n || len(page.Rows) != 100 || page.Rows[0].Hint != "Health" {
		t.Errorf("counted %d of %d, with %d rows", page.Total, n, len(page.Rows))
	}
	if got := names(call[listing](f, "entities?search="+last.String()[24:], nil).Rows); got != "Last" {
		t.Errorf("found %q", got)
	}
}

func TestListingFindsThePageOfAnEntity(t *testing.T) {
	f := newFixture(t)
	rocks := addRocks(f.w, 400)
	for _, rock := range rocks[250:] {
		must(t, f.w.SetParent(rock, rocks[210]))
	}
	got := call[listing](f.start(), "entities?show="+rocks[399].String(), nil)
	if got.Shown == nil || got.Before != 200 || got.Shown.Open[rocks[210]] != 100 || got.Rows[10].Rows[49].ID != rocks[399] {
		t.Fatalf("got %d before, and %+v", got.Before, got.Shown)
	}
	for from, want := range map[int]string{got.Shown.From: "Rock 201", got.Previous: "Rock 101"} {
		if first := call[listing](f, fmt.Sprint("entities?from=", from), nil).Rows[0].Name; first != want {
			t.Errorf("the page from %d starts with %s, want %s", from, first, want)
		}
	}
	if got := call[listing](f, "entities?query=Body&show="+rocks[0].String(), nil); got.Shown != nil {
		t.Errorf("an entity that the query hides is shown at %+v", got.Shown)
	}
}
