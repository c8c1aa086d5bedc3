// Bench times the common ECS workloads beside the same jobs on plain slices.
// The benchmarks in its test files measure everything else; run them with
//
//	go test ./bench -run '^$' -bench . -benchtime 1x
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/muster/muster/bench/internal/suite"
)

func main() {
	sizes := flag.String("entities", "1024,16384,1048576", "the numbers of entities, separated by commas")
	rounds := flag.Int("rounds", 11, "how many times to take each measurement")
	only := flag.String("only", "", "run only the workloads whose name contains this `text`")
	flag.Parse()
	if err := run(os.Stdout, *sizes, *rounds, *only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

func run(out io.Writer, sizeList string, rounds int, only string) error {
	var sizes []int
	header := fmt.Sprintf("%-38s", "ns per entity (× plain slices)")
	for field := range strings.SplitSeq(sizeList, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil || n < 1 || n > 1<<24 {
			return fmt.Errorf("-entities: %q is not a number from 1 to %d", field, 1<<24)
		}
		sizes = append(sizes, n)
		header += fmt.Sprintf("%10d%9s", n, "")
	}
	workloads := slices.DeleteFunc(slices.Concat(suite.Single, suite.Bulk), func(w suite.Workload) bool {
		return !strings.Contains(w.Name, only)
	})
	switch {
	case rounds < 1:
		return fmt.Errorf("-rounds: %d is less than 1", rounds)
	case len(workloads) == 0:
		return fmt.Errorf("-only: no workload's name contains %q", only)
	}
	_, err := fmt.Fprintln(out, header)
	for i := 0; i < len(workloads) && err == nil; i++ {
		line := fmt.Sprintf("%-38s", workloads[i].Name)
		for _, n := range sizes {
			line += cell(workloads[i], n, rounds)
		}
		_, err = fmt.Fprintln(out, strings.TrimRight(line, " "))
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
