package calls

import (
	"testing"

	"github.com/muster/muster/bench/internal/suite"
)

func TestEveryCallDoesItsWorkForEveryEntity(t *testing.T) {
	for _, w := range Workloads() {
		for _, n := range []int{1, 50} {
			trial := w.Make(n)
			for run := range Lifetime + 2 {
				if trial.Before != nil {
					trial.Before()
				}
				if trial.Run(); suite.Sink != float64(n) {
					t.Errorf("%s: run %d counts %v of %d entities", w.Name, run, suite.Sink, n)
					break
				}
			}
		}
	}
}
