package main

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type result struct{ checksum, csv, plot string }

func simulate(ctx context.Context, t *testing.T, args string) result {
	t.Helper()
	t.Chdir(t.TempDir())
	var stdout strings.Builder
	must(t, run(ctx, strings.Fields(args), &stdout, io.Discard))
	checksum := regexp.MustCompile(`(?m)^frame: p50 .*\nchecksum: ([0-9a-f]{16})$`).FindStringSubmatch(stdout.String())
	if checksum == nil {
		t.Fatalf("%s: no times and checksum in %q", args, &stdout)
	}
	csv, err := os.ReadFile("flock.csv")
	must(t, err)
	plot, err := os.ReadFile("flock.svg")
	must(t, err)
	must(t, xml.Unmarshal(plot, new(struct{})))
	if bad := regexp.MustCompile(`NaN|Inf|%!`).FindString(string(csv) + string(plot)); bad != "" {
		t.Errorf("%s: the output holds %s", args, bad)
	}
	return result{checksum[1], string(csv), string(plot)}
}

func TestTheResultDependsOnTheSeedAndNotOnTheWorkers(t *testing.T) {
	const small = "-agents 3000 -ticks 30 "
	want := simulate(t.Context(), t, small+"-workers 1")
	for _, workers := range []string{"0", "2", "7"} {
		if got := simulate(t.Context(), t, small+"-workers "+workers); got != want {
			t.Errorf("%s workers gave %s and\n%s\nwant %s and\n%s", workers, got.checksum, got.csv, want.checksum, want.csv)
		}
	}
	if other := simulate(t.Context(), t, small+"-seed 2"); other.checksum == want.checksum || other.csv == want.csv {
		t.Error("another seed gave the same flock")
	}
}

func TestTheTableAddsUpAndTheFlockAligns(t *testing.T) {
	rows := strings.Fields(simulate(t.Context(), t, "-agents 1000 -ticks 60").csv)[1:]
	s, before := sample{}, 1000
	for i, row := range rows {
		var tick int
		_, err := fmt.Sscanf(row, "%d,%d,%d,%d,%f,%f,%f", &tick, &s.population, &s.births, &s.deaths, &s.neighbors, &s.local, &s.global)
		must(t, err)
		if tick != i+1 || s.births == 0 || s.deaths == 0 || s.population != before+s.births-s.deaths || i == 0 && s.local > 0.1 {
			t.Fatalf("%s follows a population of %d", row, before)
		}
		before = s.population
	}
	if len(rows) != 60 || s.local < 0.8 {
		t.Errorf("%d rows, ending with %+v", len(rows), s)
	}
}

func TestTinyAndInterruptedRunsStillReport(t *testing.T) {
	simulate(t.Context(), t, "-agents 1 -ticks 1")
	if csv := simulate(t.Context(), t, "-agents 1 -ticks 3000").csv; !strings.Contains(csv, "\n3000,0,") {
		t.Error("the flock did not die out, so this proves little: choose another seed")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if csv := simulate(ctx, t, "-agents 10").csv; strings.Count(csv, "\n") != 1 {
		t.Errorf("an interrupted run wrote %q", csv)
	}
}

func TestEmptyPathsWriteNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, run(t.Context(), strings.Fields("-agents 10 -ticks 1 -csv= -plot="), io.Discard, io.Discard))
	if files, _ := filepath.Glob("*"); len(files) > 0 {
		t.Errorf("it wrote %v", files)
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	for args, want := range map[string]string{
		"-agents 0":          "-agents is 0",
		"-agents 10000001":   "-agents is 10000001",
		"-ticks 0":           "-ticks is 0",
		"-workers -1":        "-workers is -1",
		"-seed x":            `invalid value "x" for flag -seed`,
		"-csv a -plot ./a":   "both name",
		"-csv nowhere/a.csv": `-csv: there is no folder "nowhere"`,
		"-plot .":            `-plot: "." is a folder`,
		"1000":               "unexpected argument",
	} {
		var stderr strings.Builder
		if err := run(t.Context(), strings.Fields(args), io.Discard, &stderr); !errors.Is(err, errUsage) || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: got %v and %q, want %q", args, err, &stderr, want)
		}
	}
}
