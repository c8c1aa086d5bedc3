package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/muster/muster/registry"
)

func TestMain(m *testing.M) {
	if os.Getenv(workerVariable) != "" {
		os.Args = os.Args[:1]
		main()
		return
	}
	m.Run()
}

func TestKillingLosesNothing(t *testing.T) {
	var out strings.Builder
	err := start(strings.Fields("-wanderers 4500 -duration 4s -lease 1s -checkpoint 1s -kill"), &out)
	want := regexp.MustCompile(`(?s)13500 ids.*killed worker.*handover: median.*takeover: median.*\nlost: 0 duplicated: 0\n$`)
	if err != nil || !want.MatchString(out.String()) {
		t.Errorf("%v\n%s", err, &out)
	}
}

func TestTheCensusNoticesFaults(t *testing.T) {
	w := registry.NewWorld()
	kept, missing, twice, stranger := w.Create(), w.Create(), w.Create(), w.Create()
	if lost, duplicated := (census{kept: 1, twice: 2, stranger: 1}).compare(census{kept: 1, missing: 1, twice: 1}); lost != 1 || duplicated != 2 {
		t.Errorf("lost %d, duplicated %d", lost, duplicated)
	}
}
