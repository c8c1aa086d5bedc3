package main

import (
	"io"
	"strings"
	"testing"

	"github.com/muster/muster/bench/internal/suite"
)

func TestEveryWorkloadRuns(t *testing.T) {
	var out strings.Builder
	if err := run(&out, "300", 1, ""); err != nil {
		t.Fatal(err)
	}
	if got, want := strings.Count(out.String(), "\n"), 1+len(suite.Single)+len(suite.Bulk); got != want {
		t.Fatalf("%d lines, want %d:\n%s", got, want, &out)
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	for flag, err := range map[string]error{
		"-entities": run(io.Discard, "10,x", 1, ""),
		"-rounds":   run(io.Discard, "10", 0, ""),
		"-only":     run(io.Discard, "10", 1, "nothing like it"),
	} {
		if err == nil || !strings.HasPrefix(err.Error(), flag) {
			t.Errorf("a bad %s gives %v", flag, err)
		}
	}
}
