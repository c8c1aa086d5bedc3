package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/muster/muster/bench/internal/calls"
	"github.com/muster/muster/bench/internal/frames"
	"github.com/muster/muster/bench/internal/scatter"
	"github.com/muster/muster/bench/internal/suite"
)

// A group is one table of results.
type group struct {
	name, about string
	// The yardstick is what the workloads' Plain trials do.
	yardstick string
	sizes     []int
	rows      []row
}

// A row is a workload, which is measured at no size below minSize.
type row struct {
	suite.Workload
	minSize int
}

var groups = []group{
	{"frames", "whole frames of four games", "plain slices", []int{256, 16_000, 256_000}, frameRows()},
	{"suite", "the workloads of go-ecs-benchmarks", "plain slices", []int{1 << 10, 1 << 14, 1 << 20}, rows(slices.Concat(suite.Single, suite.Bulk))},
	{"calls", "each call that a frame makes for an entity", "Get by handle", []int{16_000}, rows(calls.Workloads())},
	{"scatter", "loops through sparse sets and links, which the given share of entities has", "a loop by hand", []int{16_000, 256_000}, rows(scatter.Workloads())},
}

func groupNames() string {
	var names []string
	for _, g := range groups {
		names = append(names, g.name)
	}
	return strings.Join(names, ", ")
}

func frameRows() (list []row) {
	for _, f := range frames.All {
		list = append(list, row{f.Workload(), f.MinSize})
	}
	return list
}

func rows(workloads []suite.Workload) (list []row) {
	for _, w := range workloads {
		list = append(list, row{Workload: w})
	}
	return list
}

func (g group) print(out io.Writer, rounds int) error {
	printLine := func(label string, cell func(n int) string) error {
		line := fmt.Sprintf("%-44s", label)
		for _, n := range g.sizes {
			line += cell(n)
		}
		_, err := fmt.Fprintln(out, strings.TrimRight(line, " "))
		return err
	}
	header := fmt.Sprintf("%s: ns per entity (× %s)", g.name, g.yardstick)
	err := printLine(header, func(n int) string { return fmt.Sprintf("%10d%9s", n, "") })
	for i := 0; i < len(g.rows) && err == nil; i++ {
		r := g.rows[i]
		label := r.Name
		if slices.Min(g.sizes) < r.minSize {
			label += fmt.Sprintf(" (at least %d)", r.minSize)
		}
		err = printLine(label, func(n int) string { return cell(r.Workload, max(n, r.minSize), rounds) })
	}
	return err
}

func cell(w suite.Workload, n, rounds int) string {
	trials := []suite.Trial{w.Make(n)}
	if w.Plain != nil {
		trials = append(trials, w.Plain(n))
	}
	s := suite.Interleave(rounds, trials...)
	switch {
	case w.Name == "new World":
		return fmt.Sprintf("%10.0f%-9s", s[0].Median(), " in all")
	case w.Plain == nil:
		return fmt.Sprintf("%10.2f%9s", s[0].Median()/float64(n), "")
	}
	return fmt.Sprintf("%10.2f%-9s", s[0].Median()/float64(n), fmt.Sprintf(" (%.2f)", s[0].Over(s[1])))
}
