// Bench times whole frames and the common ECS workloads beside the same jobs on
// plain slices. With -groups it also times each call that a frame makes for an
// entity, and the loops whose rows are scattered. The benchmarks in its test
// files measure everything else; run them with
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
)

type options struct {
	groups, sizes, only string
	rounds              int
	args                []string
}

func main() {
	var o options
	flag.StringVar(&o.groups, "groups", "frames,suite", "which of "+groupNames()+" to run, separated by commas")
	flag.StringVar(&o.sizes, "entities", "", "the numbers of entities, separated by commas (default: each group's own)")
	flag.IntVar(&o.rounds, "rounds", 11, "how many times to take each measurement")
	flag.StringVar(&o.only, "only", "", "run only the workloads whose name contains this `text`")
	flag.Usage = usage
	flag.Parse()
	o.args = flag.Args()
	if err := run(os.Stdout, o); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

func usage() {
	fmt.Fprint(os.Stderr, `Each column is headed by the number of entities in the World. A cell gives the
time divided by that number, and in brackets the time as a multiple of the yardstick's.

Groups:
`)
	for _, g := range groups {
		fmt.Fprintf(os.Stderr, "  %-8s %s\n", g.name, g.about)
	}
	fmt.Fprintln(os.Stderr, "\nFlags:")
	flag.PrintDefaults()
}

func run(out io.Writer, o options) error {
	if len(o.args) > 0 {
		return fmt.Errorf("%q is not a flag; groups are chosen with -groups", o.args[0])
	}
	if o.rounds < 1 {
		return fmt.Errorf("-rounds: %d is less than 1", o.rounds)
	}
	chosen, err := choose(o)
	for i := 0; i < len(chosen) && err == nil; i++ {
		if i > 0 {
			fmt.Fprintln(out)
		}
		err = chosen[i].print(out, o.rounds)
	}
	return err
}

// choose returns the groups that the options ask for, with only their rows and sizes.
func choose(o options) ([]group, error) {
	sizes, err := parseSizes(o.sizes)
	if err != nil {
		return nil, err
	}
	var chosen []group
	for name := range strings.SplitSeq(o.groups, ",") {
		i := slices.IndexFunc(groups, func(g group) bool { return g.name == strings.TrimSpace(name) })
		if i < 0 {
			return nil, fmt.Errorf("-groups: %q is not one of %s", name, groupNames())
		}
		g := groups[i]
		g.rows = slices.DeleteFunc(slices.Clone(g.rows), func(r row) bool {
			return !strings.Contains(strings.ToLower(r.Name), strings.ToLower(o.only))
		})
		if sizes != nil {
			g.sizes = sizes
		}
		if len(g.rows) > 0 {
			chosen = append(chosen, g)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("-only: no name in the groups %s contains %q", o.groups, o.only)
	}
	return chosen, nil
}

func parseSizes(list string) ([]int, error) {
	if list == "" {
		return nil, nil
	}
	var sizes []int
	for field := range strings.SplitSeq(list, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil || n < 1 || n > 1<<24 {
			return nil, fmt.Errorf("-entities: %q is not a number from 1 to %d", field, 1<<24)
		}
		sizes = append(sizes, n)
	}
	return sizes, nil
}
