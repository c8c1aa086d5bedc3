package main

import (
	"io"
	"strings"
	"testing"
)

func TestEveryWorkloadRuns(t *testing.T) {
	for _, g := range groups {
		var out strings.Builder
		if err := run(&out, options{groups: g.name, sizes: "300", rounds: 1}); err != nil {
			t.Fatal(err)
		}
		if got, want := strings.Count(out.String(), "\n"), 1+len(g.rows); got != want {
			t.Fatalf("%d lines, want %d:\n%s", got, want, &out)
		}
	}
}

func TestOnlyLeavesOutGroupsWithNoMatch(t *testing.T) {
	var out strings.Builder
	if err := run(&out, options{groups: "suite,frames", sizes: "10", rounds: 1, only: "Small"}); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	if len(lines) != 2 || !strings.HasPrefix(lines[0], "frames:") || !strings.HasPrefix(lines[1], "small game (at least 300)") {
		t.Fatalf("got:\n%s", &out)
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	for flag, o := range map[string]options{
		"-entities":               {groups: "suite", sizes: "10,x", rounds: 1},
		`"scatter" is not a flag`: {groups: "suite", sizes: "10", rounds: 1, args: []string{"scatter"}},
		"-rounds":                 {groups: "suite", sizes: "10"},
		"-only":                   {groups: "suite", sizes: "10", rounds: 1, only: "nothing like it"},
		"-groups":                 {groups: "suite,x", sizes: "10", rounds: 1},
	} {
		if err := run(io.Discard, o); err == nil || !strings.HasPrefix(err.Error(), flag) {
			t.Errorf("a bad %s gives %v", flag, err)
		}
	}
}
